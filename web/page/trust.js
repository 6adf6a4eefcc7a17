import { el, hint } from "../draw/dom.js";
import { commas, counted, duration, percent } from "../draw/format.js";
import { factList } from "./parts.js";
import { placeLink } from "./place.js";

/**
 * @typedef {Record<"ok" | "fail" | "unknown" | "maintenance", number>} Verdicts
 * @typedef {object} MeshStatus
 * @property {string} name
 * @property {number} round_seconds
 * @property {number} pairs
 * @property {number} allowance
 * @property {number} revisit_rounds
 * @property {number} late_rounds
 * @property {{number: number, start: string, probes: number, verdicts: Verdicts,
 *   oldest_pair_rounds: number | null} | null} last_round
 * @property {Record<"probes" | "failures" | "wrong" | "wrong_if_repeated", number>} audit
 * @property {string[]} silent The first few.
 * @property {number} silent_count
 * @property {string[]} discovery_problems
 */

/** @param {Verdicts} verdicts */
export function verdictsInWords({ ok, fail, unknown, maintenance }) {
  const parts = [`${commas(ok)} ok`, `${commas(fail)} failing`];
  if (unknown > 0) parts.push(`${commas(unknown)} unknown`);
  if (maintenance > 0) parts.push(`${commas(maintenance)} in maintenance`);
  return parts.join(", ");
}

/** @param {MeshStatus} mesh */
function auditInWords({ audit, allowance, pairs }) {
  const { probes, failures, wrong, wrong_if_repeated: otherwise } = audit;
  if (probes === 0) return allowance >= pairs ? "Every pair is probed" : "No spot checks yet";
  return [
    el("b", {}, `${percent(1 - wrong / probes)} right`),
    `: ${commas(wrong)} wrong in ${counted(probes, "spot check")}`,
    hint(
      `${commas(failures)} of those probes failed. `,
      `Repeating each pair's last result would have got ${commas(otherwise)} wrong.`,
    ),
  ];
}

/** @param {MeshStatus} mesh */
function silentSources({ silent, silent_count: count }) {
  if (count === 0) return "None";
  const links = silent.flatMap((source, at) => [
    at > 0 && ", ",
    placeLink(source, { source, target: "" }),
  ]);
  return [...links, count > silent.length && ` and ${commas(count - silent.length)} more`];
}

/** @param {MeshStatus} mesh @param {import("./incidents.js").Overview} overview */
export function trustPanel(mesh, { receivers, history }) {
  const last = mesh.last_round;
  const oldest = last?.oldest_pair_rounds ?? null;
  const problems = [
    ...mesh.discovery_problems,
    ...receivers.map(({ receiver, problem }) => problem && `Alerts to ${receiver}: ${problem}`),
    history.problem && `History cannot be written: ${history.problem}`,
    mesh.late_rounds > 0 && `${counted(mesh.late_rounds, "round")} closed late since the start`,
  ];
  const budget = last && [
    `${commas(last.probes)} of ${counted(mesh.allowance, "probe")} in the last round`,
    hint(
      `That is ${percent(last.probes / mesh.pairs)} of the pairs, every ${duration(mesh.round_seconds)}.`,
    ),
  ];
  const isYoung = last !== null && last.number < mesh.revisit_rounds;
  const age = oldest
    ? `${counted(oldest, "round")} ago (${duration(oldest * mesh.round_seconds)})`
    : "in the last round";
  return [
    el("h2", {}, "How far to trust this"),
    factList([
      ["Problems", problems.filter(Boolean).map((text) => el("div", { class: "warn" }, text))],
      ["Pairs", last && verdictsInWords(last.verdicts)],
      ["Inference", auditInWords(mesh)],
      ["Budget used", budget],
      [
        "Oldest pair",
        oldest !== null && [
          `Last probed ${age}`,
          isYoung && hint("Pairs not yet probed do not count."),
        ],
      ],
      ["Silent sources", silentSources(mesh)],
    ]),
  ];
}
