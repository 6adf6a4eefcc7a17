import { button, colour, darkScheme, el, seriesColour } from "./dom.js";
import { commas, moment, short } from "./format.js";

/**
 * @typedef {object} Line
 * @property {string} label
 * @property {(number | null)[]} y
 * @property {string} [colour] Its name in the style sheet.
 * @property {"line" | "dots" | "joined dots" | "dashes" | "bars"} [shape]
 *
 * @typedef {object} ChartOptions
 * @property {string} title For those who cannot see it.
 * @property {number[]} x
 * @property {Line[]} lines
 * @property {string} [xLabel] Without one, x is time.
 * @property {(value: number) => string} [xFormat]
 * @property {(value: number) => string} [yFormat]
 * @property {(low: number, high: number) => [number, number]} [yRange]
 * @property {boolean} [logX]
 * @property {number} [height]
 * @property {number[]} [regimes] Where each starts; every other one is shaded.
 * @property {number} [provisional] Where a hatched last stretch starts.
 * @property {[number, number]} [band] The lines above and below a shaded interval.
 * @property {[number, number]} [zoom] Where to start.
 * @property {boolean} [zooms] Whether it has buttons for that.
 */

const CHART_FONT = "12px system-ui, sans-serif";

/** @param {uPlot} plot @param {number[]} starts */
function shadeRegimes(plot, starts) {
  const { left, top, width, height } = plot.bbox;
  const edges = starts.map((x) => plot.valToPos(x, "x", true));
  const [shade, edgeColour] = [colour("shade"), colour("series-1")];
  const context = plot.ctx;
  context.save();
  context.beginPath();
  context.rect(left, top, width, height);
  context.clip();
  edges.forEach((edge, at) => {
    context.fillStyle = shade;
    if (at % 2 === 1) context.fillRect(edge, top, (edges[at + 1] ?? left + width) - edge, height);
    context.fillStyle = edgeColour;
    if (at > 0) context.fillRect(edge, top, devicePixelRatio, height);
  });
  context.restore();
}

/** @param {uPlot} plot @param {number} from */
function hatchProvisional(plot, from) {
  const { left, top, width, height } = plot.bbox;
  const [edge, right] = [Math.max(left, plot.valToPos(from, "x", true)), left + width];
  if (edge >= right) return;
  const context = plot.ctx;
  context.save();
  context.beginPath();
  context.rect(edge, top, right - edge, height);
  context.clip();
  for (let x = edge - height; x < right; x += 8 * devicePixelRatio) {
    context.moveTo(x, top + height);
    context.lineTo(x + height, top);
  }
  context.strokeStyle = colour("muted");
  context.lineWidth = devicePixelRatio;
  context.globalAlpha = 0.4;
  context.stroke();
  context.restore();
}

/** @param {Line} line @param {number} at @param {(value: number) => string} format */
function seriesOf({ label, shape = "line", ...line }, at, format) {
  const paint = () => colour(line.colour ?? seriesColour(at));
  /** @type {uPlot.Series} */
  const series = {
    label,
    stroke: paint,
    width: line.y.length > 1000 ? 1 : 1.5,
    value: (_, value) => (value === null ? "–" : format(value)),
    points: { show: shape.endsWith("dots") || line.y.length === 1, size: 6, fill: paint },
    spanGaps: shape === "joined dots",
  };
  if (shape === "dots") series.paths = () => null;
  if (shape === "dashes") Object.assign(series, { dash: [4, 4], width: 1 });
  if (shape === "bars") {
    Object.assign(series, { fill: paint, paths: uPlot.paths.bars?.({ size: [0.4, 12] }) });
  }
  return series;
}

/** Times as ISO 8601 writes them, by the step between ticks: its size, label, and second line. */
const TIME_TICKS = [
  [365 * 86400, "{YYYY}", null, null, null, null, null, null, 1],
  [28 * 86400, "{MMM}", "\n{YYYY}", null, null, null, null, null, 1],
  [86400, "{D} {MMM}", "\n{YYYY}", null, null, null, null, null, 1],
  [60, "{HH}:{mm}", "\n{YYYY}-{MM}-{DD}", null, "\n{D} {MMM}", null, null, null, 1],
  [1, "{HH}:{mm}:{ss}", "\n{YYYY}-{MM}-{DD}", null, "\n{D} {MMM}", null, null, null, 1],
  [0.001, ":{ss}.{fff}", "\n{HH}:{mm}", null, null, null, "\n{HH}:{mm}", null, 1],
];

