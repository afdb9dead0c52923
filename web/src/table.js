// A sortable table that shows its rows a few at a time.
import { maxOf } from "#data.js";
import { box, button, element, fill } from "#dom.js";
import { count } from "#units.js";

/**
 * A column that no row has a value for is left out.
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => number | string | null | undefined} value
 * @property {(value: number) => string} [format] for numbers; a count unless given
 * @property {(row: Row) => import("#dom.js").Child} [show] in place of the value
 * @property {boolean} [bar]
 */

/**
 * @template Row
 * @typedef {object} Options
 * @property {(row: Row) => void} [choose]
 * @property {number} [shown]
 * @property {boolean} [fixed] the order of the rows has a meaning
 */

const MORE_ROWS = 200;
const UNBROKEN_CHARACTERS = 28;

/**
 * @template Row
 * @param {Column<Row>} column
 * @param {number} sign
 * @returns {(left: Row, right: Row) => number} unknown values go last
 */
const order = (column, sign) => (left, right) => {
  const [a, b] = [column.value(left), column.value(right)];
  if (a == null || b == null) return Number(a == null) - Number(b == null);
  return a < b ? -sign : a > b ? sign : 0;
};

/**
 * A row that is too wide wraps, since scrolling sideways would show a part of a figure as if it
 * were the whole.
 * @param {HTMLElement} holder
 */
function keepWhole(holder) {
  let width = 0;
  const fit = () => {
    if (holder.offsetWidth !== width) holder.classList.remove("wrapped");
    width = holder.offsetWidth;
    if (holder.scrollWidth > holder.clientWidth) holder.classList.add("wrapped");
  };
  // An observer must not resize what it observes, so this waits for the next frame.
  const observer = new ResizeObserver(() => requestAnimationFrame(fit));
  for (const part of [holder, ...holder.children]) observer.observe(part);
  return holder;
}

/**
 * @template Row
 * @param {Row[]} given
 * @param {Column<Row>[]} candidates
 * @param {Options<Row>} options
 */
export function table(given, candidates, { choose, shown = 10, fixed = false } = {}) {
  const rows = [...given];
  const columns = candidates
    .filter((column) => rows.some((row) => column.value(row) != null))
    .map((column) => ({
      ...column,
      numeric: rows.some((row) => typeof column.value(row) === "number"),
      largest: column.bar ? maxOf(rows.map((row) => Number(column.value(row) ?? 0))) : 0,
    }));
  const body = element("tbody", {});
  const more = button("", showMore, { class: "more" });

  function showMore() {
    const first = body.rows.length;
    render((shown += MORE_ROWS));
    // The button may be gone, so the keyboard goes on from the first new row.
    if (!choose) body.rows[first].tabIndex = -1;
    body.rows[first].focus();
  }

  /** @param {Row} row */
  function line(row) {
    const cells = columns.flatMap(({ title, value, show, format = count, numeric, largest }) => {
      const figure = value(row);
      const content = show ? show(row) : typeof figure === "number" ? format(figure) : figure;
      const cell = element("td", { class: numeric ? "number" : "text" }, content ?? "–");
      cell.dataset.title = title;
      const style = `width:${(100 * Number(figure ?? 0)) / largest}%`;
      return largest ? [cell, element("td", { class: "bar" }, element("i", { style }))] : [cell];
    });
    const made = element("tr", choose ? { tabindex: "0" } : {}, ...cells);
    made.addEventListener("click", () => choose?.(row));
    made.addEventListener("keydown", (event) => event.key === "Enter" && choose?.(row));
    return made;
  }

  /** @param {number} limit */
  function render(limit) {
    const left = rows.length > limit + 2 ? rows.length - limit : 0;
    fill(body, ...rows.slice(0, rows.length - left).map(line));
    more.hidden = !left;
    more.textContent = `Show more (${count(left)} left)`;
  }

  const heads = columns.map((column) => {
    const head = element("th", { scope: "col", class: column.numeric ? "number" : "text" });
    if (!column.numeric) {
      // Text may break anywhere, so without this, bars and figures would squeeze it to nothing.
      const longest = maxOf(rows.map((row) => String(column.value(row) ?? "").length));
      head.style.minWidth = `min(${Math.min(longest, UNBROKEN_CHARACTERS) * 0.58 + 1}em, 35vw)`;
    }
    const sort = () => {
      const down = head.ariaSort ? head.ariaSort === "ascending" : column.numeric;
      heads.forEach((each) => (each.ariaSort = null));
      head.ariaSort = down ? "descending" : "ascending";
      rows.sort(order(column, down ? -1 : 1));
      render(shown);
    };
    fill(head, fixed ? column.title : button(column.title, sort));
    return head;
  });
  render(shown);
  const spanned = heads.flatMap((head, at) =>
    columns[at].largest ? [head, element("th", {})] : head,
  );
  const top = element("thead", {}, element("tr", {}, ...spanned));
  return box("table", keepWhole(box("scroll", element("table", {}, top, body))), more);
}
