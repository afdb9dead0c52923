// What the reader is looking at: a range of time, and one pause or window.
import { pauses, runEnd, runStart } from "#run.js";

/** @typedef {{pause?: import("#run.js").Pause, listed?: LongPause, window?: WorstWindow}} Chosen */

const NARROWEST_NS = 20;
const changes = new EventTarget();

export const view = { from: runStart, to: runEnd, chosen: /** @type {Chosen} */ ({}) };

/**
 * @param {"zoom" | "choose"} change
 * @param {() => void} listener
 */
export const on = (change, listener) => changes.addEventListener(change, listener);

/**
 * @param {number} from
 * @param {number} to
 */
export function zoom(from, to) {
  const width = Math.min(Math.max(to - from, NARROWEST_NS), runEnd - runStart);
  view.from = Math.min(Math.max((from + to - width) / 2, runStart), runEnd - width);
  view.to = view.from + width;
  changes.dispatchEvent(new Event("zoom"));
}

export const zoomOut = () => zoom(runStart, runEnd);

/** @param {number} factor */
export const zoomBy = (factor, centre = (view.from + view.to) / 2) =>
  zoom(centre - (centre - view.from) * factor, centre + (view.to - centre) * factor);

/** @param {number} widths */
export function pan(widths) {
  const step = (view.to - view.from) * widths;
  zoom(view.from + step, view.to + step);
}

/** @returns {{begin: number, length: number} | undefined} */
export function chosenSpan() {
  const { pause, window } = view.chosen;
  return pause ?? (window && { begin: window.time_ns, length: window.window_ns });
}

export function zoomToChosen() {
  const span = chosenSpan();
  if (span) zoom(span.begin - span.length / 8, span.begin + (span.length * 9) / 8);
}

/** @param {Chosen} chosen */
export function choose(chosen) {
  view.chosen = chosen;
  changes.dispatchEvent(new Event("choose"));
}

/**
 * Chooses it from elsewhere on the page, and brings the reader to it.
 * @param {Chosen} chosen
 */
export function reveal(chosen) {
  choose(chosen);
  zoomToChosen();
  const timeline = document.querySelector(".timeline");
  (timeline?.closest("section") ?? document.getElementById("chosen"))?.scrollIntoView();
  if (timeline instanceof HTMLElement) timeline.focus({ preventScroll: true });
}

/** @param {number} direction 1 for the next pause, or -1 */
export function stepPause(direction) {
  const { pause } = view.chosen;
  const next = pause
    ? pauses[pauses.indexOf(pause) + direction]
    : pauses.find(({ begin }) => begin >= view.from);
  if (!next) return;
  choose({ pause: next });
  if (view.to - view.from < runEnd - runStart) zoomToChosen();
}
