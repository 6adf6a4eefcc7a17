// A report holds whole rounds, and cuts its own windows on them as the server does for the page.
import { MARK } from "../draw/marks.js";

/**
 * @typedef {{name: string, labels: Record<string, string>}} Endpoint
 * @typedef {{rows: number[], columns: number[]}} Order
 * @typedef {{sources: Endpoint[], targets: Endpoint[], orders: Record<string, Order>}} MeshLayout
 * @typedef {{time: number, cells: string, order: Order}} Frame
 * @typedef {import("../draw/map-panel.js").MapQuery} MapQuery
 */

/** @param {Endpoint} endpoint @param {string} search In lower case. */
function matches({ name, labels }, search) {
  if (!search.includes("=")) return name.toLowerCase().includes(search);
  const texts = [name, ...Object.entries(labels).map((label) => label.join("="))];
  return texts.some((text) => text.toLowerCase() === search);
}

/** @param {Endpoint[]} all @param {number[]} order @param {MapQuery} query
 * @param {"sources" | "targets"} side @param {string} label */
function cutAxis(all, order, query, side, label) {
  const found = order.filter((at) => matches(all[at], query[side].toLowerCase()));
  const count = Math.min(query[`${side}_count`] || Infinity, found.length);
  const first = Math.min(query[`${side}_first`], found.length - count);
  const step = Math.max(1, Math.ceil(count / query[`${side}_blocks`]));
  const shown = found.slice(first, first + count);
  const leaders = shown.filter((_, at) => at % step === 0).map((at) => all[at]);
  const names = leaders.map(({ name }) => name);
  const groups = leaders.map(({ labels }) => (Object.hasOwn(labels, label) ? labels[label] : ""));
  return { shown, axis: { total: found.length, first, count, step, names, groups } };
}

/**
 * @param {MeshLayout} layout
 * @param {Order} byFailures
 * @param {Uint8Array} marks By source and then by target.
 * @param {MapQuery} query
 * @returns {import("../draw/heat-paint.js").Tile}
 */
export function cutTile(layout, byFailures, marks, query) {
  /** @type {Record<string, Order>} */
  const orders = { failures: byFailures, ...layout.orders };
  const order = query.order || "failures";
  const label = order.startsWith("label:") ? order.slice("label:".length) : "";
  const rows = cutAxis(layout.sources, orders[order].rows, query, "sources", label);
  const columns = cutAxis(layout.targets, orders[order].columns, query, "targets", label);
  const width = columns.axis.names.length;
  const cells = new Uint8Array(rows.axis.names.length * width);
  const [failures, pairs] = [new Uint32Array(cells.length), new Uint32Array(cells.length)];
  rows.shown.forEach((source, row) => {
    const start = Math.floor(row / rows.axis.step) * width;
    for (let column = 0; column < columns.shown.length; column++) {
      const mark = marks[source * layout.targets.length + columns.shown[column]];
      const block = start + Math.floor(column / columns.axis.step);
      if (mark > cells[block]) cells[block] = mark;
      if (mark >= MARK.inferredFail) failures[block]++;
      if (mark !== MARK.none) pairs[block]++;
    }
  });
  return {
    orders: Object.keys(orders),
    order,
    sources: rows.axis,
    targets: columns.axis,
    cells: cells.map((mark, at) => mark + 8 * Math.ceil((16 * failures[at]) / (pairs[at] || 1))),
  };
}
