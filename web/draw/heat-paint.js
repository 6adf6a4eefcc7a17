import { colour } from "./dom.js";
import { drawSigns, MARK } from "./marks.js";

/**
 * @typedef {object} Axis The sources or the targets in view, in blocks of `step`.
 * @property {number} total How many the search found.
 * @property {number} first
 * @property {number} count
 * @property {number} step
 * @property {string[]} names Of the first in each block.
 * @property {string[]} groups The same one's value of the label that groups them.
 *
 * @typedef {object} Tile
 * @property {string[]} orders
 * @property {string} order
 * @property {Axis} sources
 * @property {Axis} targets
 * @property {Uint8Array} cells For each block its mark, plus 8 times the sixteenths that fail.
 *
 * @typedef {import("./marks.js").Look} Look
 * @typedef {ReturnType<typeof layOut>} Layout
 */

const LINE_HEIGHT = 13;
const GROUP_BAND = 20;
const MAP_FONT = "11px system-ui, sans-serif";

/** What to write beside each block. A domain that all share says nothing, and is left out.
 * @param {Axis} axis */
function captionsOf({ names, groups, step }) {
  if (step > 1 && groups.some(Boolean)) return names.map(() => "");
  const domain = /\.[a-z].*/i.exec(names[0])?.[0];
  const isShared = domain && names.length > 1 && names.every((name) => name.endsWith(domain));
  return isShared ? names.map((name) => name.slice(0, -domain.length)) : names;
}

/** @param {Tile} tile @param {number} room The width that there is. @param {number} tallest */
export function layOut({ sources, targets }, room, tallest) {
  /** @param {Axis} axis */
  const margin = (axis) =>
    Math.min(room / 4, 130, 12 + 6.5 * Math.max(...captionsOf(axis).map((name) => name.length))) +
    (axis.groups.some(Boolean) ? GROUP_BAND : 0);
  const [left, top] = [Math.round(margin(sources)), Math.round(margin(targets))];
  const [rows, columns] = [sources.names.length, targets.names.length];
  const cellWidth = Math.min(48, (room - left - 2) / columns);
  const cellHeight = Math.min(26, tallest / rows, Math.max(2 * cellWidth, 3));
  const [width, height] = [columns * cellWidth, rows * cellHeight];
  return { left, top, rows, columns, cellWidth, cellHeight, width, height };
}

/** @param {string} name */
function channels(name) {
  return [1, 3, 5].map((at) => parseInt(colour(name).slice(at, at + 2), 16));
}

/** The colour of each value of a cell. Blocks darken with the share that fails.
 * @param {Tile} tile @param {Look[]} looks */
function palette(tile, looks) {
  const fills = looks.map((look) => channels(look.fill));
  const few = channels("fail-few");
  const isBlocks = tile.sources.step * tile.targets.step > 1;
  return Array.from({ length: 8 * 17 }, (_, cell) => {
    if (!isBlocks || cell < 8) return fills[cell & 7] ?? fills[0];
    const all = fills[cell & 7] ?? few;
    return few.map((from, at) => from + ((all[at] - from) * ((cell >> 3) - 1)) / 15);
  });
}

/** @param {CanvasRenderingContext2D} context @param {Tile} tile @param {Layout} layout
 * @param {Look[]} looks */
function paintCells(context, tile, layout, looks) {
  const { left, top, rows, columns, cellWidth, cellHeight, width, height } = layout;
  const colours = palette(tile, looks);
  const image = new ImageData(columns, rows);
  const pixels = image.data.fill(255);
  for (let at = 0; at < tile.cells.length; at++) {
    const rgb = colours[tile.cells[at]];
    for (let channel = 0; channel < 3; channel++) pixels[4 * at + channel] = rgb[channel];
  }
  const small = new OffscreenCanvas(columns, rows);
  small.getContext("2d")?.putImageData(image, 0, 0);
  context.imageSmoothingEnabled = false;
  context.drawImage(small, left, top, width, height);
  if (Math.min(cellWidth, cellHeight) < 6) return;

  context.fillStyle = colour("card");
  for (let row = 1; row < rows; row++) {
    context.fillRect(left, Math.round(top + row * cellHeight), width, 1);
  }
  for (let column = 1; column < columns; column++) {
    context.fillRect(Math.round(left + column * cellWidth), top, 1, height);
  }
  const corners = looks.map(() => /** @type {number[]} */ ([]));
  tile.cells.forEach((cell, at) => {
    const [row, column] = [Math.floor(at / columns), at % columns];
    corners[cell & 7].push(left + column * cellWidth + 0.5, top + row * cellHeight + 0.5);
  });
  looks.forEach((look, mark) => drawSigns(context, look, corners[mark], cellWidth, cellHeight));
}

