// Light and dark, and the colours that canvases share with the style sheet.
import { button } from "#dom.js";

// Paul Tol's "light" scheme, which stays distinct with colour blindness and takes dark labels.
export const FILLS = [
  "#77aadd",
  "#ee8866",
  "#44bb99",
  "#eedd88",
  "#ffaabb",
  "#99ddff",
  "#bbcc33",
  "#aaaa00",
];
export const OTHER_FILL = "#80858f"; // dark, since the green and the pink can look light grey
export const LABEL_INK = "#15181d";
export const FONT = "12px system-ui, sans-serif";

const root = document.documentElement;
const system = matchMedia("(prefers-color-scheme: dark)");

/**
 * Asking the browser makes it lay out the page, so each is asked for once a theme.
 * @type {Record<string, string>}
 */
let colours = {};

/** @param {string} name */
export const colour = (name) =>
  (colours[name] ??= getComputedStyle(root).getPropertyValue(`--${name}`));

/** @param {boolean} dark */
function setTheme(dark) {
  root.dataset.theme = dark ? "dark" : "light";
  colours = {};
  dispatchEvent(new Event("theme"));
}

export function themeButton() {
  setTheme(system.matches);
  system.addEventListener("change", () => setTheme(system.matches));
  return button("Light / dark", () => setTheme(root.dataset.theme !== "dark"), { id: "theme" });
}
