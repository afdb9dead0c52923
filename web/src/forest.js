// Figures by path of calls, and how they are broken down.
import { nameAt, rowsOf } from "#data.js";

/**
 * Places are compared by identity.
 * @typedef {{name: string, detail?: string}} Place
 */

const THINNED = { name: "(callers thinned out)" };
const SMALLER = { name: "(smaller sites)" };
const UNTYPED = { name: "(no type)" };

/**
 * Adds cells to figures by leaf.
 * @param {Cells} cells
 * @param {Float64Array} figures
 */
export function addCells(cells, figures) {
  for (let index = 0, leaf = 0; index < cells.length; index += 2) {
    figures[(leaf += cells[index])] += cells[index + 1];
  }
  return figures;
}

export class Forest {
  /** @param {WrittenForest} written */
  constructor(written) {
    this.written = written;
    /** @type {Place[]} */
    this.places = rowsOf(written.places, 2).map(([name, detail]) => ({
      name: nameAt(name) ?? "?",
      detail: nameAt(detail),
    }));
    this.leaves = rowsOf(written.leaves, 4).map(([sites, functions, owner, type]) => ({
      sites,
      functions,
      owner: owner === null ? SMALLER : this.places[owner],
      type: type === null ? undefined : this.places[type],
    }));
    this.hasTypes = this.leaves.some((leaf) => leaf.type);
  }

  /** Whether most functions are known by more than an address. */
  namesFunctions() {
    const frames = rowsOf(this.written.functions, 2);
    const unnamed = frames.filter(([, place]) => this.places[place].name.startsWith("0x"));
    return unnamed.length <= frames.length / 2;
  }

  /** @param {Cells | undefined} cells */
  figuresOf(cells) {
    return cells && addCells(cells, new Float64Array(this.leaves.length));
  }

  /**
   * From the innermost frame outwards.
   * @param {number} leaf
   * @param {"sites" | "functions"} tree
   * @returns {Place[]}
   */
  stack(leaf, tree) {
    const { owner, [tree]: end } = this.leaves[leaf];
    const frames = this.written[tree];
    if (!this.written.has_stacks) return [];
    if (!end) return [owner, THINNED];
    const places = [];
    for (let frame = end; frame; frame -= frames[2 * frame - 2]) {
      places.push(this.places[frames[2 * frame - 1]]);
    }
    return places;
  }

  /**
   * The site that lists charge, which is outside any library, and then its callers.
   * @param {number} leaf
   */
  fromOwner(leaf) {
    const { owner } = this.leaves[leaf];
    const stack = this.stack(leaf, "sites");
    return stack.length ? [owner, ...stack.slice(stack.indexOf(owner) + 1)] : [];
  }

  /**
   * @param {number} leaf
   * @returns {Place}
   */
  typeOf(leaf) {
    const { type, owner } = this.leaves[leaf];
    return type ?? (owner === SMALLER ? SMALLER : UNTYPED);
  }
}

/**
 * Groups paths by the place that they have at one depth. Those that end sooner are left out.
 * @template {{path: Place[]}} Item
 * @param {Item[]} items
 * @param {number} depth
 */
export function groupAt(items, depth) {
  /** @type {Map<Place, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const place = item.path[depth];
    if (place && !groups.get(place)?.push(item)) groups.set(place, [item]);
  }
  return groups;
}
