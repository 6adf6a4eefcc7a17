// What the reports on methods share.
import { el, fill, menu } from "../draw/dom.js";

/** @typedef {"mcc" | "sensitivity" | "specificity" | "precision" | "f_score"} Score */

/** @type {[Score, string][]} */
export const SCORES = [
  ["mcc", "MCC"],
  ["sensitivity", "Sensitivity"],
  ["specificity", "Specificity"],
  ["precision", "Precision"],
  ["f_score", "F-score"],
];

/** @param {number} low @returns {[number, number]} */
export function scoreRange(low) {
  return [low - 0.05 * (1.02 - low), 1 + 0.02 * (1.02 - low)];
}

/** A menu of the scores, above what `draw` makes of the chosen one.
 * @param {(score: Score, title: string) => Node[]} draw */
export function byScore(draw) {
  const place = el("div", { class: "stack" }, draw(...SCORES[0]));
  const chooser = menu("Score", SCORES, (key) => {
    fill(place, draw(...(SCORES.find(([score]) => score === key) ?? SCORES[0])));
  });
  return el("div", {}, el("div", { class: "tools" }, chooser), place);
}