/** @param {ChartOptions} options @param {number} width @returns {uPlot.Options} */
function plotOptions(options, width) {
  const { xLabel, xFormat = commas, yFormat, yRange, band, regimes, provisional } = options;
  const rule = { stroke: () => colour("rule"), width: 1 };
  const axis = { stroke: () => colour("muted"), font: CHART_FONT, grid: rule, ticks: rule };
  /** @param {(value: number) => string} format @returns {uPlot.Axis.Values} */
  const labelled = (format) => (_, ticks) =>
    ticks.map((x, at) =>
      x === null || (at && format(x) === format(ticks[at - 1])) ? "" : format(x),
    );
  const xAxis = xLabel
    ? {
        label: xLabel,
        labelFont: CHART_FONT,
        labelSize: 18,
        size: 30,
        values: labelled(options.xFormat ?? wholeNumber),
      }
    : { values: TIME_TICKS };
  /** @type {uPlot.Axis.Size} */
  const fitLabels = (_, labels) =>
    22 + 7 * Math.max(2, ...(labels ?? []).map((text) => text.length));
  return {
    width,
    height: options.height ?? 260,
    padding: [10, 30, 0, 0],
    tzDate: (time) => uPlot.tzDate(new Date(1000 * time), "Etc/UTC"),
    scales: {
      x: { time: !xLabel, ...(options.logX && { distr: 3, range: (_, low, high) => [low, high] }) },
      y: yRange ? { range: (_, low, high) => yRange(low, high) } : {},
    },
    axes: [
      { ...axis, ...xAxis, space: 70, ...(options.logX && { filter: roundTicks }) },
      { ...axis, size: fitLabels, values: labelled(yFormat ?? ((y) => short(y, 6))) },
    ],
    series: [
      {
        label: xLabel ?? "UTC",
        value: (_, x) => (x === null ? "–" : (xLabel ? xFormat : moment)(x)),
      },
      ...options.lines.map((line, at) => seriesOf(line, at, yFormat ?? ((y) => short(y, 5)))),
    ],
    bands: band && [{ series: [band[0] + 1, band[1] + 1], fill: () => colour("interval") }],
    cursor: { y: false },
    hooks: {
      drawClear: [
        (plot) => regimes && shadeRegimes(plot, regimes),
        (plot) => provisional !== undefined && hatchProvisional(plot, provisional),
      ],
    },
  };
}

/** @param {number} x */
function wholeNumber(x) {
  return Number.isInteger(x) ? commas(x) : "";
}

/** Keeps 1, 2 and 5 of each decade. @type {uPlot.Axis.Filter} */
function roundTicks(_, ticks) {
  return ticks.map((x) => (/^[125]e/.test(Number(x.toPrecision(3)).toExponential()) ? x : null));
}

/** A chart that fits its place, and is only drawn once it comes into view. */
export class Chart {
  /** @type {uPlot | undefined} */
  #plot;
  #options;
  #area = el("div", { class: "plot" });

  /** @param {ChartOptions} options */
  constructor(options) {
    this.#options = options;
    this.#area.style.minHeight = `${(options.height ?? 260) + 28}px`;
    const tools = options.zooms && this.#tools();
    this.element = el("figure", { "aria-label": options.title }, this.#area, tools);
    const watch = new IntersectionObserver(
      (entries) => {
        if (!entries.some((entry) => entry.isIntersecting)) return;
        watch.disconnect();
        this.#draw();
      },
      { rootMargin: "2000px" },
    );
    watch.observe(this.element);
  }

  /** @param {number} min @param {number} max */
  zoom(min, max) {
    const { x } = this.#options;
    const width = Math.min(max - min, x[x.length - 1] - x[0]);
    const from = Math.max(x[0], Math.min(min, x[x.length - 1] - width));
    this.#options.zoom = [from, from + width];
    this.#plot?.setScale("x", { min: from, max: from + width });
  }

  #tools() {
    /** @param {number} scale @param {number} shift In widths of the view. */
    const move = (scale, shift) => () => {
      const { min = 0, max = 0 } = this.#plot?.scales.x ?? {};
      const middle = (min + max) / 2 + shift * (max - min);
      this.zoom(middle - (scale * (max - min)) / 2, middle + (scale * (max - min)) / 2);
    };
    return el(
      "div",
      { class: "tools" },
      button("+", move(0.5, 0), "Zoom in"),
      button("−", move(2, 0), "Zoom out"),
      button("←", move(1, -0.5), "Earlier"),
      button("→", move(1, 0.5), "Later"),
      button("Show all", () => this.zoom(-Infinity, Infinity)),
      el("span", { class: "hint" }, "Drag to zoom"),
    );
  }

  #draw() {
    const { x, lines, zoom } = this.#options;
    const settings = plotOptions(this.#options, this.#area.clientWidth);
    const plot = new uPlot(settings, [x, ...lines.map((line) => line.y)], this.#area);
    this.#plot = plot;
    if (zoom) this.zoom(...zoom);
    const repaint = () => plot.redraw(false);
    darkScheme.addEventListener("change", repaint);
    const watch = new ResizeObserver(() => {
      const width = this.#area.clientWidth;
      if (!this.#area.isConnected) {
        watch.disconnect();
        darkScheme.removeEventListener("change", repaint);
        plot.destroy();
      } else if (width !== plot.width && width > 0) {
        plot.setSize({ width, height: plot.height });
      }
    });
    watch.observe(this.#area);
  }
}

/** @param {ChartOptions} options */
export function chart(options) {
  return new Chart(options).element;
}
