import { Chart, chart } from "../draw/chart.js";
import { card, el, figures, fill, hint, menu, svg, table } from "../draw/dom.js";
import { commas, counted, fixed, moment, percent, short } from "../draw/format.js";

/**
 * @typedef {object} Plot A series, cut down to the extremes of each `stretch` points.
 * @property {number} length
 * @property {number} stretch
 * @property {boolean} has_times
 * @property {number[]} x
 * @property {(number | null)[]} y
 * @property {{x: number, residuals: number, correlations: number[]}[]} segments
 *
 * @typedef {Record<"start" | "end" | "order" | "mean" | "deviation" | "outliers", number>
 *   & Record<"smallest_root" | "ljung_box" | "dufour_roy" | "phillips_perron", number | null>} Segment
 * @typedef {{name: string, status: string, notes: string[], segments: Segment[],
 *   changes: {summary: string}[], jobs?: number, provisional_time?: string}} Regimes
 * @typedef {{label: string, size: number}} Unit
 */

/** @param {Plot} plot @param {number} x */
function placeInWords(plot, x) {
  return plot.has_times ? moment(x).replace(/:00$/, "") : commas(x);
}

/** @param {Plot} plot */
export function thinningNote({ stretch, length }) {
  const words = `Of ${commas(length)} points, the lowest and highest of every ${commas(stretch)} are drawn.`;
  return stretch > 1 && hint(words);
}

/** Where a site's last stretch starts, which a later log may add to. @param {Regimes} regimes */
function provisionalFrom({ provisional_time: time }) {
  return time === undefined ? undefined : Date.parse(time) / 1000;
}

/**
 * A series in small, with its changes.
 * @param {Plot} plot @param {number} from @param {number} to @param {number} [provisional]
 */
