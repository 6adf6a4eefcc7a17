import { darkScheme, el } from "./dom.js";
import { clamp, commas, percent } from "./format.js";
import { layOut, paintMap } from "./heat-paint.js";

/**
 * @typedef {import("./heat-paint.js").Tile} Tile
 * @typedef {{row: number, column: number}} Spot A block; -1 is the margin with the names.
 * @typedef {{source?: string, target?: string}} Subject
 *
 * @typedef {object} MapActions
 * @property {(from: Spot, to: Spot) => void} zoomTo
 * @property {(scale: number, around: Spot) => void} zoomBy
 * @property {(rows: number, columns: number) => void} pan In blocks.
 * @property {(subject: Subject) => void} pick
 * @property {(words: string) => void} say
 */

/** @type {Record<string, [number, number] | undefined>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
/** @type {Record<string, number | undefined>} */
const ZOOM_KEYS = { "+": 0.5, "=": 0.5, "-": 2, 0: Infinity };

/** @param {import("./heat-paint.js").Axis} axis @param {number} block */
function blockName({ names, step, count }, block) {
  const others = Math.min(step, count - block * step) - 1;
  return others > 0 ? `${names[block]} and ${commas(others)} more` : names[block];
}

/** One picture of a mesh, which the pointer and the keyboard explore. */
export class HeatMap {
  /** @type {{tile: Tile, layout: import("./heat-paint.js").Layout} | undefined} */
  #shown;
  /** @type {Spot} */
  #cursor = { row: 0, column: 0 };
  /** @type {Spot | undefined} */
  #dragFrom;
  #canvas = el("canvas");
  #frame = el("div", { class: "cursor" });
  #room = 0;
  #looks;
  #actions;

