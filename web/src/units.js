// Figures as the text report writes them.

/** @typedef {(value: number) => string} Format */

const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
const TIME_UNITS = ["ns", "µs", "ms", "s"];
const grouped = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const precise = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });

/**
 * @param {number} step
 * @param {string[]} units
 * @returns {Format}
 */
const scaled = (step, units) => (value) => {
  let unit = 0;
  for (; value >= step - 0.5 && unit + 1 < units.length; unit++) value /= step;
  const places = unit === 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
  return `${value.toFixed(places)} ${units[unit]}`;
};

export const bytes = scaled(1024, BYTE_UNITS);
export const duration = scaled(1000, TIME_UNITS);

/** @type {Format} */
export const count = (value) => (Math.abs(value) < 1 ? precise : grouped).format(value);

/** @type {Format} */
export const shortCount = (value) => compact.format(value);

/** @type {Format} */
export const moment = (time) => `${(Math.floor(time / 1000) / 1e6).toFixed(6)} s`;

/** @type {Format} */
export function percent(fraction) {
  if (fraction > 0 && fraction < 0.0005) return "<0.1%";
  return fraction >= 0.9995 && fraction < 1 ? ">99.9%" : `${(100 * fraction).toFixed(1)}%`;
}

/**
 * @param {number} number
 * @param {string} noun
 */
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/**
 * For an axis, where figures are round.
 * @param {Format} format
 * @returns {Format}
 */
export const round = (format) => (value) => format(value).replace(/\.0+(?!\d)|(?<=\.\d)0/, "");

/**
 * Times in one unit, with just the digits that tell them apart.
 * @param {number[]} times
 * @param {number} step
 */
export function timeTicks(times, step) {
  const unit = Math.min(3, Math.floor(Math.log10(Math.max(times.at(-1) ?? 1, 1)) / 3));
  const places = Math.max(0, 3 * unit - Math.floor(Math.log10(step)));
  return times.map((time) => `${(time / 1000 ** unit).toFixed(places)} ${TIME_UNITS[unit]}`);
}

export const formats = { bytes, ns: duration, number: count };
