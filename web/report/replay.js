import { chart } from "../draw/chart.js";
import { card, el, figures, fill, hint, menu, seriesColour, table } from "../draw/dom.js";
import { commas, counted, duration, epoch, fixed, moment, percent } from "../draw/format.js";
import { MapPanel } from "../draw/map-panel.js";
import { MARK, unpack, VERDICT_LOOKS } from "../draw/marks.js";
import { boxPlots, fiveNumbers } from "./boxes.js";
import { cutTile } from "./local-map.js";
import { byScore, scoreRange, SCORES } from "./scores.js";

/**
 * @typedef {import("./scores.js").Score} Score
 * @typedef {Score | "probes" | "tp" | "fp" | "fn" | "tn" | "wrong" | "seconds"} Measure
 * @typedef {{count: number, failures: number, expected_failures: number}} Bin
 * @typedef {Record<Measure, number>
 *   & {method: string, budget: string, calibration?: {error: number, bins: Bin[]}}} Run
 * @typedef {{course: Record<Score, (number | null)[]>,
 *   frames: import("./local-map.js").Frame[]}} Film
 * @typedef {Film & {label: string, runs: Run[]}} Group The runs that differ only by seed.
 * @typedef {{failure_rate: number, durations: {ok: number[], fail: number[]},
 *   rounds: {time: string, failure_rate: number}[]}} TraceFacts
 */

/** @param {number[]} values */
function sumOf(values) {
  return values.reduce((sum, value) => sum + value, 0);
}

/** @param {Group} group @param {Measure} key */
function meanOf({ runs }, key) {
  return runs.some((run) => run[key] === null)
    ? NaN
    : sumOf(runs.map((run) => run[key])) / runs.length;
}

/** @param {Group[]} groups */
function methodsCard(groups) {
  const rows = groups.map((group) => {
    const { method, budget } = group.runs[0];
    const rivals = groups.filter(({ runs }) => runs[0].budget === budget);
    const isBest = rivals.every((rival) => meanOf(group, "wrong") <= meanOf(rival, "wrong"));
    return [
      method,
      budget,
      commas(meanOf(group, "probes")),
      el(isBest && rivals.length > 1 ? "b" : "span", {}, commas(meanOf(group, "wrong"))),
      commas(meanOf(group, "fn")),
      commas(meanOf(group, "fp")),
      ...SCORES.map(([score]) => fixed(meanOf(group, score))),
      duration(meanOf(group, "seconds")),
    ];
  });
  const numbers = ["Budget", "Probes", "Wrong", "Missed", "False alarms"]
    .concat(
      SCORES.map(([, title]) => title),
      "Time",
    )
    .map((title) => `>${title}`);
  const repeats = groups[0].runs.length;
  const note = `Verdicts pooled over the scored rounds${repeats > 1 ? `; means of ${repeats} seeds` : ""}.`;
  return card("Methods", table(["Method", ...numbers], rows), hint(note));
}

/** @param {Group[]} groups @param {Score} score @param {string} title */
function spreadCard(groups, score, title) {
  const overSeeds = groups[0].runs.length > 1;
  const boxes = groups.map(({ label, runs, course }, colour) => {
    const values = overSeeds ? runs.map((run) => run[score]) : course[score];
    const count = values.filter((value) => value !== null).length;
    return { label, colour, quartiles: fiveNumbers(values), count };
  });
  const heading = `${title} across ${overSeeds ? counted(groups[0].runs.length, "seed") : "rounds"}`;
  const note = "Whiskers reach the extremes. Medians whose notches do not overlap clearly differ.";
  return card(heading, boxPlots(boxes, heading), hint(note));
}

