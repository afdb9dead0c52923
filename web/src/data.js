// The figures that the command embedded.

/** @type {PageData} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
export const report = data.report;

/** What the bytes of a snapshot are. */
export const SNAPSHOT_BYTES = data.held ? "Held" : "Live";

/** @param {number | null} index */
export const nameAt = (index) => (index === null ? undefined : data.names[index]);

/**
 * Cuts a flat list into rows.
 * @param {number[]} flat
 * @param {number} width
 */
export const rowsOf = (flat, width) =>
  Array.from({ length: flat.length / width }, (_, row) =>
    flat.slice(row * width, (row + 1) * width),
  );

/** @param {number[]} figures */
export const sumOf = (figures) => figures.reduce((sum, figure) => sum + figure, 0);

/** @param {number[]} figures */
export const maxOf = (figures) => figures.reduce((a, b) => Math.max(a, b), -Infinity);

/** @param {number[]} figures */
export const minOf = (figures) => figures.reduce((a, b) => Math.min(a, b), Infinity);
