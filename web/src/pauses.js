// How long the pauses were, and how closely they came.
import { DECADES, axis, chart, line, linear, logarithmic, valueAxis } from "#chart.js";
import { chosenOfListed, chosenPanel } from "#chosen.js";
import { data, report } from "#data.js";
import { box, button, card, columns, facts, hint, ifKnown, section } from "#dom.js";
import { phaseLabel } from "#labels.js";
import { pauses } from "#run.js";
import { table } from "#table.js";
import { count, duration, moment, percent, round } from "#units.js";
import { reveal } from "#view.js";

/** @typedef {NonNullable<Report["pauses"]>} Pauses */

const HEIGHT = 230;
const POINTS = { show: true, size: 5 };

/**
 * Past p99.9, the points come from the longest pauses, which thinning never drops.
 * @param {Pauses} all
 */
function tailOf(all) {
  const lengths = pauses.map((pause) => pause.length).sort((a, b) => b - a);
  const known = lengths.length === all.count ? all.count : (data.timeline?.always_kept ?? 0);
  return [5000, 2000, 1000, 500, 200, 100, 40, 20, 10, 5, 2]
    .filter((longer) => longer < known && all.count / longer > 1000)
    .map((longer) => ({
      x: all.count / longer,
      length: lengths[longer],
      name: `All but ${count(longer)}`,
    }));
}

/**
 * A point's x is how rare such a pause is: 100 at the 99th percentile.
 * @param {Pauses} all
 */
function percentileCard(all) {
  const longest = all.max_ns ?? 0;
  const points = (data.percentiles ?? [])
    .map(([perMille, length]) => ({
      x: 1000 / (1000 - perMille),
      length,
      name: perMille ? `p${perMille / 10}` : "Shortest",
    }))
    .filter(({ x }) => x < all.count / 1.25)
    .concat(tailOf(all))
    .concat({ x: all.count, length: longest, name: "Longest" });
  const { holder } = chart({
    label: "Pause length by percentile",
    height: HEIGHT,
    data: [points.map(({ x }) => x), points.map(({ length }) => length)],
    options: {
      scales: { x: logarithmic(1, Math.max(all.count, 2)), y: linear(0, longest * 1.08 || 1) },
      axes: [
        axis({
          label: "Percentile",
          size: 28,
          gap: 9,
          filter: DECADES.filter,
          splits: [1, 2, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8].filter(
            (x) => x <= Math.max(all.count, 2) && (x !== 2 || all.count < 1e4),
          ),
          values: (_plot, splits) => splits.map((x) => `${+(100 - 100 / x).toFixed(6)}%`),
        }),
        valueAxis("ns"),
      ],
      series: [{}, line("first")],
    },
    hit(plot, x) {
      const { name, length } = points[plot.posToIdx(x)];
      return { lines: [name, duration(length)] };
    },
  });
  return card(
    "Pause length by percentile",
    holder,
    facts([
      ["p50", ifKnown(all.p50_ns, duration)],
      ["p90", ifKnown(all.p90_ns, duration)],
      ["p99", ifKnown(all.p99_ns, duration)],
      ["p99.9", ifKnown(all.p999_ns, duration)],
      ["Longest", duration(longest)],
    ]),
    !all.exact && hint("With so many pauses, percentiles are within 0.4%."),
  );
}

/** @param {WorstWindow[]} reported */
function utilisationCard(reported) {
  const finer = (data.timeline?.windows ?? []).map(([width, start, paused]) => ({
    window_ns: width,
    time_ns: start,
    utilisation: (width - paused) / width,
  }));
  const windows = [...reported, ...finer].sort((a, b) => a.window_ns - b.window_ns);
  const widths = windows.map((window) => window.window_ns);
  const { holder } = chart({
    label: "Minimum mutator utilisation by width of window",
    height: HEIGHT,
    data: [widths, windows.map((window) => window.utilisation)],
    options: {
      scales: { x: logarithmic(widths[0] / 1.2, widths[widths.length - 1] * 1.2), y: linear(0, 1) },
      axes: [
        axis({
          ...DECADES,
          label: "Width of window",
          size: 28,
          gap: 9,
          values: (_plot, splits) => splits.map(round(duration)),
        }),
        axis({ size: 50, values: (_plot, splits) => splits.map(round(percent)) }),
      ],
      series: [{}, line("first", { points: { ...line("first").points, ...POINTS } })],
    },
    hit(plot, x) {
      const window = windows[plot.posToIdx(x)];
      const title = `${percent(window.utilisation)} of the worst ${duration(window.window_ns)}`;
      return { lines: [title, "Click to see what filled it"], choose: () => reveal({ window }) };
    },
  });
  holder.id = "utilisation";
  const buttons = reported.map((window) =>
    button(`${round(duration)(window.window_ns)}: ${percent(window.utilisation)}`, () =>
      reveal({ window }),
    ),
  );
  return card(
    "Minimum mutator utilisation",
    holder,
    box("toolbar", ...buttons),
    hint("The least time that the program had in any window. Choose one to see what filled it."),
  );
}

/** @param {LongPause[]} longest */
const longestCard = (longest) =>
  card(
    "Longest pauses",
    table(
      longest,
      [
        { title: "Pause", value: (row) => row.name },
        { title: "Trace", value: (row) => row.file },
        { title: "Began", value: (row) => row.time_ns, format: moment },
        { title: "Length", value: (row) => row.duration_ns, format: duration, bar: true },
        { title: "Longest phase", value: (row) => mainPhase(row) },
      ],
      { choose: (listed) => reveal(chosenOfListed(listed)) },
    ),
  );

/** @param {LongPause} pause */
const mainPhase = (pause) =>
  Object.entries(pause.phases_ns ?? {}).sort((a, b) => b[1] - a[1])[0]?.[0];

/** @param {NonNullable<Report["phase_tree"]>} tree */
const phasesCard = (tree) =>
  card(
    "Time by phase",
    table(
      tree,
      [
        { title: "Phase", value: (n) => n.name, show: (n) => phaseLabel(n.name, n.depth) },
        { title: "Times", value: (n) => n.count },
        { title: "Total", value: (n) => n.total_ns, format: duration, bar: true },
        { title: "Self", value: (n) => n.self_ns, format: duration },
        { title: "Longest", value: (n) => n.max_ns, format: duration },
      ],
      { fixed: true },
    ),
  );

export function pausesSection() {
  const all = report.pauses?.count ? report.pauses : undefined;
  const phases = report.phase_tree && phasesCard(report.phase_tree);
  return section(
    all ? "Pauses" : "Phases",
    columns(all && percentileCard(all), all && report.mmu && utilisationCard(report.mmu)),
    columns(
      all?.longest && longestCard(all.longest),
      all && !data.timeline && chosenPanel(),
      data.timeline && phases,
    ),
    !data.timeline && phases,
  );
}
