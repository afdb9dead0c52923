// The names of phases and places, as tables show them.
import { element, swatch } from "#dom.js";
import { fillOfPhase } from "#run.js";

/**
 * A long path keeps its last folder and its file.
 * @param {string} name
 */
export const shortened = (name) => name.replace(/^\.{0,2}\/.{8,}(?=\/[^/]+\/[^/]+$)/, "…");

/**
 * @param {string} name
 * @param {string} [detail]
 */
export const placeLabel = (name, detail) =>
  element(
    "span",
    name === shortened(name) ? {} : { title: name },
    shortened(name),
    detail !== name && detail && element("small", {}, ` ${detail}`),
  );

/**
 * @param {string} name
 * @param {number} depth
 */
export const phaseLabel = (name, depth) =>
  element(
    "span",
    { class: "phase", style: `padding-left:${0.7 * Math.min(depth, 10)}em` },
    swatch(fillOfPhase(name)),
    name,
  );