/** @param {Group[]} groups @param {Score} score @param {string} name */
function budgetCard(groups, score, name) {
  const title = `${name} against budget`;
  const methods = [...new Set(groups.map(({ runs }) => runs[0].method))];
  if (methods.length === groups.length) {
    return card(title, hint("Give several budgets to see this, as in --budget 2%,5%,10%."));
  }
  const { tp, fp, fn, tn } = groups[0].runs[0];
  /** @param {Group} group */
  const shareOf = (group) => meanOf(group, "probes") / (tp + fp + fn + tn);
  const x = [...new Set(groups.map(shareOf))].sort((a, b) => a - b);
  const lines = methods.map((label) => {
    const own = groups.filter(({ runs }) => runs[0].method === label);
    const scores = new Map(own.map((group) => [shareOf(group), meanOf(group, score)]));
    const y = x.map((share) => scores.get(share) ?? NaN).map((one) => (isNaN(one) ? null : one));
    const colour = seriesColour(groups.indexOf(own[0]));
    return { label, y, colour, shape: /** @type {const} */ ("joined dots") };
  });
  const axes = { xLabel: "Pairs probed", xFormat: percent, yRange: scoreRange };
  return card(title, chart({ title, x, lines, ...axes }));
}

/** @param {Group[]} groups */
function calibrationCard(groups) {
  const curves = groups.flatMap(({ label, runs }, at) => {
    const all = runs.flatMap(({ calibration }) => (calibration ? [calibration.bins] : []));
    if (all.length === 0) return [];
    const points = all[0].flatMap((_, bin) => {
      /** @param {keyof Bin} key */
      const total = (key) => sumOf(all.map((bins) => bins[bin][key]));
      /** @type {[number, number]} */
      const point = [
        total("expected_failures") / total("count"),
        total("failures") / total("count"),
      ];
      return total("count") > 0 ? [point] : [];
    });
    return [{ label, colour: seriesColour(at), points: new Map(points) }];
  });
  const title = "Calibration";
  if (curves.length === 0) return card(title, hint("None of these methods gives probabilities."));
  const x = [...new Set([0, 1, ...curves.flatMap(({ points }) => [...points.keys()])])];
  x.sort((a, b) => a - b);
  /** @type {import("../draw/chart.js").Line[]} */
  const lines = curves.map(({ points, ...line }) => {
    return { ...line, shape: "joined dots", y: x.map((given) => points.get(given) ?? null) };
  });
  lines.push({ label: "perfect", y: x, shape: "dashes", colour: "muted" });
  const axes = { xLabel: "Probability given", xFormat: percent, yFormat: percent };
  return card(
    title,
    chart({ title, x, lines, ...axes, yRange: () => [0, 1] }),
    hint("The share of unprobed pairs that failed, by the probability that they were given."),
  );
}

/** @param {TraceFacts} trace */
function traceCards({ rounds, durations }) {
  const rate = chart({
    title: "Failure rate",
    x: rounds.map(({ time }) => epoch(time)),
    lines: [{ label: "failed", y: rounds.map((round) => round.failure_rate), colour: "fail" }],
    yFormat: percent,
    yRange: (_, high) => [0, 1.1 * high || 1],
  });
  const length = Math.max(2, durations.ok.length, durations.fail.length);
  const x = Array.from({ length }, (_, at) => at + 1);
  /** @param {number[]} counts */
  const upTo = (counts) => {
    const total = sumOf(counts);
    let sum = 0;
    return x.map((_, at) => (total ? (sum += counts[at] ?? 0) / total : null));
  };
  const lasting = chart({
    title: "Durations",
    x,
    logX: true,
    xLabel: "Rounds",
    lines: [
      { label: "failed", y: upTo(durations.fail), colour: "fail" },
      { label: "ok", y: upTo(durations.ok), colour: "ok", shape: "dashes" },
    ],
    yFormat: percent,
    yRange: () => [0, 1],
  });
  const note = "The share of results whose status goes on for at most this many rounds.";
  return [card("Failure rate of the trace", rate), card("Durations", lasting, hint(note))];
}

/** The truth, drawn so that what the method got wrong stands out. By mark. */
const TRUTH_LOOKS = [
  VERDICT_LOOKS[MARK.none],
  { title: "ok", fill: "ok-inferred" },
  VERDICT_LOOKS[MARK.none],
  { ...VERDICT_LOOKS[MARK.maintenance], title: "ok, but a false alarm" },
  VERDICT_LOOKS[MARK.none],
  { ...VERDICT_LOOKS[MARK.inferredFail], title: "failed" },
  { ...VERDICT_LOOKS[MARK.measuredFail], title: "failed, and missed" },
];

