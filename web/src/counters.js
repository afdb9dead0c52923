// Counters, histograms, allocation classes, gauges and events.
import { data, maxOf, report, sumOf } from "#data.js";
import { box, card, element, hint, section } from "#dom.js";
import { placeLabel } from "#labels.js";
import { gauges, runEnd } from "#run.js";
import { table } from "#table.js";
import { bytes, count, counted, formats, percent } from "#units.js";

const { counters = [], classes = [], code_objects: code, over_time: series = [] } = data.counters;
const SPARK_BARS = 24;

/** @param {Counter} counter */
const pointsOf = ({ name, group }) =>
  series.find((each) => each.name === name && each.group === group)?.points;

/**
 * How fast a counter rose through the run, taking it to rise evenly between samples.
 * @param {Counter} counter
 */
function sparkline(counter) {
  const points = [{ time_ns: 0, sum: 0 }, ...(pointsOf(counter) ?? [])];
  const sums = Array.from({ length: SPARK_BARS + 1 }, (_, bar) => {
    const time = (runEnd * bar) / SPARK_BARS;
    const index = points.findLastIndex((point) => point.time_ns <= time);
    const [before, after] = [points[index], points[index + 1]];
    const slope = after ? (after.sum - before.sum) / (after.time_ns - before.time_ns) : 0;
    return before.sum + slope * (time - before.time_ns);
  });
  const gains = sums.slice(1).map((sum, bar) => sum - sums[bar]);
  const most = maxOf(gains);
  const bars = gains.map((gain) => element("i", { style: `height:${(100 * gain) / most}%` }));
  return most > 0 && element("span", { class: "spark", "aria-hidden": "true" }, ...bars);
}

/** @type {import("#table.js").Column<Pick<Counter, "name" | "description">>} */
const NAME = {
  title: "Name",
  value: (row) => row.name,
  show: (row) => placeLabel(row.name, row.description),
};

/** @type {import("#table.js").Column<Counter>} */
const OVER_TIME = {
  title: "Over the run",
  value: (row) => ((pointsOf(row)?.length ?? 0) > 2 ? row.name : null),
  show: sparkline,
};

function groupCards() {
  const busy = counters.filter((counter) => counter.sum || counter.count);
  return [...new Set(busy.map((counter) => counter.group))].map((group) => {
    const members = counters.filter((counter) => counter.group === group);
    const rows = members.filter((counter) => busy.includes(counter));
    return card(
      group ?? "Counters",
      table(rows, [
        NAME,
        { title: "Count", value: (row) => row.count },
        { title: "Sum", value: (row) => row.sum },
        { title: "Mean", value: (row) => row.average },
        { title: "Share", value: (row) => row.share, format: percent, bar: true },
        OVER_TIME,
      ]),
      rows.length < members.length &&
        hint(`Left out: ${counted(members.length - rows.length, "counter")} at 0.`),
    );
  });
}

/**
 * @param {string} title
 * @param {string} measured
 * @param {[string, number][]} bins
 * @param {string} [description]
 */
function histogramCard(title, measured, bins, description) {
  const all = sumOf(bins.map((bin) => bin[1]));
  const rows = table(
    bins,
    [
      { title: measured, value: (bin) => bin[0] },
      { title: "Count", value: (bin) => bin[1], bar: true },
      { title: "Share", value: (bin) => bin[1] / all, format: percent },
    ],
    { fixed: true, shown: 40 },
  );
  return all > 0 && card(title, description && hint(description), box("histogram", rows));
}

/**
 * @param {Pick<Counter, "bins">} counter
 * @returns {[string, number][]}
 */
const binsOf = ({ bins = [] }) =>
  bins.map(({ from, to, count: times }) => [
    to === undefined ? `${count(from)} or more` : [...new Set([from, to])].map(count).join("–"),
    times,
  ]);

function sizesCard() {
  const part = data.sized_part;
  return part
    ? histogramCard(`${part.name} by size`, "Words", binsOf(part))
    : histogramCard("Allocations by size", "Bytes", Object.entries(report.alloc_buckets ?? {}));
}

function classesCard() {
  const rows = classes.filter((row) => row.count);
  return (
    rows.length > 0 &&
    card(
      "Allocation classes",
      table(rows, [
        NAME,
        { title: "Objects", value: (row) => row.count },
        { title: "Share", value: (row) => row.share, format: percent, bar: true },
        { title: "Admin words", value: (row) => row.admin_words },
        { title: "Goods words", value: (row) => row.goods_words },
        { title: "Slop words", value: (row) => row.slop_words },
        { title: "Mean words", value: (row) => row.average },
        OVER_TIME,
      ]),
    )
  );
}

const codeCard = () =>
  code &&
  card(
    "Code objects",
    table(code, [
      { title: "Function", value: (row) => row.function },
      {
        title: "Location",
        value: (row) => (row.location === row.function ? null : row.location),
        show: (row) => placeLabel(row.location),
      },
      { title: "Entries", value: (row) => row.entries, bar: true },
      { title: "Allocated", value: (row) => row.allocated_bytes, format: bytes },
      { title: "Its instances", value: (row) => row.instance_bytes, format: bytes },
    ]),
    code.length < data.counters.code_object_count &&
      hint(`The busiest ${count(code.length)} of ${count(data.counters.code_object_count)}.`),
  );

function gaugesCard() {
  const rows = Object.entries(report.counters ?? {})
    .filter(([, gauge]) => gauge.last !== undefined)
    .map(([name, gauge]) => {
      const { unit = "number", description } = gauges.find((track) => track.name === name) ?? {};
      const exact = gauge.sum / (gauge.count ?? 1);
      const mean = Math.abs(exact) < 1000 ? exact : Math.round(exact);
      return { ...gauge, name, description, mean, format: formats[unit] };
    });
  /** @type {(title: string, key: "min" | "mean" | "max" | "last") =>
   *     import("#table.js").Column<typeof rows[number]>} */
  const figure = (title, key) => ({
    title,
    value: (row) => row[key],
    show: (row) => (Number.isFinite(row[key]) ? row.format(Number(row[key])) : null),
  });
  return (
    rows.length > 0 &&
    card(
      "Gauges",
      table(rows, [
        NAME,
        { title: "Samples", value: (row) => row.count },
        figure("Least", "min"),
        figure("Mean", "mean"),
        figure("Most", "max"),
        figure("Last", "last"),
      ]),
    )
  );
}

function eventsCard() {
  const rows = Object.entries(report.event_counts).sort((a, b) => b[1] - a[1]);
  return (
    rows.length > 0 &&
    card(
      counted(report.events, "event"),
      table(rows, [
        { title: "Name", value: (row) => row[0] },
        { title: "Count", value: (row) => row[1], bar: true },
      ]),
    )
  );
}

export function countersSection() {
  const cards = [
    ...groupCards(),
    sizesCard(),
    ...counters.map((row) => histogramCard(row.name, "Value", binsOf(row), row.description)),
    ...classes.map((row) => histogramCard(`${row.name}, by size`, "Words", binsOf(row))),
    eventsCard(),
  ];
  return section(
    "Counters",
    classesCard(),
    codeCard(),
    gaugesCard(),
    cards.some(Boolean) && box("masonry", ...cards),
  );
}