function sparkline({ x, y, segments }, from, to, provisional = to) {
  const [width, height] = [400, 30];
  /** @param {number} place */
  const columnOf = (place) => Math.round((width * (place - from)) / (to - from || 1));
  /** @type {Map<number, number[]>} */
  const ranges = new Map();
  y.forEach((value, at) => {
    if (value === null) return;
    const [low, high] = ranges.get(columnOf(x[at])) ?? [value, value];
    ranges.set(columnOf(x[at]), [Math.min(low, value), Math.max(high, value)]);
  });
  const all = [...ranges.values()].flat();
  const [low, high] = [Math.min(...all), Math.max(...all)];
  const points = [...ranges].flatMap(([column, range]) =>
    range.map(
      (value) => `${column},${height - 2 - ((height - 4) * (value - low)) / (high - low || 1)}`,
    ),
  );
  const changes = segments.slice(1).map((segment) => `M${columnOf(segment.x)},0v${height}`);
  const thin = { fill: "none", "vector-effect": "non-scaling-stroke" };
  return svg(
    "svg",
    { class: "spark", viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none" },
    svg("path", {
      d: `M${columnOf(provisional)},0H${width}v${height}H${columnOf(provisional)}`,
      fill: "var(--muted)",
      opacity: 0.2,
    }),
    svg("path", { ...thin, d: changes.join(""), stroke: "var(--series-1)", opacity: 0.7 }),
    svg("polyline", { ...thin, points: points.join(" "), stroke: "var(--series-0)" }),
  );
}

/** @param {Regimes[]} series @param {Plot[]} plots @param {boolean} areSites */
function overviewCard(series, plots, areSites) {
  // One axis for all, so that changes at one time line up.
  const from = plots.reduce((least, { x }) => Math.min(least, x[0] ?? least), Infinity);
  const to = plots.reduce((most, { x }) => Math.max(most, x.at(-1) ?? most), -Infinity);
  const span = from <= to ? `${placeInWords(plots[0], from)} to ${placeInWords(plots[0], to)}` : "";
  const rows = series.map(({ name, changes, jobs = 0 }, at) => [
    el("a", { href: `#series-${at + 1}` }, name),
    sparkline(plots[at], from, to, provisionalFrom(series[at])),
    commas(areSites ? jobs : plots[at].length),
    commas(changes.length),
    changes.length > 0 ? placeInWords(plots[at], plots[at].segments[changes.length].x) : "–",
  ]);
  const [noun, size] = areSites ? ["Site", ">Jobs"] : ["Series", ">Points"];
  return card(
    "Overview",
    table([noun, span, size, ">Changes", ">Last change"], rows, 20),
    areSites && hint("The grey stretch at the end is provisional."),
  );
}

/** @param {number | null} p @param {(p: number) => boolean} isDoubtful */
function pValue(p, isDoubtful) {
  if (p === null) return "–";
  const text = p < 0.001 ? "<0.001" : fixed(p);
  return isDoubtful(p) ? el("b", { class: "warn" }, text) : text;
}

/** @param {Regimes} regimes @param {Plot} plot @param {Unit} unit @param {(at: number) => void} focus */
function segmentTable({ segments, changes }, plot, unit, focus) {
  const rows = segments.map((segment, at) => {
    /** @param {Event} event */
    const click = (event) => {
      event.preventDefault();
      focus(at);
    };
    return [
      at + 1,
      el("a", { href: "#", click, class: "whole" }, placeInWords(plot, plot.segments[at].x)),
      changes[at - 1]?.summary ?? "–",
      commas(segment.end - segment.start),
      short(segment.mean / unit.size, 4),
      segment.order,
      fixed(segment.smallest_root),
      commas(segment.outliers),
      pValue(segment.ljung_box, (p) => p < 0.05),
      pValue(segment.dufour_roy, (p) => p < 0.05),
      pValue(segment.phillips_perron, (p) => p >= 0.05),
    ];
  });
  const numbers = ["Points", "Mean", "Order", "Smallest root", "Outliers"];
  numbers.push("Ljung–Box", "Dufour–Roy", "Phillips–Perron");
  return table(["", "From", "What changed", ...numbers.map((title) => `>${title}`)], rows, 12);
}

/** @param {Plot["segments"][number]} segment */
function correlogram({ residuals, correlations }) {
  if (correlations.length === 0) return hint("This regime is too short or too even to tell.");
  const bound = 1.96 / Math.sqrt(residuals);
  const y = [null, ...correlations, null]; // room for the outer bars
  const reach = 1.2 * Math.max(bound, ...correlations.map(Math.abs));
  return chart({
    title: "Residual autocorrelation",
    x: y.map((_, lag) => lag),
    xLabel: "Lag",
    height: 170,
    yRange: () => [-reach, reach],
    lines: [
      { label: "correlation", y, shape: "bars" },
      { label: "95% of noise lies below", y: y.map(() => bound), shape: "dashes", colour: "muted" },
      { label: "and above", y: y.map(() => -bound), shape: "dashes", colour: "muted" },
    ],
  });
}

/** @param {Regimes} regimes @param {Plot} plot @param {Unit} unit */
function seriesBody(regimes, plot, unit) {
  const notes = regimes.notes.map((note) => hint(`Note: ${note}.`));
  if (regimes.segments.length === 0) return [hint("It has no values."), ...notes];
  const starts = plot.segments.map(({ x }) => x);
  const provisional = provisionalFrom(regimes);
  const provisionalNote =
    provisional !== undefined &&
    hint(
      `Provisional from ${placeInWords(plot, provisional)} (hatched): a later log may add jobs that had not ended.`,
    );
  const course = new Chart({
    title: regimes.name,
    x: plot.x,
    xLabel: plot.has_times ? undefined : "Point",
    lines: [{ label: unit.label, y: plot.y.map((value) => value && value / unit.size) }],
    regimes: starts,
    provisional,
    zooms: true,
  });
  const residuals = el("div", {}, correlogram(plot.segments[0]));
  const chooser = menu(
    "Residual autocorrelation of regime",
    starts.map((_, at) => [String(at), String(at + 1)]),
    (at) => fill(residuals, correlogram(plot.segments[Number(at)])),
  );
  /** @param {number} at */
  const focus = (at) => {
    const [from, to] = [starts[at], starts[at + 1] ?? plot.x[plot.x.length - 1]];
    course.zoom(from - (to - from) / 2, to + (to - from) / 2);
    course.element.scrollIntoView({ block: "nearest" });
    /** @type {HTMLSelectElement} */ (chooser.control).selectedIndex = at;
    fill(residuals, correlogram(plot.segments[at]));
  };
  if (regimes.status !== "segmented") {
    return [course.element, provisionalNote, hint("It is too short to segment.")];
  }
  return [
    course.element,
    provisionalNote,
    thinningNote(plot),
    ...notes,
    segmentTable(regimes, plot, unit, focus),
    hint("The last three are p-values. A bold one suggests correlated residuals, or a unit root."),
    el("div", { class: "tools" }, chooser),
    residuals,
  ];
}

/**
 * @param {{series: Regimes[], transform: string, criterion: string, measure?: string, jobs?: number,
 *   dropped?: {reason: string, jobs: number}[]}} result
 * @param {Plot[]} plots
 */
export function regimesReport(
  { series, transform, criterion, measure, jobs, dropped = [] },
  plots,
) {
  const label = measure ? `jobs ${measure}` : "value";
  const unit =
    measure === "workload" ? { label: "days of unfinished work", size: 86400 } : { label, size: 1 };
  const changes = series.reduce((sum, one) => sum + one.changes.length, 0);
  /** @type {[string, string][]} */
  const facts = [
    [commas(series.length), measure ? `site${series.length === 1 ? "" : "s"}` : "series"],
    [commas(changes), changes === 1 ? "change" : "changes"],
    [criterion, "criterion"],
  ];
  if (jobs) facts.unshift([commas(jobs), "jobs"]);
  if (transform !== "none") facts.push([transform.replace("-", " "), "transform"]);
  const cards = series.map((regimes, at) => {
    const title = `${regimes.name}: ${counted(regimes.segments.length, "regime")}`;
    const section = card(
      title,
      measure && hint(`In ${unit.label}`),
      seriesBody(regimes, plots[at], unit),
    );
    section.id = `series-${at + 1}`;
    return section;
  });
  return [
    figures(facts),
    ...dropped.map((rule) =>
      hint(
        `Dropped ${counted(rule.jobs, "job")} (${percent(rule.jobs / Number(jobs))}): ${rule.reason}.`,
      ),
    ),
    series.length > 1 && overviewCard(series, plots, Boolean(measure)),
    ...cards,
  ];
}
