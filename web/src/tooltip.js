import { box, fill } from "#dom.js";

const tooltip = box("tooltip");
tooltip.hidden = true;
document.body.append(tooltip);

/**
 * @param {HTMLElement} target
 * @param {(event: MouseEvent) => string[] | undefined} describe gives lines, the first a title
 */
export function addTooltip(target, describe) {
  target.addEventListener("mousemove", (event) => {
    const lines = event.buttons ? undefined : describe(event);
    tooltip.hidden = !lines;
    fill(tooltip, ...(lines ?? []).map((line) => box("", line)));
    const below = event.clientY + 18;
    const fits = below + tooltip.offsetHeight < innerHeight;
    const left = Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 24);
    tooltip.style.left = `${Math.max(left, 0)}px`;
    tooltip.style.top = `${fits ? below : event.clientY - tooltip.offsetHeight - 8}px`;
  });
  for (const type of ["mouseleave", "click"]) {
    target.addEventListener(type, () => (tooltip.hidden = true));
  }
}