/** @param {number} cell An estimate's mark, plus 8 if the pair truly failed. */
function truthMark(cell) {
  if (cell === MARK.none) return cell;
  const saidFailed = (cell & 7) >= MARK.inferredFail;
  if (cell >= 8) return saidFailed ? 5 : 6;
  return saidFailed ? 3 : 1;
}

/** @param {Group[]} groups @param {import("./local-map.js").MeshLayout} layout @param {number} rounds */
function truthCard(groups, layout, rounds) {
  const title = "Truth beside estimate";
  const { frames } = groups[0];
  if (frames.length === 0) return card(title, hint("The mesh is too large to keep in a report."));
  let group = groups[0];
  const caption = el("span", { class: "hint" });
  const last = frames.length - 1;
  const refresh = () => void panel.refresh();
  const slider = el("input", { type: "range", max: last, value: last, input: refresh });
  slider.ariaLabel = "Round";
  const panel = new MapPanel({
    maps: [
      { title: "Truth", looks: TRUTH_LOOKS, keys: [1, 5, 6, 3] },
      { title: "Estimate", looks: VERDICT_LOOKS, keys: [1, 2, 6, 5] },
    ],
    async load(query) {
      const { time, order } = frames[slider.valueAsNumber];
      const cells = await unpack(group.frames[slider.valueAsNumber].cells);
      const truth = cells.map(truthMark);
      /** @param {number} mark */
      const count = (mark) => truth.reduce((sum, one) => sum + Number(one === mark), 0);
      fill(
        caption,
        `${moment(time)} UTC: ${commas(count(6))} missed, ${counted(count(3), "false alarm")}`,
      );
      return [truth, cells.map((cell) => cell & 7)].map((marks) =>
        cutTile(layout, order, marks, query),
      );
    },
  });
  const methods = menu(
    "Method",
    groups.map(({ label }, at) => [String(at), label]),
    (at) => {
      group = groups[Number(at)];
      refresh();
    },
  );
  queueMicrotask(refresh);
  const note = `To keep this file small it has ${commas(frames.length)} of the ${commas(rounds)} rounds.`;
  const tools = el("div", { class: "tools" }, methods, el("label", {}, "Round"), slider);
  return card(title, tools, caption, panel.element, frames.length < rounds && hint(note));
}

/**
 * @param {{sources: number, targets: number, scored_rounds: number, results: Run[]}} result
 * @param {{layout: import("./local-map.js").MeshLayout, groups: Film[], trace: TraceFacts}} extra
 */
export function replayReport(result, { layout, groups: films, trace }) {
  const repeats = result.results.length / films.length;
  const hasBudgets = result.results.some(({ budget }) => budget !== result.results[0].budget);
  const groups = films.map((film, at) => {
    const runs = result.results.slice(at * repeats, (at + 1) * repeats);
    return { ...film, runs, label: runs[0].method + (hasBudgets ? ` at ${runs[0].budget}` : "") };
  });
  const x = trace.rounds.slice(-result.scored_rounds).map(({ time }) => epoch(time));
  const scores = byScore((score, name) => {
    const title = `${name} over time`;
    const lines = groups.map(({ label, course }) => ({ label, y: course[score] }));
    return [
      card(title, chart({ title, x, lines, yRange: scoreRange, zooms: true })),
      el(
        "div",
        { class: "beside" },
        spreadCard(groups, score, name),
        budgetCard(groups, score, name),
      ),
    ];
  });
  const [rate, durations] = traceCards(trace);
  return [
    figures([
      [`${commas(result.sources)} × ${commas(result.targets)}`, "sources × targets"],
      [commas(result.scored_rounds), "rounds scored"],
      [percent(trace.failure_rate), "of results are failures"],
    ]),
    methodsCard(groups),
    scores,
    truthCard(groups, layout, result.scored_rounds),
    rate,
    el("div", { class: "beside" }, calibrationCard(groups), durations),
  ];
}
