// The timeline's lists as objects.
import { data, maxOf, nameAt, report, rowsOf } from "#data.js";
import { FILLS, OTHER_FILL } from "#theme.js";

/**
 * One way in which phases nested.
 * @typedef {{name: string, parent: number, depth: number, concurrent: boolean}} PhaseNode
 * @typedef {{node: number, begin: number, length: number}} Span
 * @typedef {typeof collections[number]} Collection
 * @typedef {typeof pauses[number]} Pause
 */

const written = data.timeline;

export const threads = (written?.threads ?? []).map(([id, name]) => ({
  id,
  name: nameAt(name) ?? `Thread ${id}`,
}));

/** @type {PhaseNode[]} */
export const nodes = [];
for (const [name, parent, concurrent] of written?.nodes ?? []) {
  const depth = nodes.length ? nodes[parent].depth + 1 : -1;
  nodes.push({ name: nameAt(name) ?? "", parent, depth, concurrent: Boolean(concurrent) });
}

/** @param {number} index */
export const nodeAt = (index) =>
  nodes[index] ?? { name: "?", parent: 0, depth: 0, concurrent: false }; // the tree was full

export const collections = (written?.collections ?? [])
  .map(([number, time, reason, generation, heap, live, allocated, copied, promoted]) => ({
    ...{ number, time, generation, heap, live, allocated, copied, promoted },
    reason: nameAt(reason),
  }))
  .sort((a, b) => a.number - b.number);

const numbered = new Map(collections.map((collection) => [collection.number, collection]));

export const pauses = (written?.pauses ?? []).map(
  ([thread, node, begin, length, collection, inner, rest, readings, survivors]) => ({
    ...{ thread, node, begin, length, rest, readings, survivors },
    collection: numbered.get(collection),
    inner: rowsOf(inner, 3).map((row) => ({ node: row[0], begin: begin + row[1], length: row[2] })),
  }),
);

export const spans = rowsOf(written?.spans ?? [], 4).map(([thread, node, begin, length]) => ({
  thread,
  node,
  begin,
  length,
}));

export const marks = (written?.marks ?? []).map(([time, name]) => ({ time, text: nameAt(name) }));

/** @param {WrittenTrack} track */
function withTimes(track) {
  let time = 0;
  return { ...track, times: track.steps.map((step) => (time += step)) };
}

/** @typedef {ReturnType<typeof withTimes>} Track */
export const sizes = (written?.sizes ?? []).map(withTimes);
// A profile that follows blocks also knows its peak and its end, which are no snapshots.
const profiled = sizes.find(({ name }) => name === "Live in profile");
for (const { number, time_ns: time = 0, live_bytes: live } of data.heap?.moments ?? []) {
  if (profiled && !number) {
    const at = profiled.times.findLastIndex((each) => each <= time) + 1;
    profiled.times.splice(at, 0, time);
    profiled.values.splice(at, 0, live);
  }
}
if (profiled && data.held) {
  profiled.name = "Held in snapshots";
  // Snapshots between collections may lie above this line, so it says when it was measured.
  const heap = sizes.find(({ name }) => name === "Heap size");
  if (heap) heap.name = "Heap size after collection";
}

export const gauges = (written?.gauges ?? []).map(withTimes);

export const runStart = report.recording?.pauses_from_ns ?? 0;
export const runEnd = maxOf([report.duration_ns ?? 0, runStart + 1000]);

/** The phases' names, each once, the longest first. */
export const phaseNames = [
  ...new Set(
    (report.phase_tree ?? [])
      .toSorted((a, b) => (b.total_ns ?? 0) - (a.total_ns ?? 0))
      .map((phase) => phase.name),
  ),
];
const fills = new Map(phaseNames.map((name, index) => [name, FILLS[index]]));

/** @param {string} name */
export const fillOfPhase = (name) => fills.get(name) ?? OTHER_FILL;
