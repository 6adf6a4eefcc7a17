import { chart } from "../draw/chart.js";
import { card, el, figures, hint, table } from "../draw/dom.js";
import { commas, duration, fixed } from "../draw/format.js";
import { boxPlots } from "./boxes.js";
import { byScore, scoreRange, SCORES } from "./scores.js";

/**
 * @typedef {{mean: number, sd: number, quartiles: number[], by_round: (number | null)[]}} Spread
 * @typedef {Record<import("./scores.js").Score, Spread> & {method: string, budget: string,
 *   smooth: boolean, curated: boolean, wrong: number, seconds_per_round?: number}} Row
 */

/** Names rows by whatever tells them apart. @param {Row[]} rows */
function rowNames(rows) {
  const varies = (/** @type {keyof Row} */ key) => rows.some((row) => row[key] !== rows[0][key]);
  return rows.map((row) => {
    const budget = varies("budget") ? ` at ${row.budget}` : "";
    const curated = varies("curated") && row.curated ? ", curated" : "";
    return `${row.method}${row.smooth ? "*" : ""}${budget}${curated}`;
  });
}

/** @param {Row[]} rows @param {number} repeats @param {import("./scores.js").Score} score
 * @param {string} name */
function scoredTable(rows, repeats, score, name) {
  const names = rowNames(rows);
  const cells = rows.map((row, at) => [
    names[at],
    commas(row.wrong),
    ...SCORES.map(([key]) => `${fixed(row[key].mean)} ± ${fixed(row[key].sd)}`),
  ]);
  const boxes = rows.map((row, at) => {
    const { quartiles, by_round: course } = row[score];
    const count = repeats * course.filter((value) => value !== null).length;
    return { label: names[at], colour: at, quartiles, count };
  });
  const course = chart({
    title: `${name} by round`,
    x: rows[0][score].by_round.map((_, at) => at + 1),
    xLabel: "Round",
    lines: rows.map((row, at) => ({ label: names[at], y: row[score].by_round })),
    yRange: scoreRange,
  });
  return [
    table(["Method", ">Wrong", ...SCORES.map(([, title]) => `>${title}`)], cells),
    el(
      "div",
      { class: "beside" },
      el("div", {}, el("h3", {}, `${name} across rounds and repeats`), boxPlots(boxes, name)),
      el("div", {}, el("h3", {}, `${name} by round`), course),
    ),
  ];
}

/** @param {Row[]} rows */
function timesTable(rows) {
  const cells = rowNames(rows).map((name, at) => [name, duration(rows[at].seconds_per_round)]);
  return table(["Method", ">Time for a round"], cells);
}

/** @param {{warmup: number, repeats: number,
 *   tables: {number: number, title: string, rows: Row[]}[]}} result */
export function experimentReport({ warmup, repeats, tables }) {
  return [
    figures([
      [commas(warmup), "rounds shown whole"],
      [commas(repeats), repeats === 1 ? "repeat" : "repeats"],
    ]),
    hint("Tables are numbered as in Feng and Germain. A star marks smoothing."),
    byScore((score, name) =>
      tables
        .filter(({ rows }) => rows.length > 0)
        .map(({ number, title, rows }) =>
          card(
            `Table ${number}. ${title}`,
            score in rows[0] ? scoredTable(rows, repeats, score, name) : timesTable(rows),
          ),
        ),
    ),
  ];
}
