// A lane for each thread, with its phases nested downwards.
import { GUTTER, areaOf, axis, linear, nearest } from "#chart.js";
import { maxOf } from "#data.js";
import { box, button, hint, swatch, visible } from "#dom.js";
import { fillOfPhase, marks, nodeAt, pauses, phaseNames, runEnd, spans, threads } from "#run.js";
import { FILLS, LABEL_INK, OTHER_FILL, colour } from "#theme.js";
import { timeChart } from "#time_chart.js";
import { count, duration, moment } from "#units.js";
import { choose, on, view, zoom } from "#view.js";

/**
 * @typedef {{span: import("#run.js").Span, pause?: import("#run.js").Pause}} Bar
 * @typedef {{thread: number, rows: Bar[][], busy: number, top: number}} Lane
 * @typedef {import("#uPlot.esm.js")} uPlot
 */

const ROW = 19;
const GAP = 7;
const ROW_LIMIT = 24;
const HEIGHTS = { first: 460, all: 6000 }; // a browser refuses a very tall canvas
const AXIS_HEIGHT = 34;

/** Concurrent phases nest in nothing, so they get rows of their own below the others. */
function gatherLanes() {
  const found = threads.map(() => ({
    nested: /** @type {Bar[][]} */ ([]),
    beside: /** @type {Bar[]} */ ([]),
    busy: 0,
  }));
  /**
   * @param {number} thread
   * @param {Bar} bar
   */
  const add = (thread, bar) => {
    const { depth, concurrent } = nodeAt(bar.span.node);
    (concurrent ? found[thread].beside : (found[thread].nested[depth] ??= [])).push(bar);
  };
  for (const pause of pauses) {
    found[pause.thread].busy += pause.length;
    for (const span of [pause, ...pause.inner]) add(pause.thread, { span, pause });
  }
  for (const span of spans) add(span.thread, { span });
  return found.map(({ nested, beside, busy }, thread) => {
    /** @type {Bar[][]} */
    const packed = [];
    for (const bar of beside.sort((a, b) => a.span.begin - b.span.begin)) {
      const free = packed.find((row) => endOf(row[row.length - 1]) <= bar.span.begin);
      if (free) free.push(bar);
      else packed.push([bar]);
    }
    const rows = [...nested.filter(Boolean), ...packed];
    rows.forEach((row) => row.sort((a, b) => a.span.begin - b.span.begin));
    return { thread, rows, busy, top: 0 };
  });
}

/** @param {Bar} bar */
const endOf = ({ span }) => span.begin + span.length;

/** @param {Lane} lane */
const heightOf = (lane) => Math.min(lane.rows.length, ROW_LIMIT) * ROW + GAP;

/**
 * Those that fit, and first of all the chosen pause's and the busiest.
 * @param {Lane[]} lanes
 * @param {number} room
 */
