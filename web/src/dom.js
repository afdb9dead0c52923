// Builds elements. A string only ever becomes a text node.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * Control and invisible characters become escapes, as in the other outputs.
 * @param {string} text
 */
export const visible = (text) =>
  text.replace(
    /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
    (character) => `\\u${character.codePointAt(0)?.toString(16).padStart(4, "0")}`,
  );

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(
    ...children.flatMap((child) => (typeof child === "string" ? visible(child) : child || [])),
  );
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {Child[]} children
 */
export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, visible(value));
  fill(made, ...children);
  return made;
}

/**
 * @param {string} classes
 * @param {Child[]} children
 */
export const box = (classes, ...children) => element("div", { class: classes }, ...children);

/** @param {Child[]} children */
export const hint = (...children) => element("p", { class: "hint" }, ...children);

/** @param {string} colour */
export const swatch = (colour) => element("i", { class: "swatch", style: `background:${colour}` });

/**
 * @param {Child} label
 * @param {() => void} action
 * @param {Record<string, string>} attributes
 */
export function button(label, action, attributes = {}) {
  const made = element("button", { type: "button", ...attributes }, label);
  made.addEventListener("click", action);
  return made;
}

/**
 * Buttons of which one is pressed, at first the first. A single option needs none.
 * @template {string} Option
 * @param {string} label
 * @param {Option[]} options
 * @param {(option: Option) => void} choose
 */
export function choice(label, options, choose) {
  const buttons = options.map((option, index) =>
    button(
      option,
      () => {
        buttons.forEach((each, other) => (each.ariaPressed = String(other === index)));
        choose(option);
      },
      { "aria-pressed": String(index === 0) },
    ),
  );
  const attributes = { class: "choice", role: "group", "aria-label": label };
  return options.length > 1 && element("div", attributes, ...buttons);
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
export const card = (title, ...children) => box("card", element("h3", {}, title), ...children);

/**
 * Nothing, unless it has something to show.
 * @param {string} title
 * @param {Child[]} children
 */
export const section = (title, ...children) =>
  children.some(Boolean) &&
  element("section", { id: title.toLowerCase() }, element("h2", {}, title), ...children);

/** @param {Child[]} cards */
export const columns = (...cards) => cards.some(Boolean) && box("columns", ...cards);

/** @param {[string, string | undefined][]} pairs those without a value are left out */
export const facts = (pairs) =>
  element(
    "dl",
    { class: "facts" },
    ...pairs.map(
      ([term, value]) =>
        value !== undefined && box("", element("dt", {}, term), element("dd", {}, value)),
    ),
  );

/**
 * @param {number | null | undefined} figure
 * @param {(value: number) => string} format
 */
export const ifKnown = (figure, format) => (figure == null ? undefined : format(figure));
