// The panel that explains the chosen pause or window.
import { data, nameAt, report, rowsOf, sumOf } from "#data.js";
import { box, button, element, facts, fill, hint, ifKnown } from "#dom.js";
import { phaseLabel, placeLabel } from "#labels.js";
import { gauges, nodeAt, pauses, threads } from "#run.js";
import { table } from "#table.js";
import { bytes, count, counted, duration, formats, moment, percent } from "#units.js";
import { choose, on, reveal, stepPause, view, zoomToChosen } from "#view.js";

/**
 * @typedef {import("#run.js").Pause} Pause
 * @typedef {{name: string, depth: number, count?: number, total: number}} Part
 * @typedef {{name: string, detail?: string, bytes?: number, promoted?: number}} Survivor
 */

/** @param {string} text */
const heading = (text) => element("h4", {}, text);

/**
 * Adds up spans by their place in the tree of phases, and lists that depth first.
 * @param {number[][]} rows of a node, a count and a length
 * @returns {Part[]}
 */
function partsOf(rows) {
  /** @type {Map<number, {count: number, total: number}>} */
  const sums = new Map();
  for (const [node, times, total] of rows) {
    const sum = sums.get(node) ?? { count: 0, total: 0 };
    sums.set(node, { count: sum.count + times, total: sum.total + total });
  }
  const longest = [...sums].sort((a, b) => b[1].total - a[1].total);
  /** @type {(parent: number, depth: number) => Part[]} */
  const below = (parent, depth) =>
    longest
      .filter(([node]) => (sums.has(nodeAt(node).parent) ? nodeAt(node).parent : 0) === parent)
      .flatMap(([node, sum]) => [
        { name: nodeAt(node).name, depth, ...sum },
        ...below(node, depth + 1),
      ]);
  return below(0, 0);
}

/**
 * @param {Part[]} parts
 * @param {number} whole
 */
const partsTable = (parts, whole) =>
  table(
    parts,
    [
      { title: "Phase", value: (row) => row.name, show: (row) => phaseLabel(row.name, row.depth) },
      { title: "Times", value: (row) => (parts.some((n) => n.count !== 1) ? row.count : null) },
      { title: "Length", value: (row) => row.total, format: duration },
      { title: "Share", value: (row) => row.total / (whole || 1), format: percent },
    ],
    { fixed: true, shown: 12 },
  );

/** @param {Survivor[]} sites */
const survivorsTable = (sites) => {
  const promotes = report.top_surviving_sites?.[0].promoted_bytes !== undefined;
  return table(
    sites,
    [
      { title: "Site", value: (row) => row.name, show: (row) => placeLabel(row.name, row.detail) },
      { title: "Survived", value: (row) => row.bytes, format: bytes },
      { title: "Promoted", value: (row) => (promotes ? row.promoted : null), format: bytes },
    ],
    { fixed: true },
  );
};

/** @param {number[]} readings */
function readingsTable(readings) {
  const rows = rowsOf(readings, 4).map(([index, samples, sum, last]) => {
    const name = nameAt(index) ?? "";
    const unit = gauges.find((gauge) => gauge.name === name)?.unit ?? "number";
    const text = samples ? formats[unit](samples > 1 ? last : sum) : `+${count(sum)}`;
    const added = unit === "number" ? `, which add up to ${count(sum)}` : "";
    return { name, sum, text, note: samples > 1 ? `last of ${count(samples)}${added}` : "" };
  });
  return table(
    rows,
    [
      { title: "Name", value: (row) => row.name, show: (row) => placeLabel(row.name, row.note) },
      { title: "Value", value: (row) => row.sum, show: (row) => row.text },
    ],
    { fixed: true, shown: 5 },
  );
}

/** @param {Pause} pause */
const listedAs = (pause) => report.pauses?.longest?.find((listed) => isListed(pause, listed));

/**
 * @param {Pause} pause
 * @param {LongPause} listed
 */
const isListed = (pause, listed) =>
  pause.begin === listed.time_ns &&
  pause.length === listed.duration_ns &&
  threads[pause.thread].id === listed.thread;

/** @param {LongPause | undefined} listed */
const survivorsOfListed = (listed) =>
  (listed?.sites ?? []).map((site) => ({
    name: site.location ?? site.type ?? "?",
    detail: site.function,
    bytes: site.survived_bytes,
    promoted: site.promoted_bytes,
  }));

/** @param {Pause} pause */
function survivorsOf(pause) {
  const sites = rowsOf(pause.survivors, 4).map(([name, detail, survived, promoted]) => ({
    name: nameAt(name) ?? "(other sites)",
    detail: nameAt(detail),
    bytes: survived,
    promoted,
  }));
  return sites.length ? sites : survivorsOfListed(listedAs(pause));
}

