import { hint, seriesColour, svg } from "../draw/dom.js";
import { fixed } from "../draw/format.js";

/** @typedef {{label: string, quartiles: number[], count: number, colour: number}} Box */

/** The least, the three quartiles and the greatest; none if there are no values.
 * @param {(number | null)[]} values */
export function fiveNumbers(values) {
  const sorted = values.filter((value) => value !== null).sort((a, b) => a - b);
  if (sorted.length === 0) return [];
  return [0, 1, 2, 3, 4].map((quarter) => {
    const place = (quarter * (sorted.length - 1)) / 4;
    const below = sorted[Math.floor(place)];
    return below + (sorted[Math.ceil(place)] - below) * (place % 1);
  });
}

/** @param {Box} box @param {(value: number) => number} xOf @param {number} y */
function notchedBox({ label, quartiles, count, colour }, xOf, y) {
  const [least, lower, median, upper, most] = quartiles.map(xOf);
  const notch = (1.57 * (upper - lower)) / Math.sqrt(count); // about 95% for the median
  const [from, to] = [Math.max(lower, median - notch), Math.min(upper, median + notch)];
  /** @param {number} way */
  const side = (way) =>
    [lower, from, median, to, upper].map((x, at) => `${x},${y + way * (at === 2 ? 4 : 9)}`);
  const paint = `var(--${seriesColour(colour)})`;
  return svg(
    "g",
    { stroke: paint, fill: paint, "fill-opacity": 0.25, "stroke-width": 1.5 },
    svg("title", {}, `${label}: ${quartiles.map((value) => fixed(value)).join(", ")}`),
    svg("path", { d: `M${least},${y}H${lower}M${upper},${y}H${most}M${median},${y - 4}v8` }),
    svg("polygon", { points: [...side(1), ...side(-1).reverse()].join(" ") }),
  );
}

/** Notched box plots of a score, one under another. @param {Box[]} all @param {string} title */
export function boxPlots(all, title) {
  const boxes = all.filter(({ quartiles }) => Number.isFinite(quartiles[0]));
  if (boxes.length === 0) return hint("This score is never defined here.");
  const [width, pitch] = [560, 34];
  const left = 16 + 7 * Math.max(0, ...boxes.map(({ label }) => label.length));
  const least = Math.min(1, ...boxes.map(({ quartiles }) => quartiles[0]));
  const most = Math.max(least, ...boxes.map(({ quartiles }) => quartiles[4]));
  const step = [0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2].find((size) => most - least < 6 * size);
  const unit = step ?? 0.5;
  const low = Math.ceil(least / unit) - 1;
  const steps = Math.max(1, Math.ceil(most / unit) - low);
  /** @param {number} value */
  const xOf = (value) => left + ((value / unit - low) / steps) * (width - left - 20);
  const height = boxes.length * pitch;
  const ticks = Array.from({ length: steps + 1 }, (_, at) => (low + at) * unit).flatMap((value) => [
    svg("path", { d: `M${xOf(value)},0V${height}`, stroke: "var(--rule)" }),
    svg("text", { x: xOf(value), y: height + 16, "text-anchor": "middle" }, +value.toFixed(3)),
  ]);
  const rows = boxes.flatMap((box, at) => [
    svg("text", { x: left - 10, y: (at + 0.5) * pitch + 4, "text-anchor": "end" }, box.label),
    notchedBox(box, xOf, (at + 0.5) * pitch),
  ]);
  const viewBox = `0 0 ${width} ${height + 24}`;
  return svg(
    "svg",
    { class: "boxes", width, viewBox, role: "img", "aria-label": title },
    ticks,
    rows,
  );
}