  /** @param {string} title @param {import("./marks.js").Look[]} looks @param {MapActions} actions */
  constructor(title, looks, actions) {
    this.#looks = looks;
    this.#actions = actions;
    const attributes = {
      class: "heat-map",
      tabindex: 0,
      role: "application",
      "aria-label": `${title}. Arrows move, Enter opens, plus and minus zoom.`,
      keydown: (/** @type {KeyboardEvent} */ event) => this.#press(event),
      focus: () => this.#point(this.#cursor),
      pointerdown: (/** @type {PointerEvent} */ event) => {
        this.#dragFrom = event.button === 0 ? this.#spotOf(event) : undefined;
        this.element.setPointerCapture(event.pointerId);
      },
      pointermove: (/** @type {PointerEvent} */ event) => this.#point(this.#spotOf(event)),
      pointerup: (/** @type {PointerEvent} */ event) => this.#release(this.#spotOf(event)),
      pointercancel: () => (this.#dragFrom = undefined),
    };
    this.element = el("div", attributes, this.#canvas, this.#frame);
    const repaint = () => this.#shown && this.show(this.#shown.tile);
    darkScheme.addEventListener("change", repaint);
    const refit = () => this.#room !== this.element.clientWidth && repaint();
    new ResizeObserver(() => requestAnimationFrame(refit)).observe(this.element);
  }

  /** How many blocks there is room for, at four pixels or more each. */
  blocks() {
    return {
      sources_blocks: Math.floor(this.#tallest() / 4),
      targets_blocks: Math.max(20, Math.floor((this.element.clientWidth - 100) / 4)),
    };
  }

  /** @param {Tile | undefined} tile */
  show(tile) {
    this.#canvas.hidden = this.#frame.hidden = !tile?.cells.length;
    this.#room = this.element.clientWidth;
    this.#shown = undefined;
    if (!tile?.cells.length) return;
    this.#shown = { tile, layout: layOut(tile, Math.max(this.#room, 120), this.#tallest()) };
    paintMap(this.#canvas, tile, this.#shown.layout, this.#looks);
    if (this.element.matches(":hover, :focus")) this.#point(this.#cursor);
  }

  #tallest() {
    return clamp(innerHeight - 240, 400, 1000);
  }

  /** @param {PointerEvent} event @returns {Spot} */
  #spotOf(event) {
    if (!this.#shown) return this.#cursor;
    const { left, top, cellWidth, cellHeight, rows, columns } = this.#shown.layout;
    const box = this.#canvas.getBoundingClientRect();
    return {
      row: clamp(Math.floor((event.clientY - box.top - top) / cellHeight), -1, rows - 1),
      column: clamp(Math.floor((event.clientX - box.left - left) / cellWidth), -1, columns - 1),
    };
  }

  /** @param {Spot} spot */
  #point(spot) {
    if (!this.#shown) return;
    const { left, top, cellWidth, cellHeight, rows, columns } = this.#shown.layout;
    const to = { row: clamp(spot.row, -1, rows - 1), column: clamp(spot.column, -1, columns - 1) };
    const from = this.#dragFrom ?? to;
    /** @param {number} a @param {number} b @param {number} start @param {number} size */
    const extent = (a, b, start, size) => {
      const begin = Math.min(a, b) < 0 ? 0 : start + Math.min(a, b) * size;
      return [`${begin}px`, `${start + (Math.max(a, b) + 1) * size - begin}px`];
    };
    const style = this.#frame.style;
    [style.left, style.width] = extent(from.column, to.column, left, cellWidth);
    [style.top, style.height] = extent(from.row, to.row, top, cellHeight);
    this.#cursor = to;
    this.#actions.say(this.#describe(this.#shown.tile, to));
  }

  /** @param {Tile} tile @param {Spot} spot */
  #describe({ sources, targets, cells }, { row, column }) {
    if (row < 0) return column < 0 ? "" : `Target ${blockName(targets, column)}`;
    if (column < 0) return `Source ${blockName(sources, row)}`;
    const cell = cells[row * targets.names.length + column];
    const { title } = this.#looks[cell & 7];
    const pair = `${blockName(sources, row)} → ${blockName(targets, column)}`;
    if (sources.step * targets.step === 1) return `${pair}: ${title}`;
    if (cell < 8) return `${pair}: at worst ${title}`;
    return `${pair}: at worst ${title}, up to ${percent((cell >> 3) / 16)} of them`;
  }

  /** @param {Spot} to */
  #release(to) {
    const from = this.#dragFrom;
    this.#dragFrom = undefined;
    this.#point(to);
    if (!from) return;
    const reach = Math.abs(from.row - to.row) + Math.abs(from.column - to.column);
    if (reach > 1) this.#actions.zoomTo(from, to);
    else this.#open(to);
  }

  /** @param {Spot} spot */
  #open({ row, column }) {
    if (!this.#shown || (row < 0 && column < 0)) return;
    const { sources, targets, cells } = this.#shown.tile;
    if ((row >= 0 && sources.step > 1) || (column >= 0 && targets.step > 1)) {
      this.#actions.zoomBy(0.2, { row, column });
    } else if (row < 0 || column < 0 || cells[row * targets.names.length + column] > 0) {
      this.#actions.pick({ source: sources.names[row], target: targets.names[column] });
    }
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (!this.#shown || event.ctrlKey || event.metaKey || event.altKey) return;
    const [arrow, scale] = [ARROWS[event.key], ZOOM_KEYS[event.key]];
    const { rows, columns } = this.#shown.layout;
    if (arrow && event.shiftKey) {
      this.#actions.pan((arrow[0] * rows) / 2, (arrow[1] * columns) / 2);
    } else if (arrow) {
      this.#point({ row: this.#cursor.row + arrow[0], column: this.#cursor.column + arrow[1] });
    } else if (scale) {
      this.#actions.zoomBy(scale, this.#cursor);
    } else if (event.key === "Enter") {
      this.#open(this.#cursor);
    } else {
      return;
    }
    event.preventDefault();
  }
}
