// A chart on the timeline's axis. They all zoom together, and show what is chosen.
import { areaOf, chart, timeAxis } from "#chart.js";
import { colour } from "#theme.js";
import { chosenSpan, on, pan, view, zoom, zoomBy, zoomOut } from "#view.js";

/** @typedef {import("#uPlot.esm.js")} uPlot */

/**
 * @param {uPlot} plot
 * @param {CanvasRenderingContext2D} pen
 */
function shadeChosen(plot, pen) {
  const span = chosenSpan();
  if (!span) return;
  const [width, height] = areaOf(plot);
  const left = Math.max(plot.valToPos(span.begin, "x"), 0);
  const right = Math.min(plot.valToPos(span.begin + span.length, "x"), width);
  pen.fillStyle = colour("chosen");
  if (right >= left) pen.fillRect(left, 0, Math.max(right - left, 2), height);
}

/** @param {uPlot} plot */
function zoomToSelection(plot) {
  const { left, width } = plot.select;
  plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
  if (width) zoom(plot.posToVal(left, "x"), plot.posToVal(left + width, "x"));
}

/**
 * A plain turn of the wheel is left to scroll the page.
 * @param {uPlot} plot
 * @param {WheelEvent} event
 */
function turnWheel(plot, event) {
  if (event.ctrlKey || event.metaKey) {
    zoomBy(Math.exp(event.deltaY / 250), plot.posToVal(event.offsetX, "x"));
  } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
    pan((event.deltaX || event.deltaY) / areaOf(plot)[0]);
  } else {
    return;
  }
  event.preventDefault();
}

/**
 * @param {Omit<import("#chart.js").Plan, "options">} plan
 * @param {import("#uPlot.esm.js").Scale} scale of the values
 * @param {import("#uPlot.esm.js").Axis} valueAxis
 * @param {import("#uPlot.esm.js").Series[]} series
 */
export function timeChart(plan, scale, valueAxis, series = [{}]) {
  const made = chart({
    ...plan,
    options: {
      scales: { x: { time: false, range: () => [view.from, view.to] }, y: scale },
      axes: [timeAxis(), valueAxis],
      series: [{}, ...series],
      cursor: {
        y: false,
        points: { show: false },
        drag: { x: true, y: false, setScale: false, dist: 4 },
      },
      hooks: { setSelect: [zoomToSelection] },
    },
    draw(plot, pen) {
      shadeChosen(plot, pen);
      plan.draw?.(plot, pen);
    },
  });
  const { plot } = made;
  on("zoom", () => plot.setScale("x", { min: view.from, max: view.to }));
  on("choose", made.redraw);
  plot.over.addEventListener("wheel", (event) => turnWheel(plot, event), { passive: false });
  plot.over.addEventListener("dblclick", zoomOut);
  return made;
}
