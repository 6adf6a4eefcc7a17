// What a cell of a heat map can be, and how each is drawn. src/web/heat_map.hpp has the same marks.
import { colour, darkScheme, el } from "./dom.js";

/**
 * @typedef {object} Look
 * @property {string} title
 * @property {string} fill Colours differ in lightness too, for cells too small for a sign.
 * @property {number[][]} [sign] Strokes from x, y to x, y in a square from -1 to 1.
 * @property {string} [ink]
 */

export const MARK = {
  none: 0,
  measuredOk: 1,
  inferredOk: 2,
  maintenance: 3,
  unknown: 4,
  inferredFail: 5,
  measuredFail: 6,
};

const SLASH = [-1, 1, 1, -1];
const CROSS = [SLASH, [-1, -1, 1, 1]];
const TICK = [
  [-0.8, 0, -0.2, 0.6],
  [-0.2, 0.6, 0.8, -0.6],
];
const PAUSE = [
  [-0.5, -0.8, -0.5, 0.8],
  [0.5, -0.8, 0.5, 0.8],
];

/** By mark. @type {Look[]} */
export const VERDICT_LOOKS = [
  { title: "no such pair", fill: "card" },
  { title: "measured ok", fill: "ok-measured", sign: TICK, ink: "ok" },
  { title: "inferred ok", fill: "ok-inferred" },
  { title: "in maintenance", fill: "maintenance", sign: PAUSE, ink: "text" },
  { title: "unknown", fill: "unknown", sign: [[-0.8, 0, 0.8, 0]], ink: "text" },
  { title: "inferred failing", fill: "fail-inferred", sign: [SLASH], ink: "fail-ink" },
  { title: "measured failing", fill: "fail-measured", sign: CROSS, ink: "card" },
];

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Look} look
 * @param {number[]} corners The x and y of each cell in turn.
 * @param {number} width
 * @param {number} height
 */
export function drawSigns(context, { sign, ink = "text" }, corners, width, height) {
  const size = Math.min(width, height);
  if (!sign || size < 6) return;
  const reach = Math.min(0.25 * size, 6);
  context.beginPath();
  for (let at = 0; at < corners.length; at += 2) {
    const [x, y] = [corners[at] + width / 2, corners[at + 1] + height / 2];
    for (const [x0, y0, x1, y1] of sign) {
      context.moveTo(x + reach * x0, y + reach * y0);
      context.lineTo(x + reach * x1, y + reach * y1);
    }
  }
  context.strokeStyle = colour(ink);
  context.lineWidth = size < 12 ? 1 : 1.5;
  context.lineCap = "round";
  context.stroke();
}

/** @param {Look[]} looks */
export function legend(looks) {
  const items = looks.map((look) => {
    const swatch = el("canvas", { width: 32, height: 32 });
    const context = /** @type {CanvasRenderingContext2D} */ (swatch.getContext("2d"));
    context.scale(2, 2);
    const paint = () => {
      context.fillStyle = colour(look.fill);
      context.fillRect(0, 0, 16, 16);
      drawSigns(context, look, [0, 0], 16, 16);
    };
    paint();
    darkScheme.addEventListener("change", paint);
    return el("li", {}, swatch, look.title);
  });
  return el("ul", { class: "legend" }, items);
}

/** Undoes `pack` of src/web/heat_map.cpp. @param {string} text */
export async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}
