// What every uPlot chart here shares: its size, theme, axes and pointer.
import uPlot from "#uPlot.esm.js";
import { element } from "#dom.js";
import { FONT, colour } from "#theme.js";
import { addTooltip } from "#tooltip.js";
import { bytes, duration, round, shortCount, timeTicks } from "#units.js";

/**
 * What is under the pointer.
 * @typedef {{lines: string[], choose?: () => void}} Hit
 */

/**
 * @typedef {object} Plan
 * @property {string} label for those who cannot see it
 * @property {number} height
 * @property {uPlot.AlignedData} data
 * @property {Partial<uPlot.Options>} options
 * @property {(plot: uPlot, x: number, y: number) => Hit | undefined} hit
 * @property {(plot: uPlot, pen: CanvasRenderingContext2D) => void} [draw] in the units of `hit`:
 *   CSS pixels from the corner of the plotting area
 */

export const GUTTER = 76;

/** @param {uPlot.Axis} own */
export const axis = (own) => ({
  font: FONT,
  labelFont: FONT,
  labelSize: 18,
  stroke: () => colour("faint"),
  grid: { stroke: () => colour("grid"), width: 1 },
  ticks: { show: false },
  ...own,
});

export const timeAxis = () =>
  axis({
    size: 28,
    gap: 9,
    space: 105,
    incrs: Array.from({ length: 60 }, (_, n) => [1, 2, 5][n % 3] * 10 ** Math.floor(n / 3)),
    values: (_plot, times, _axis, _space, step) => timeTicks(times, step),
  });

/** @param {WrittenTrack["unit"]} unit */
export function valueAxis(unit) {
  const format = { bytes: round(bytes), ns: round(duration), number: shortCount }[unit];
  return axis({
    size: GUTTER,
    space: 24,
    ...(unit === "bytes" && { incrs: Array.from({ length: 64 }, (_, power) => 2 ** power) }),
    values: (_plot, values) => values.map((value) => (value === null ? "" : format(value))),
  });
}

/**
 * A logarithmic axis has a line at each power of ten.
 * @type {uPlot.Axis}
 */
export const DECADES = {
  splits: (_plot, _axis, least, most) =>
    Array.from({ length: 20 }, (_, power) => 10 ** power).filter((n) => n >= least && n <= most),
  filter: (_plot, splits) => splits,
};

/**
 * @param {number} least
 * @param {number} most
 * @returns {uPlot.Scale}
 */
export const linear = (least, most) => ({ time: false, range: () => [least, most] });

/**
 * @param {number} least
 * @param {number} most
 * @returns {uPlot.Scale}
 */
export const logarithmic = (least, most) => ({ ...linear(least, most), distr: 3 });

/**
 * @param {string} name of a colour
 * @param {uPlot.Series} own
 * @returns {uPlot.Series}
 */
export const line = (name, own = {}) => ({
  stroke: () => colour(name),
  width: 1.5,
  spanGaps: true,
  points: { size: 5, space: 14, fill: () => colour(name) },
  ...own,
});

/**
 * @param {uPlot} plot
 * @param {NonNullable<Plan["draw"]>} draw
 */
function drawInside(plot, draw) {
  const { ctx: pen, bbox } = plot;
  pen.save();
  pen.translate(bbox.left, bbox.top);
  pen.scale(uPlot.pxRatio, uPlot.pxRatio);
  Object.assign(pen, { font: FONT, textAlign: "left", textBaseline: "middle", lineWidth: 1 });
  pen.setLineDash([]);
  draw(plot, pen);
  pen.restore();
}

/** @param {uPlot} plot */
export const areaOf = ({ bbox }) => [bbox.width / uPlot.pxRatio, bbox.height / uPlot.pxRatio];

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => number} distance in pixels
 */
export function nearest(items, distance, reach = 4) {
  let found;
  for (const item of items) {
    const away = distance(item);
    if (away < reach) [found, reach] = [item, away];
  }
  return found;
}

/** @param {Plan} plan */
export function chart({ label, height, data, options, hit, draw }) {
  const holder = element("div", { class: "chart", role: "img", "aria-label": label });
  let sized = false;
  const plot = new uPlot(
    {
      width: 2 * GUTTER, // cheap to draw, until the observer below gives the real one
      height,
      padding: [8, 32, 0, 0],
      legend: { show: false },
      series: [{}, {}],
      cursor: { y: false, points: { show: false }, drag: { x: false, y: false } },
      ...options,
      hooks: { ...options.hooks, draw: [(self) => sized && draw && drawInside(self, draw)] },
    },
    data,
    holder,
  );
  const redraw = () => plot.redraw(false, true);
  const observer = new ResizeObserver(() => {
    sized = holder.clientWidth > 0;
    if (sized) plot.setSize({ width: holder.clientWidth, height: plot.height });
  });
  observer.observe(holder);
  addEventListener("theme", redraw);

  /** @param {MouseEvent} event */
  const hitAt = (event) => {
    const { left, top } = plot.over.getBoundingClientRect();
    return hit(plot, event.clientX - left, event.clientY - top);
  };
  addTooltip(plot.over, (event) => {
    const found = hitAt(event);
    plot.over.style.cursor = found?.choose ? "pointer" : "";
    return found?.lines;
  });
  plot.over.addEventListener("click", (event) => hitAt(event)?.choose?.());
  return { holder, plot, redraw };
}
