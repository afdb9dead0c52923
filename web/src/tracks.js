// The timeline's charts of values: pause lengths, the collector's share, sizes and gauges.
import uPlot from "#uPlot.esm.js";
import {
  DECADES,
  GUTTER,
  areaOf,
  axis,
  line,
  linear,
  logarithmic,
  nearest,
  valueAxis,
} from "#chart.js";
import { maxOf, minOf, rowsOf } from "#data.js";
import { box, element } from "#dom.js";
import { nodeAt, pauses, runEnd } from "#run.js";
import { colour } from "#theme.js";
import { timeChart } from "#time_chart.js";
import { duration, formats, moment, percent, round } from "#units.js";
import { choose, view } from "#view.js";

const DENSE = 800; // points in view; a stroke or circle for each of more is slow to draw

// Lines differ in more than colour.
const STYLES = [
  { name: "first", dash: [], border: "solid" },
  { name: "second", dash: [6, 3], border: "dashed" },
  { name: "third", dash: [2, 3], border: "dotted" },
];

/**
 * @param {string} title
 * @param {HTMLElement} holder
 * @param {import("#dom.js").Child[]} extras
 */
const track = (title, holder, ...extras) =>
  box("track", box("track-title", box("name", title), ...extras), holder);

export function scatterTrack() {
  const lengths = pauses.map((pause) => Math.max(pause.length, 1));
  const [least, most] = [minOf(lengths), maxOf(lengths)];
  const wide = most / least > 200;
  /**
   * @param {uPlot} plot
   * @param {import("#run.js").Pause} pause
   */
  const place = (plot, { begin, length }) => [
    plot.valToPos(begin + length / 2, "x"),
    plot.valToPos(Math.max(length, 1), "y"),
  ];
  const inView = () =>
    pauses.filter(({ begin, length }) => {
      const middle = begin + length / 2;
      return middle >= view.from && middle <= view.to;
    });
  const { holder } = timeChart(
    {
      label: "The length of each pause over time",
      height: 140,
      data: [
        [0, runEnd],
        [null, null],
      ],
      hit(plot, x, y) {
        const pause = nearest(
          inView(),
          (each) => {
            const [left, top] = place(plot, each);
            return Math.hypot(left - x, top - y);
          },
          14,
        );
        if (!pause) return undefined;
        const when = `${duration(pause.length)} at ${moment(pause.begin)}`;
        return { lines: [nodeAt(pause.node).name, when], choose: () => choose({ pause }) };
      },
      draw(plot, pen) {
        const seen = inView();
        pen.fillStyle = colour("first");
        pen.strokeStyle = colour("ink");
        for (const pause of seen) {
          const [x, y] = place(plot, pause);
          if (seen.length > DENSE && pause !== view.chosen.pause) {
            pen.fillRect(x - 1, y - 1, 2, 2);
            continue;
          }
          pen.beginPath();
          pen.arc(x, y, pause === view.chosen.pause ? 5 : 2.5, 0, 2 * Math.PI);
          pen.fill();
          if (pause === view.chosen.pause) pen.stroke();
        }
      },
    },
    wide ? logarithmic(least / 1.5, most * 1.5) : linear(0, most * 1.08),
    { ...valueAxis("ns"), ...(wide && DECADES) },
  );
  holder.id = "scatter";
  return track(wide ? "Pause length, on a logarithmic scale" : "Pause length", holder);
}

/** @param {WrittenTimeline} timeline */
export function shareTrack({ slices, slice_ns: width }) {
  const shares = rowsOf(slices, 2).map(([recorded, paused]) =>
    recorded ? paused / recorded : null,
  );
  const title = `Collector share, in each ${duration(width)}`;
  const { holder } = timeChart(
    {
      label: title,
      height: 95,
      data: [shares.map((_, index) => (index + 0.5) * width), shares],
      hit(plot, x) {
        const index = Math.floor(plot.posToVal(x, "x") / width);
        const share = shares[index];
        if (share == null) return undefined;
        return { lines: [`${percent(share)} in pauses`, `from ${moment(index * width)}`] };
      },
    },
    linear(0, 1.1 * maxOf([0.001, ...shares.map(Number)])),
    axis({ size: GUTTER, space: 24, values: (_plot, values) => values.map(round(percent)) }),
    [line("first", { spanGaps: false, fill: () => colour("wash"), points: { show: false } })],
  );
  return track(title, holder);
}

const stroked = uPlot.paths.linear?.();

/** @param {import("#run.js").Track} values */
const isDense = ({ times }) =>
  times.filter((time) => time >= view.from && time <= view.to).length > DENSE;

/**
 * For each column of pixels, a bar over the values that the line passes through there.
 * @param {uPlot} plot
 * @param {CanvasRenderingContext2D} pen
 * @param {import("#run.js").Track} values
 */
function drawEnvelope(plot, pen, { times, values }) {
  const width = Math.floor(areaOf(plot)[0]);
  let next = 0;
  let edge = NaN;
  for (let x = -1; x < width; x++) {
    const end = plot.posToVal(x + 1, "x");
    const passed = [edge];
    while (times[next] <= end) passed.push(values[next++]);
    const part = (end - times[next - 1]) / (times[next] - times[next - 1]);
    edge = values[next - 1] + part * (values[next] - values[next - 1]); // NaN outside the samples
    const known = [...passed, edge].filter(Number.isFinite);
    if (x >= 0 && known.length) {
      const top = plot.valToPos(maxOf(known), "y");
      pen.fillRect(x, top - 0.75, 1, plot.valToPos(minOf(known), "y") - top + 1.5);
    }
  }
}

/**
 * @param {string} title
 * @param {import("#run.js").Track[]} tracks up to three, of one unit
 * @param {import("#dom.js").Child} extra
 */
export function valuesTrack(title, tracks, extra = undefined) {
  const { unit } = tracks[0];
  const all = tracks.flatMap(({ values }) => values);
  const [least, most] = [Math.min(minOf(all), 0), Math.max(maxOf(all), 0)];
  const { holder } = timeChart(
    {
      label: `${title} over time`,
      height: extra ? 100 : 140,
      data:
        tracks.length > 1
          ? uPlot.join(tracks.map(({ times, values }) => [times, values]))
          : [tracks[0].times, tracks[0].values],
      hit(plot, x) {
        const now = plot.posToVal(x, "x");
        const lines = tracks.map(({ name, times, values }) => {
          const index = nearest([...times.keys()], (at) => Math.abs(times[at] - now), Infinity);
          return `${name}: ${formats[unit](values[index ?? 0])} at ${moment(times[index ?? 0])}`;
        });
        return { lines };
      },
      draw(plot, pen) {
        tracks.forEach((each, index) => {
          pen.fillStyle = colour(STYLES[index].name);
          if (isDense(each)) drawEnvelope(plot, pen, each);
        });
      },
    },
    linear(least, most * 1.08 || 1),
    valueAxis(unit),
    tracks.map((each, index) =>
      line(STYLES[index].name, {
        dash: STYLES[index].dash,
        paths: (...part) => (isDense(each) ? null : (stroked?.(...part) ?? null)),
      }),
    ),
  );
  const keys = tracks.map(({ name }, index) => {
    const style = `border-top:2px ${STYLES[index].border} var(--${STYLES[index].name})`;
    return box("", element("i", { class: "key", style }), name);
  });
  return track(
    title,
    holder,
    extra && element("small", {}, tracks[0].description),
    extra ?? box("legend", ...keys),
  );
}
