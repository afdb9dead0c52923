// A flame graph, drawn downwards. Its frames are buttons, so the keyboard reaches them.
import { sumOf } from "#data.js";
import { box, element, fill } from "#dom.js";
import { groupAt } from "#forest.js";
import { shortened } from "#labels.js";
import { FILLS } from "#theme.js";
import { addTooltip } from "#tooltip.js";
import { percent } from "#units.js";

/**
 * @typedef {import("#forest.js").Place} Place
 * @typedef {{path: Place[], figure: number}} Item
 * @typedef {object} Frame
 * @property {Place} place
 * @property {Item[]} items
 * @property {number} total
 * @property {number} depth
 * @property {Frame} [parent]
 * @property {Frame[]} [children] once they have been needed
 */

const ROW = 20;
const NARROWEST = 0.002;
const LEGIBLE = 0.02;
const FRAME_LIMIT = 4000;

/**
 * @param {Place} place
 * @param {Item[]} items
 * @param {Frame} [parent]
 * @returns {Frame}
 */
const frameOf = (place, items, parent) => ({
  place,
  items,
  parent,
  total: sumOf(items.map((item) => item.figure)),
  depth: parent ? parent.depth + 1 : 0,
});

/** @param {Frame} frame */
const childrenOf = (frame) =>
  (frame.children ??= [...groupAt(frame.items, frame.depth)]
    .map(([place, items]) => frameOf(place, items, frame))
    .sort((a, b) => b.total - a.total));

/** @param {Place} place */
function fillOf({ name }) {
  let hash = 0;
  for (const character of name) hash = (hash * 31 + character.charCodeAt(0)) >>> 0;
  return FILLS[hash % 6];
}

export class Flame {
  root = frameOf({ name: "" }, []);
  zoomed = this.root;
  query = "";
  format = (/** @type {number} */ figure) => `${figure}`;
  /** @type {Map<EventTarget | null, Frame>} */
  drawn = new Map();
  canvas = box("frames");
  holder = box("flame", this.canvas);
  status = element("output", { class: "hint" });

  constructor() {
    addTooltip(this.canvas, ({ target }) => {
      const frame = this.drawn.get(target);
      return frame && [frame.place.name, frame.place.detail ?? "", this.figureOf(frame)];
    });
    this.canvas.addEventListener("click", ({ target }) => this.zoom(this.drawn.get(target)));
    this.canvas.addEventListener("keydown", (event) => this.press(event));
  }

  /** @param {{total: number}} frame */
  figureOf({ total }) {
    return `${this.format(total)} (${percent(total / (this.root.total || 1))})`;
  }

  /**
   * Stays zoomed to the same path, as far as that still exists.
   * @param {string} title
   * @param {Item[]} items
   * @param {import("#units.js").Format} format
   */
  show(title, items, format) {
    const path = this.zoomed.items[0]?.path.slice(0, this.zoomed.depth) ?? [];
    this.zoomed = this.root = frameOf({ name: title }, items);
    for (const place of path) {
      const child = childrenOf(this.zoomed).find((frame) => frame.place === place);
      if (!child) break;
      this.zoomed = child;
    }
    this.format = format;
    this.draw();
  }

  /** @param {string} query */
  search(query) {
    this.query = query.toLowerCase();
    this.draw();
  }

  /** @param {Frame | undefined} frame */
  zoom(frame) {
    if (!frame) return;
    this.zoomed = frame;
    this.draw();
    this.focus(frame);
  }

  /** @param {Frame | undefined} frame */
  focus(frame) {
    for (const [target, each] of this.drawn) {
      if (each === frame && target instanceof HTMLElement) target.focus();
    }
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const frame = this.drawn.get(event.target);
    if (!frame) return;
    const level = [...this.drawn.values()].filter(({ depth }) => depth === frame.depth);
    /** @type {Record<string, () => void>} */
    const keys = {
      ArrowUp: () => this.focus(frame.parent),
      ArrowDown: () => this.focus([...this.drawn.values()].find(({ parent }) => parent === frame)),
      ArrowLeft: () => this.focus(level[level.indexOf(frame) - 1]),
      ArrowRight: () => this.focus(level[level.indexOf(frame) + 1]),
      Escape: () => this.zoom(this.root),
    };
    if (Object.hasOwn(keys, event.key)) {
      event.preventDefault();
      keys[event.key]();
    }
  }

  /** @param {Place} place */
  matches({ name, detail = "" }) {
    return `${name} ${detail}`.toLowerCase().includes(this.query);
  }

  /**
   * @param {Frame} frame
   * @param {number} left as a share of the width
   * @param {number} width
   */
  place(frame, left, width) {
    const { name } = frame.place;
    const found = this.query ? (this.matches(frame.place) ? "match" : "dim") : "";
    const made = element(
      "button",
      {
        class: found || (frame.depth < this.zoomed.depth ? "dim" : ""),
        tabindex: frame === this.zoomed ? "0" : "-1",
        "aria-label": `${name}, ${this.figureOf(frame)}`,
        style:
          `left:${100 * left}%;width:${100 * width}%;top:${frame.depth * ROW}px;` +
          `--fill:${fillOf(frame.place)}`,
      },
      width > LEGIBLE && (frame.parent ? shortened(name) : name),
      width > 0.1 && element("small", {}, ` ${this.format(frame.total)}`),
    );
    this.drawn.set(made, frame);
    return made;
  }

  /** It ends at the first level with nothing wide enough to name, unless a search may need more. */
  draw() {
    this.drawn.clear();
    const made = [];
    for (let above = this.zoomed.parent; above; above = above.parent) {
      made.push(this.place(above, 0, 1));
    }
    const whole = this.zoomed.total || 1;
    let level = [{ frame: this.zoomed, left: 0, width: 1 }];
    let depth = this.zoomed.depth;
    for (let legible = true; level.length && legible && made.length < FRAME_LIMIT; depth++) {
      made.push(...level.map(({ frame, left, width }) => this.place(frame, left, width)));
      legible = this.query !== "" || level.some(({ width }) => width > LEGIBLE);
      level = level.flatMap(({ frame, left }) =>
        childrenOf(frame)
          .filter(({ total }) => total / whole >= NARROWEST)
          .map((child) => {
            const width = child.total / whole;
            return { frame: child, left: (left += width) - width, width };
          }),
      );
    }
    fill(this.canvas, ...made);
    this.canvas.style.height = `${depth * ROW}px`;
    const cut = level.length ? "Zoom in to see deeper frames." : "";
    this.status.value = this.query ? `Matches: ${this.figureOf(this.matched())}` : cut;
  }

  /** A path counts once, however many of its frames match. */
  matched() {
    const places = new Set();
    for (const { path } of this.root.items) path.forEach((place) => places.add(place));
    const found = new Set([...places].filter((place) => this.matches(place)));
    const items = this.root.items.filter(({ path }) => path.some((place) => found.has(place)));
    return frameOf(this.root.place, items);
  }
}