/** @param {Pause} pause */
function describePause(pause) {
  const { collection, inner, rest, readings } = pause;
  const parts = partsOf([...inner.map((span) => [span.node, 1, span.length]), ...rowsOf(rest, 3)]);
  const sites = survivorsOf(pause);
  const title = `${nodeAt(pause.node).name}: ${duration(pause.length)}`;
  return [
    element("h3", {}, pause.length === report.pauses?.max_ns && "Longest pause · ", title),
    box(
      "toolbar",
      button("Zoom to it", zoomToChosen),
      button("Previous", () => stepPause(-1)),
      button("Next", () => stepPause(1)),
    ),
    facts([
      ["Began", moment(pause.begin)],
      ["Thread", threads[pause.thread].name.replace(/^Thread (?=\d+$)/, "")],
      ["Collection", ifKnown(collection?.number, count)],
      ["Reason", collection?.reason],
      ["Generation", ifKnown(collection?.generation, count)],
      ["Heap after", ifKnown(collection?.heap, bytes)],
      ["Live after", ifKnown(collection?.live, bytes)],
      ["Allocated", ifKnown(collection?.allocated, bytes)],
      ["Copied", ifKnown(collection?.copied, bytes)],
      ["Promoted", ifKnown(collection?.promoted, bytes)],
    ]),
    ...(parts.length ? [heading("Phases inside it"), partsTable(parts, pause.length)] : []),
    rest.length > 0 && hint("The timeline draws only the longest of these phases."),
    ...(sites.length ? [heading("What it had to copy or mark"), survivorsTable(sites)] : []),
    !sites.length &&
      report.top_surviving_sites &&
      hint(
        "No survivors are known for this pause. They are kept for at most the " +
          `${count(data.timeline?.survivor_pauses ?? 0)} longest.`,
      ),
    ...(readings.length ? [heading("Counters"), readingsTable(readings)] : []),
    rowsOf(readings, 4).some(([, samples]) => !samples) &&
      hint("A figure with + is the gain since the collection before."),
  ];
}

/** @param {LongPause} listed */
function describeListed(listed) {
  const parts = Object.entries(listed.phases_ns ?? {}).map(([name, total]) => ({
    name,
    total,
    depth: 0,
  }));
  const sites = survivorsOfListed(listed);
  return [
    element("h3", {}, `${listed.name}: ${duration(listed.duration_ns)}`),
    facts([
      ["Trace", listed.file],
      ["Began", moment(listed.time_ns)],
      ["Thread", `${listed.thread}`],
    ]),
    ...(parts.length ? [heading("Phases inside it"), partsTable(parts, listed.duration_ns)] : []),
    ...(sites.length ? [heading("What it had to copy or mark"), survivorsTable(sites)] : []),
  ];
}

/** @param {WorstWindow} worst */
function describeWindow({ time_ns: from, window_ns: width, utilisation, file }) {
  /** @param {import("#run.js").Span} span */
  const inside = ({ begin, length }) =>
    Math.min(begin + length, from + width) - Math.max(begin, from);
  const within = pauses.filter((pause) => inside(pause) > 0).sort((a, b) => inside(b) - inside(a));
  const parts = partsOf(
    within.flatMap((pause) =>
      [pause, ...pause.inner]
        .filter((span) => inside(span) > 0)
        .map((span) => [span.node, 1, inside(span)]),
    ),
  );
  const paused = (1 - utilisation) * width;
  const thinned = data.timeline?.thinned.pauses || pauses.length < (report.pauses?.count ?? 0);
  return [
    element("h3", {}, `The worst ${duration(width)}`),
    facts([
      ["Trace", file],
      ["Began", moment(from)],
      ["Utilisation", percent(utilisation)],
      ["In pauses", duration(paused)],
    ]),
    data.timeline &&
      thinned &&
      hint(
        `The timeline is thinned. It has ${counted(within.length, "pause")} of this window, ` +
          `making ${duration(sumOf(within.map(inside)))}, and only those are below.`,
      ),
    ...(within.length
      ? [
          heading("What filled it"),
          partsTable(parts, width),
          new Set(within.map((pause) => pause.thread)).size > 1 && hint("Threads are added up."),
          heading("Its pauses"),
          table(
            within,
            [
              { title: "Pause", value: (row) => nodeAt(row.node).name },
              { title: "Began", value: (row) => row.begin, format: moment },
              { title: "Length", value: (row) => row.length, format: duration },
            ],
            { choose: (pause) => reveal({ pause }), shown: 6 },
          ),
        ]
      : []),
  ];
}

/**
 * @param {LongPause} listed
 * @returns {import("#view.js").Chosen}
 */
export const chosenOfListed = (listed) => ({
  listed,
  pause: pauses.find((pause) => isListed(pause, listed)),
});

export function chosenPanel() {
  const panel = element("aside", { class: "card", id: "chosen", "aria-live": "polite" });
  on("choose", () => {
    const { pause, listed, window } = view.chosen;
    const buttons = () => [...panel.querySelectorAll("button")];
    const focused = buttons().findIndex((each) => each === document.activeElement);
    if (pause) fill(panel, ...describePause(pause));
    else if (listed) fill(panel, ...describeListed(listed));
    else if (window) fill(panel, ...describeWindow(window));
    buttons()[focused]?.focus();
  });
  const longest = report.pauses?.longest?.[0];
  if (longest) choose(chosenOfListed(longest));
  return panel;
}
