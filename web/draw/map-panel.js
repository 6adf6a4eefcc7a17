import { button, el, fill } from "./dom.js";
import { clamp, commas, counted } from "./format.js";
import { HeatMap } from "./heat-map.js";
import { legend } from "./marks.js";

/**
 * @typedef {import("./heat-paint.js").Tile} Tile
 * @typedef {import("./heat-map.js").Spot} Spot
 *
 * @typedef {object} MapView What to show. The server takes the same names.
 * @property {string} order
 * @property {string} sources A search.
 * @property {string} targets
 * @property {number} sources_first
 * @property {number} sources_count 0 for all.
 * @property {number} targets_first
 * @property {number} targets_count
 *
 * @typedef {MapView & {sources_blocks: number, targets_blocks: number}} MapQuery
 *
 * @typedef {object} MapPanelOptions
 * @property {{title: string, looks: import("./marks.js").Look[], keys: number[]}[]} maps
 * @property {(query: MapQuery) => Promise<Tile[]>} load A tile for each map, or none.
 * @property {(subject: import("./heat-map.js").Subject) => void} [pick]
 * @property {(view: MapView) => void} [changed]
 */

const UNZOOMED = { sources_first: 0, sources_count: 0, targets_first: 0, targets_count: 0 };
/** @type {MapView} */
export const WHOLE_MAP = { order: "", sources: "", targets: "", ...UNZOOMED };

const SIDES = /** @type {const} */ (["sources", "targets"]);

/** @param {string} order */
function orderTitle(order) {
  return order === "failures" ? "shared failures" : order.replace(/^label:/, "label: ");
}

/** @param {Tile} tile */
function extentInWords({ sources, targets }) {
  if (!sources.count || !targets.count) return `No ${sources.count ? "target" : "source"} matches.`;
  /** @param {Tile["sources"]} axis @param {string} noun */
  const part = ({ count, total }, noun) =>
    (count < total ? `${commas(count)} of ` : "") + counted(total, noun);
  const extent = `Rows: ${part(sources, "source")}. Columns: ${part(targets, "target")}.`;
  if (sources.step * targets.step === 1) return extent;
  return `${extent} A cell is the worst of ${sources.step} × ${targets.step} pairs: orange if a few of them fail, red if all do.`;
}

