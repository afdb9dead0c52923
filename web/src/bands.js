// Live bytes over time, stacked by site or type. Choosing a band splits it by caller.
import { areaOf, chart, timeAxis, valueAxis } from "#chart.js";
import { SNAPSHOT_BYTES, maxOf, sumOf } from "#data.js";
import { box, button, card, choice, element, fill, hint, swatch } from "#dom.js";
import { groupAt } from "#forest.js";
import { placeLabel, shortened } from "#labels.js";
import { table } from "#table.js";
import { FILLS, OTHER_FILL, colour } from "#theme.js";
import { bytes, count, moment, percent } from "#units.js";

/**
 * @typedef {import("#forest.js").Place} Place
 * @typedef {{leaf: number, path: Place[]}} Item
 * @typedef {{place: Place, items: Item[], values: number[], fill: string, splits: boolean}} Band
 * @typedef {{title: string, items: Item[], depth: number}} Level
 * @typedef {import("#uPlot.esm.js")} uPlot
 */

/**
 * The largest, from the bottom up, and then one band of the others.
 * @param {Level} level
 * @param {Float64Array[]} figures by moment and leaf
 * @returns {(Band & {below: Level})[]}
 */
function bandsOf({ items, depth }, figures) {
  /** @param {Item[]} some */
  const valuesOf = (some) => {
    const leaves = Uint32Array.from(some, ({ leaf }) => leaf);
    return figures.map((byLeaf) => {
      let sum = 0;
      for (let at = 0; at < leaves.length; at++) sum += byLeaf[leaves[at]];
      return sum;
    });
  };
  const groups = [...groupAt(items, depth)];
  groups.push([{ name: "(no caller)" }, items.filter(({ path }) => path.length <= depth)]);
  const all = groups
    .map(([place, some]) => ({ place, items: some, values: valuesOf(some) }))
    .filter(({ values }) => values.some(Boolean))
    .sort((a, b) => maxOf(b.values) - maxOf(a.values));
  const bands = all.slice(0, FILLS.length).map((band, index) => ({
    ...band,
    fill: FILLS[index],
    splits: band.items.some(({ path }) => path.length > depth + 1),
    below: { title: band.place.name, items: band.items, depth: depth + 1 },
  }));
  const rest = all.slice(FILLS.length).flatMap((band) => band.items);
  if (rest.length) {
    const title = `(${count(all.length - FILLS.length)} more)`;
    const below = { title, items: rest, depth };
    const place = { name: title };
    bands.push({
      place,
      items: rest,
      values: valuesOf(rest),
      fill: OTHER_FILL,
      splits: true,
      below,
    });
  }
  return bands;
}

/**
 * @param {uPlot} plot
 * @param {CanvasRenderingContext2D} pen
 * @param {number[]} times
 * @param {Band[]} bands
 */
function drawBands(plot, pen, times, bands) {
  const xs = times.map((time) => plot.valToPos(time, "x"));
  const tops = times.map((_, at) => sumOf(bands.map(({ values }) => values[at])));
  pen.strokeStyle = colour("card");
  for (const band of bands.toReversed()) {
    pen.beginPath();
    xs.forEach((x, at) => pen.lineTo(x, plot.valToPos(tops[at], "y")));
    const edge = band !== bands.at(-1);
    if (edge) pen.stroke();
    pen.lineTo(xs[xs.length - 1], areaOf(plot)[1]);
    pen.lineTo(xs[0], areaOf(plot)[1]);
    pen.fillStyle = band.fill;
    pen.fill();
    band.values.forEach((value, at) => (tops[at] -= value));
  }
}

/**
 * The band that is drawn at a point.
 * @template {Band} Found
 * @param {number[]} times
 * @param {Found[]} bands
 * @param {number} time
 * @param {number} height in bytes
 */
function bandAt(times, bands, time, height) {
  const after = times.findIndex((each) => each > time);
  if (after < 1) return undefined;
  const part = (time - times[after - 1]) / (times[after] - times[after - 1]);
  return bands.find(
    ({ values }) => (height -= values[after - 1] * (1 - part) + values[after] * part) <= 0,
  );
}

/**
 * @param {import("#forest.js").Forest} forest
 * @param {import("#heap.js").Moments} moments
 */
