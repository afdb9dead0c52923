// The heap: its bands and flame graph, which follow one selected snapshot.
import { bandsCard } from "#bands.js";
import { nearest } from "#chart.js";
import { SNAPSHOT_BYTES, data, report } from "#data.js";
import { box, card, choice, element, hint, section, visible } from "#dom.js";
import { Flame } from "#flame.js";
import { Forest, addCells } from "#forest.js";
import { bytes, count, moment } from "#units.js";

/** The snapshots, the profile's own peak and end, and which of them is selected. */
export class Moments {
  /** @type {(() => void)[]} */
  listeners = [];

  /** @param {Forest | undefined} forest */
  constructor(forest) {
    this.all = forest?.written.moments ?? [];
    const running = new Float64Array(forest?.leaves.length ?? 0);
    this.figures = this.all.map(({ changes }) => addCells(changes, running).slice());
    this.index = this.all.findIndex((each) => each.peak);
  }

  /** @param {() => void} listener */
  listen(listener) {
    this.listeners.push(listener);
  }

  /** @param {number} index */
  select(index) {
    this.index = index;
    this.listeners.forEach((listener) => listener());
  }

  get title() {
    const { number, peak, label, time_ns: time } = this.all[this.index];
    const name = number ? `snapshot ${count(number)}` : peak ? "the peak" : "the end";
    const notes = [number && peak && "the peak", label, time !== undefined && moment(time)];
    return [name, ...notes.filter(Boolean)].join(", ");
  }

  /** It lies along the axis of time, but its keys step from one moment to the next. */
  slider() {
    const times = this.all.map((each) => each.time_ns ?? 0);
    const input = element("input", {
      type: "range",
      min: `${times[0]}`,
      max: `${times.at(-1)}`,
      "aria-label": "Snapshot",
    });
    const caption = element("output", {});
    const update = () => {
      input.value = `${times[this.index]}`;
      caption.value = visible(`${bytes(this.all[this.index].live_bytes)} at ${this.title}`);
      input.ariaValueText = caption.value;
    };
    input.addEventListener("input", () => {
      const away = (/** @type {number} */ at) => Math.abs(times[at] - input.valueAsNumber);
      this.select(nearest([...times.keys()], away, Infinity) ?? 0);
    });
    input.addEventListener("keydown", (event) => {
      const step = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
      if (step) event.preventDefault();
      if (step && this.all[this.index + step]) this.select(this.index + step);
    });
    this.listen(update);
    update();
    return box("slider", input, caption);
  }
}

/**
 * @param {Forest | undefined} heap
 * @param {Moments} moments
 */
function flameCard(heap, moments) {
  const calls = data.calls && new Forest(data.calls);
  const measures = [
    { name: SNAPSHOT_BYTES, forest: heap, figures: () => moments.figures[moments.index] },
    { name: "Allocated", forest: heap, figures: () => heap?.figuresOf(heap.written.allocated) },
    { name: "Survived", forest: heap, figures: () => heap?.figuresOf(heap.written.survived) },
    { name: "Calls", forest: calls, figures: () => calls?.figuresOf(calls.written.calls) },
  ].flatMap(({ name, forest, figures }) =>
    forest?.written.has_stacks && figures()?.some(Boolean) ? { name, forest, figures } : [],
  );
  if (!measures.length) return false;
  const frames = measures[0].forest.namesFunctions()
    ? ["Functions", "Lines"]
    : ["Lines", "Functions"];
  const state = { measure: measures[0].name, direction: "Top-down", frames: frames[0] };
  const flame = new Flame();

  function update() {
    const { name, forest, figures } = measures.find((n) => n.name === state.measure) ?? measures[0];
    const items = [...(figures() ?? [])].flatMap((figure, leaf) => {
      if (!figure) return [];
      const path = forest.stack(leaf, state.frames === "Lines" ? "sites" : "functions");
      return { figure, path: state.direction === "Top-down" ? path.reverse() : path };
    });
    const title =
      name + (name === SNAPSHOT_BYTES ? ` at ${moments.title}` : ", over the whole run");
    flame.show(title, items, name === "Calls" ? count : bytes);
  }

  /**
   * @param {keyof typeof state} key
   * @param {string[]} options
   */
  const chooser = (key, options) =>
    choice(key, options, (option) => {
      state[key] = option;
      update();
    });
  const search = element("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search",
  });
  search.addEventListener("input", () => flame.search(search.value));
  moments.listen(() => state.measure === SNAPSHOT_BYTES && update());
  update();
  const names = measures.map(({ name }) => name);
  const made = card(
    "Flame graph",
    box(
      "toolbar",
      chooser("measure", names),
      chooser("direction", ["Top-down", "Bottom-up"]),
      chooser("frames", frames),
      search,
      flame.status,
    ),
    flame.holder,
    hint("Choose a frame to zoom to it. Keys: the arrows, Enter, and Escape to zoom out."),
  );
  made.id = "flame";
  return made;
}

export function heapSection() {
  const forest = data.heap && new Forest(data.heap);
  const moments = new Moments(forest);
  const thinned =
    "The profile is thinned. The smallest sites have lost their callers or are put together, " +
    "so a band or frame may be a little narrow. The totals are whole.";
  return section(
    forest ? "Heap" : "Calls",
    forest && report.estimated && hint("These figures are estimated from a sample."),
    forest && moments.all.some(({ changes }) => changes.length) && bandsCard(forest, moments),
    flameCard(forest, moments),
    (data.heap?.thinned || data.calls?.thinned) && hint(thinned),
  );
}