/** Heat maps of one mesh, with the search, the order and the zoom that they share. */
export class MapPanel {
  view = { ...WHOLE_MAP };
  /** @type {Tile | undefined} */
  #tile;
  #isLoading = false;
  #isOutdated = false;
  #readout = el("p", { class: "readout", "aria-live": "polite" });
  #extent = el("p", { class: "hint" });
  #order = el("select", {
    "aria-label": "Order",
    change: () => this.#change({ order: this.#order.value, ...UNZOOMED }),
  });
  #searches = SIDES.map((side) =>
    el("input", {
      type: "search",
      placeholder: `Find ${side}`,
      "aria-label": `Find ${side}`,
      title: "Part of a name, or label=value",
      input: (event) => this.#change({ [side]: event.target.value.trim(), ...UNZOOMED }),
    }),
  );
  #whenZoomed = el(
    "span",
    { class: "tools", hidden: true },
    button("←", () => this.#shift(0, -0.5), "Move left"),
    button("→", () => this.#shift(0, 0.5), "Move right"),
    button("↑", () => this.#shift(-0.5, 0), "Move up"),
    button("↓", () => this.#shift(0.5, 0), "Move down"),
    button("Show all", () => this.#change(UNZOOMED)),
  );
  #options;
  #maps;

  /** @param {MapPanelOptions} options */
  constructor(options) {
    this.#options = options;
    /** @type {import("./heat-map.js").MapActions} */
    const actions = {
      zoomTo: (from, to) => this.#zoomTo(from, to),
      zoomBy: (scale, around) => this.#zoomBy(scale, around),
      pan: (rows, columns) =>
        this.#reframe((axis, side) => [axis.first + [rows, columns][side] * axis.step, axis.count]),
      pick: (subject) => options.pick?.(subject),
      say: (words) => words !== this.#readout.textContent && fill(this.#readout, words),
    };
    this.#maps = options.maps.map(({ title, looks }) => new HeatMap(title, looks, actions));
    const figures = options.maps.map(({ title, looks, keys }, at) => {
      const heading = options.maps.length > 1 && el("h3", {}, title);
      return el("div", {}, heading, this.#maps[at].element, legend(keys.map((key) => looks[key])));
    });
    const tools = el(
      "div",
      { class: "tools" },
      this.#searches,
      el("label", {}, "Order", this.#order),
      button("+", () => this.#zoomBy(0.5), "Zoom in"),
      button("−", () => this.#zoomBy(2), "Zoom out"),
      this.#whenZoomed,
    );
    const maps = el("div", { class: figures.length > 1 && "beside" }, figures);
    this.element = el("div", { class: "map-panel" }, tools, this.#readout, maps, this.#extent);
  }

  /** Takes a view from outside, as from a link. @param {MapView} view */
  setView(view) {
    this.view = view;
    SIDES.forEach((side, at) => (this.#searches[at].value = view[side]));
  }

  /** Loads one view at a time, and skips those that were overtaken while they waited. */
  async refresh() {
    this.#isOutdated = true;
    if (this.#isLoading) return;
    this.#isLoading = true;
    this.element.ariaBusy = "true";
    try {
      while (this.#isOutdated) {
        this.#isOutdated = false;
        this.#show(await this.#options.load({ ...this.view, ...this.#maps[0].blocks() }));
      }
    } finally {
      this.#isLoading = false;
      this.element.ariaBusy = "false";
    }
  }

  /** @param {Tile[]} tiles */
  #show(tiles) {
    const tile = (this.#tile = tiles.at(0));
    this.#maps.forEach((map, at) => map.show(tiles[at]));
    fill(this.#extent, tile && extentInWords(tile));
    if (!tile) return;
    this.#whenZoomed.hidden = SIDES.every((side) => tile[side].count === tile[side].total);
    if (String([...this.#order.options].map(({ value }) => value)) !== String(tile.orders)) {
      const options = tile.orders.map((value) => el("option", { value }, orderTitle(value)));
      fill(this.#order, options);
    }
    if (this.#order.value !== tile.order) this.#order.value = tile.order;
  }

  /** @param {Partial<MapView>} changes */
  #change(changes) {
    this.view = { ...this.view, ...changes };
    this.#options.changed?.(this.view);
    void this.refresh();
  }

  /** @param {(axis: Tile["sources"], side: number) => number[]} frame The new first and count. */
  #reframe(frame) {
    const tile = this.#tile;
    if (!tile) return;
    const changes = { ...UNZOOMED };
    SIDES.forEach((side, at) => {
      const [first, wanted] = frame(tile[side], at).map(Math.round);
      const count = Math.max(wanted, 2);
      if (count >= tile[side].total) return;
      changes[`${side}_count`] = count;
      changes[`${side}_first`] = clamp(first, 0, tile[side].total - count);
    });
    this.#change(changes);
  }

  /** @param {...number} shares Of the view, down and across. */
  #shift(...shares) {
    this.#reframe(({ first, count }, side) => [first + shares[side] * count, count]);
  }

  /** @param {Spot} from @param {Spot} to */
  #zoomTo(from, to) {
    this.#reframe(({ first, step, count }, side) => {
      const ends = [from, to].map((spot) => (side === 0 ? spot.row : spot.column));
      if (Math.max(...ends) < 0) return [first, count];
      const low = Math.max(0, Math.min(...ends));
      return [first + low * step, (Math.max(...ends) - low + 1) * step];
    });
  }

  /** Keeps a block in view and in its place, and an axis that is already short whole.
   * @param {number} scale @param {Spot} [around] */
  #zoomBy(scale, around) {
    this.#reframe(({ first, step, count }, side) => {
      const block = side === 0 ? around?.row : around?.column;
      const wanted = Math.max(count * scale, Math.min(count, 10));
      const before = block === undefined || block < 0 ? 0.5 : (block * step) / (count - step || 1);
      return [first + Math.min(before, 1) * (count - wanted), wanted];
    });
  }
}