/** A few small failures would be easy to miss, so each gets a ring.
 * @param {CanvasRenderingContext2D} context @param {Tile} tile @param {Layout} layout */
function ringRareFailures(context, tile, { left, top, columns, cellWidth, cellHeight }) {
  const failing = [];
  for (let at = 0; at < tile.cells.length && failing.length <= 20; at++) {
    if ((tile.cells[at] & 7) >= MARK.inferredFail) failing.push(at);
  }
  if (failing.length > 20 || Math.min(cellWidth, cellHeight) >= 6) return;
  context.strokeStyle = colour("fail");
  context.lineWidth = 1.5;
  for (const at of failing) {
    const [row, column] = [Math.floor(at / columns) + 0.5, (at % columns) + 0.5];
    context.beginPath();
    context.arc(left + column * cellWidth, top + row * cellHeight, 8, 0, 2 * Math.PI);
    context.stroke();
  }
}

/** @param {CanvasRenderingContext2D} context @param {string} text @param {number} room */
function fitted(context, text, room) {
  if (context.measureText(text).width <= room) return text;
  // Names often differ only at their ends, so the middle goes.
  for (let keep = Math.min(text.length >> 1, Math.floor(room / 8)); keep > 0; keep--) {
    const cut = `${text.slice(0, keep)}…${text.slice(-keep)}`;
    if (context.measureText(cut).width <= room) return cut;
  }
  return "";
}

/**
 * Draws names and groups as if down the left of the map, whose corner is at the origin.
 * @param {CanvasRenderingContext2D} context
 * @param {Axis} axis
 * @param {number} size Of a cell along the axis.
 * @param {number} margin
 * @param {number} across The map's other side.
 * @param {1 | -1} way -1 where the drawing is turned, and the margin lies ahead.
 */
function paintAxis(context, axis, size, margin, across, way) {
  const [names, groups] = [captionsOf(axis), axis.groups];
  const band = groups.some(Boolean) ? GROUP_BAND : 0;
  context.font = MAP_FONT;
  context.textBaseline = "middle";
  context.textAlign = way === 1 ? "right" : "left";
  context.fillStyle = colour("muted");
  const every = size >= LINE_HEIGHT - 2 ? 1 : Math.ceil((1.6 * LINE_HEIGHT) / size);
  for (let at = 0; at < names.length; at += every) {
    context.fillText(fitted(context, names[at], margin - band - 6), -5 * way, (at + 0.5) * size);
  }
  if (!band) return;
  context.font = `600 ${MAP_FONT}`;
  context.textAlign = "center";
  const [ink, edge] = [colour("text"), colour("edge")];
  for (let from = 0, to = 1; from < groups.length; from = to++) {
    while (groups[to] === groups[from]) to++;
    const length = (to - from) * size;
    if (length < 10) continue;
    context.fillStyle = edge;
    context.fillRect(way * (band - 4 - margin), from * size + 2, 1, length - 4);
    if (from > 0) context.fillRect(0, Math.round(from * size), way * across, 1);
    context.save();
    context.translate(way * (8 - margin), ((from + to) * size) / 2);
    context.rotate((-way * Math.PI) / 2);
    context.fillStyle = ink;
    context.fillText(fitted(context, groups[from], length - 2), 0, 0);
    context.restore();
  }
}

/** @param {HTMLCanvasElement} canvas @param {Tile} tile @param {Layout} layout
 * @param {Look[]} looks */
export function paintMap(canvas, tile, layout, looks) {
  const { left, top, width, height } = layout;
  const [fullWidth, fullHeight] = [Math.ceil(left + width + 2), Math.ceil(top + height + 8)];
  canvas.width = fullWidth * devicePixelRatio;
  canvas.height = fullHeight * devicePixelRatio;
  canvas.style.width = `${fullWidth}px`;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  paintCells(context, tile, layout, looks);
  ringRareFailures(context, tile, layout);
  context.translate(left, top);
  paintAxis(context, tile.sources, layout.cellHeight, left, width, 1);
  context.rotate(-Math.PI / 2);
  paintAxis(context, tile.targets, layout.cellWidth, top, height, -1);
}