function layOut(lanes, room) {
  /** @param {Lane} lane */
  const need = (lane) => (lane.thread === view.chosen.pause?.thread ? Infinity : lane.busy);
  const shown = lanes
    .toSorted((a, b) => need(b) - need(a))
    .filter((lane, index) => (room -= heightOf(lane)) >= 0 || index === 0)
    .sort((a, b) => threads[a.thread].id - threads[b.thread].id);
  let top = marks.length ? ROW : 0;
  for (const lane of shown) {
    lane.top = top;
    top += heightOf(lane);
  }
  return { shown, height: top };
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {string} text
 * @param {number} room
 */
function fitted(pen, text, room) {
  let shown = visible(text);
  for (let kept = Math.floor(room / 5); pen.measureText(shown).width > room; kept--) {
    if (kept < 2) return "";
    shown = `${visible(text).slice(0, kept)}…`;
  }
  return shown;
}

/**
 * @param {uPlot} plot
 * @param {CanvasRenderingContext2D} pen
 * @param {Bar[]} row
 * @param {number} top
 */
function drawRow(plot, pen, row, top) {
  const [width] = areaOf(plot);
  const scale = width / (view.to - view.from);
  let painted = -1;
  for (const { span } of row) {
    const left = Math.max((span.begin - view.from) * scale, 0);
    const right = Math.min((span.begin + span.length - view.from) * scale, width);
    if (right < left || Math.floor(right) <= painted) continue;
    painted = Math.floor(right);
    const { name } = nodeAt(span.node);
    const size = right - left;
    pen.fillStyle = fillOfPhase(name);
    pen.fillRect(left, top, Math.max(size > 4 ? size - 1 : size, 1), ROW - 1);
    if (size > 24) {
      pen.fillStyle = LABEL_INK;
      pen.fillText(fitted(pen, name, size - 8), left + 4, top + ROW / 2);
    }
    if (span === view.chosen.pause) {
      pen.strokeStyle = colour("ink");
      pen.strokeRect(left - 0.5, top - 0.5, Math.max(size, 2), ROW);
    }
  }
}

/**
 * @param {uPlot} plot
 * @param {CanvasRenderingContext2D} pen
 */
function drawMarks(plot, pen) {
  const [width, height] = areaOf(plot);
  const seen = marks.filter(({ time }) => time >= view.from && time <= view.to);
  pen.fillStyle = colour("faint");
  seen.forEach(({ time, text = "" }, index) => {
    const x = plot.valToPos(time, "x");
    const next = index + 1 < seen.length ? plot.valToPos(seen[index + 1].time, "x") : width + 32;
    pen.fillRect(x, 0, 1, seen.length > 40 ? ROW - 4 : height);
    pen.fillText(fitted(pen, text, next - x - 8), x + 4, ROW / 2 - 2);
  });
}

/**
 * @param {uPlot} plot
 * @param {Lane[]} lanes
 * @param {number} x
 * @param {number} y
 * @returns {import("#chart.js").Hit | undefined}
 */
function hitLanes(plot, lanes, x, y) {
  const time = plot.posToVal(x, "x");
  const scale = areaOf(plot)[0] / (view.to - view.from);
  const lane = lanes.findLast(({ top }) => top <= y);
  if (!lane) {
    const mark = nearest(marks, (each) => Math.abs(each.time - time) * scale, 30);
    return mark && { lines: [mark.text ?? "", `at ${moment(mark.time)}`] };
  }
  const bar = nearest(
    lane.rows[Math.floor((y - lane.top) / ROW)] ?? [],
    (each) => Math.max(each.span.begin - time, time - endOf(each)) * scale,
  );
  if (!bar) return undefined;
  const { span, pause } = bar;
  const { name } = threads[lane.thread];
  return {
    lines: [nodeAt(span.node).name, `${duration(span.length)} at ${moment(span.begin)}`, name],
    choose: () => (pause ? choose({ pause }) : zoom(span.begin, endOf(bar))),
  };
}

function legend() {
  const names = phaseNames.slice(0, FILLS.length);
  const others = phaseNames.length > names.length && box("", swatch(OTHER_FILL), "others");
  return box("legend", ...names.map((name) => box("", swatch(fillOfPhase(name)), name)), others);
}

export function lanesChart() {
  const lanes = gatherLanes();
  if (!lanes.length && !marks.length) return undefined;
  let room = HEIGHTS.first;
  let layout = layOut(lanes, room);
  const { holder, plot } = timeChart(
    {
      label: "Each thread's phases over time",
      height: layout.height + AXIS_HEIGHT,
      data: [
        [0, runEnd],
        [null, null],
      ],
      hit: (self, x, y) => hitLanes(self, layout.shown, x, y),
      draw(self, pen) {
        drawMarks(self, pen);
        for (const { thread, rows, top } of layout.shown) {
          const { id, name } = threads[thread];
          pen.fillStyle = colour("grid");
          pen.fillRect(-GUTTER, top - GAP / 2 - 1, areaOf(self)[0] + GUTTER, 1);
          pen.fillStyle = colour("ink");
          const label = name === `Thread ${id}` && id > 99 ? `#${id}` : name;
          pen.fillText(fitted(pen, label, GUTTER - 6), -GUTTER, top + ROW / 2);
          rows.slice(0, ROW_LIMIT).forEach((row, at) => drawRow(self, pen, row, top + at * ROW));
        }
      },
    },
    linear(0, 1),
    axis({ size: GUTTER, splits: [] }),
  );
  const left = hint();
  const more = button("Show more threads", () => {
    room = HEIGHTS.all;
    update();
  });
  function update() {
    layout = layOut(lanes, room);
    plot.setSize({ width: plot.width, height: layout.height + AXIS_HEIGHT });
    left.hidden = layout.shown.length === lanes.length;
    more.hidden = room === HEIGHTS.all;
    const { length } = layout.shown;
    left.replaceChildren(
      `${count(length)} of ${count(lanes.length)} threads are shown, by their time in pauses. `,
      more,
    );
  }
  update();
  on("choose", update);
  const deep = maxOf(lanes.map((lane) => lane.rows.length)) > ROW_LIMIT;
  return box(
    "track lanes",
    box("track-title", box("name", "Phases"), legend()),
    holder,
    left,
    deep && hint(`Only the first ${ROW_LIMIT} rows of a thread are drawn.`),
  );
}
