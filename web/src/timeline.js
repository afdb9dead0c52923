// The timeline: its controls, and its charts on one axis of time.
import { chosenPanel } from "#chosen.js";
import { data, maxOf, minOf, report } from "#data.js";
import { box, button, element, hint, section } from "#dom.js";
import { lanesChart } from "#lanes.js";
import { gauges, pauses, sizes, spans } from "#run.js";
import { scatterTrack, shareTrack, valuesTrack } from "#tracks.js";
import { count, duration, moment } from "#units.js";
import { on, pan, stepPause, view, zoomBy, zoomOut, zoomToChosen } from "#view.js";

const GAUGES_AT_FIRST = 2;
const PAUSES_FOR_SHARE = 1000; // fewer are clearer one by one

/** @type {Record<string, () => void>} */
const KEYS = {
  "+": () => zoomBy(1 / 2),
  "=": () => zoomBy(1 / 2),
  "-": () => zoomBy(2),
  0: zoomOut,
  ArrowLeft: () => pan(-1 / 5),
  ArrowRight: () => pan(1 / 5),
  n: () => stepPause(1),
  p: () => stepPause(-1),
  z: zoomToChosen,
};

/** @param {WrittenTimeline} timeline */
function thinningNotice({ thinned, always_kept: longest }) {
  const all = report.pauses?.count ?? 0;
  const sentences = [
    pauses.length < all
      ? `It has ${count(pauses.length)} of the ${count(all)} pauses: the ${longest} longest, ` +
        "and the longest in each stretch of time."
      : thinned.pauses && "Of the phases inside a crowded pause, it draws the longest.",
    thinned.phases && "Of the phases outside pauses, it has the longest in each stretch of time.",
    thinned.tracks && "Sizes and gauges keep their highest and lowest values.",
    thinned.marks && "Some marks are left out.",
  ].filter(Boolean);
  const text = `${sentences.join(" ")} Totals, percentiles and utilisation count everything.`;
  const title = element("strong", {}, "This timeline is thinned. ");
  return sentences.length > 0 && element("p", { class: "notice" }, title, text);
}

function toolbar() {
  const range = element("output", { id: "range" });
  const update = () => {
    range.value = `${duration(view.to - view.from)} from ${moment(view.from)}`;
  };
  on("zoom", update);
  update();
  return box(
    "toolbar",
    button("Whole run", zoomOut),
    button("−", KEYS["-"], { "aria-label": "Zoom out" }),
    button("+", KEYS["+"], { "aria-label": "Zoom in" }),
    button("←", KEYS.ArrowLeft, { "aria-label": "Earlier" }),
    button("→", KEYS.ArrowRight, { "aria-label": "Later" }),
    range,
  );
}

/** Each gauge's chart is made when it is first asked for. */
function gaugeTracks() {
  const shown = box("");
  const options = gauges.map(({ name }, index) => element("option", { value: `${index}` }, name));
  const prompt = element("option", { value: "" }, "Add a gauge…");
  const picker = element("select", { "aria-label": "Add a gauge" }, prompt, ...options);
  /** @type {HTMLElement[]} */
  const made = [];
  const refresh = () => {
    options.forEach((option, index) => (option.disabled = made[index]?.parentNode === shown));
    picker.value = "";
    picker.hidden = options.every((option) => option.disabled);
  };
  /** @param {number} index */
  const add = (index) => {
    const { name } = gauges[index];
    const hide = () => {
      made[index].remove();
      refresh();
      picker.focus();
    };
    const closer = button("×", hide, { class: "plain", "aria-label": `Hide ${name}` });
    shown.append((made[index] ??= valuesTrack(name, [gauges[index]], closer)));
    refresh();
  };
  picker.addEventListener("change", () => add(Number(picker.value)));
  const varied = [...gauges.keys()].filter(
    (index) => minOf(gauges[index].values) < maxOf(gauges[index].values),
  );
  varied.slice(0, GAUGES_AT_FIRST).forEach(add);
  refresh();
  return { shown, picker };
}

export function timelineSection() {
  const { timeline } = data;
  if (!timeline) return false;
  const lines = sizes.filter(({ values }) => values.length > 1);
  const onlySnapshots = lines.length === 1 && !report.collections && data.heap;
  if (!pauses.length && !spans.length && !gauges.length && (!lines.length || onlySnapshots)) {
    return false;
  }
  const { shown, picker } = gaugeTracks();
  const controls = toolbar();
  controls.append(picker);
  const charts = element(
    "div",
    { class: "card timeline", tabindex: "0", role: "group", "aria-label": "Timeline" },
    controls,
    lanesChart(),
    pauses.length > 0 && scatterTrack(),
    (report.pauses?.count ?? 0) > PAUSES_FOR_SHARE && shareTrack(timeline),
    lines.length > 0 && valuesTrack("Memory", lines),
    shown,
    hint(
      "Drag or Ctrl+wheel to zoom, and double-click for the whole run. Keys: + − ← → 0",
      pauses.length > 0 && "; n and p for the next and previous pause, and z to zoom to it",
      ".",
    ),
  );
  charts.addEventListener("keydown", (event) => {
    const plain = !event.ctrlKey && !event.metaKey && !event.altKey && event.target !== picker;
    if (plain && Object.hasOwn(KEYS, event.key)) {
      event.preventDefault();
      KEYS[event.key]();
    }
  });
  const body = pauses.length ? box("beside", charts, chosenPanel()) : charts;
  return section("Timeline", thinningNotice(timeline), body);
}