export function bandsCard(forest, moments) {
  const { figures } = moments;
  const times = moments.all.map((each) => each.time_ns ?? 0);
  const leaves = [...forest.leaves.keys()].filter((leaf) => figures.some((byLeaf) => byLeaf[leaf]));
  /** @param {string} by */
  const topLevel = (by) => ({
    title: by === "By site" ? "All sites" : "All types",
    depth: 0,
    items: leaves.map((leaf) => ({
      leaf,
      path: [...(by === "By site" ? [] : [forest.typeOf(leaf)]), ...forest.fromOwner(leaf)],
    })),
  });
  const ways = [
    ...(forest.written.has_stacks ? ["By site"] : []),
    ...(forest.hasTypes || !forest.written.has_stacks ? ["By type"] : []),
  ];
  let levels = [topLevel(ways[0])];
  let bands = bandsOf(levels[0], figures);
  const totals = () => times.map((_, at) => sumOf(bands.map(({ values }) => values[at])));

  const trail = element("nav", { class: "trail", "aria-label": "Bands that were split" });
  const key = box("");
  const plotted =
    times[times.length - 1] > times[0] &&
    chart({
      label: `${SNAPSHOT_BYTES} bytes over time, in bands`,
      height: 320,
      data: [times, times.map(() => null)],
      options: {
        scales: { x: { time: false }, y: { range: () => [0, maxOf(totals()) * 1.05 || 1] } },
        axes: [timeAxis(), valueAxis("bytes")],
      },
      draw(plot, pen) {
        drawBands(plot, pen, times, bands);
        pen.fillStyle = colour("ink");
        pen.fillRect(plot.valToPos(times[moments.index], "x") - 0.75, 0, 1.5, areaOf(plot)[1]);
      },
      hit(plot, x, y) {
        const at = plot.posToIdx(x);
        const band = bandAt(times, bands, plot.posToVal(x, "x"), plot.posToVal(y, "y"));
        const figure = `${bytes((band?.values ?? totals())[at])} at ${moment(times[at])}`;
        return {
          lines: [band?.place.name ?? "In all", band?.place.detail ?? "", figure],
          choose() {
            moments.select(at);
            if (band?.splits) show([...levels, band.below]);
          },
        };
      },
    });

  function showKey() {
    const whole = moments.all[moments.index].live_bytes || 1;
    const rows = table(
      bands,
      [
        {
          title: levels[levels.length - 1].depth ? "From" : "Band",
          value: (band) => band.place.name,
          show: ({ place, fill: paint }) =>
            element(
              "span",
              { class: "phase" },
              swatch(paint),
              placeLabel(place.name, place.detail),
            ),
        },
        { title: SNAPSHOT_BYTES, value: (band) => band.values[moments.index], format: bytes },
        { title: "Share", value: (band) => band.values[moments.index] / whole, format: percent },
      ],
      { fixed: true, choose: (band) => band.splits && show([...levels, band.below]) },
    );
    const focused = key.contains(document.activeElement);
    fill(key, rows);
    if (focused) /** @type {HTMLElement | null} */ (key.querySelector("tbody tr"))?.focus();
  }

  /** @param {Level[]} path */
  function show(path) {
    levels = path;
    bands = bandsOf(levels[levels.length - 1], figures);
    const steps = levels.map(({ title }, at) =>
      button(shortened(title), () => show(levels.slice(0, at + 1)), { class: "plain" }),
    );
    const focused = trail.contains(document.activeElement);
    fill(trail, ...steps);
    if (focused) steps.at(-1)?.focus();
    showKey();
    if (plotted) plotted.plot.setData(plotted.plot.data);
  }

  show(levels);
  moments.listen(() => {
    showKey();
    if (plotted) plotted.redraw();
  });
  const all = forest.written.snapshot_count ?? 0;
  const kept = moments.all.filter((each) => each.number).length;
  const made = card(
    `${SNAPSHOT_BYTES} bytes ${plotted ? "over time" : "at the peak"}`,
    box(
      "toolbar",
      choice("Bands", ways, (by) => show([topLevel(by)])),
      trail,
    ),
    plotted ? box("beside wide", box("", plotted.holder, moments.slider()), key) : key,
    forest.written.has_stacks && hint("Choose a band to split it by caller."),
    plotted &&
      kept < all &&
      hint(`Thinned to ${count(kept)} of ${count(all)} snapshots, with the first, last and peak.`),
  );
  made.id = "bands";
  return made;
}
