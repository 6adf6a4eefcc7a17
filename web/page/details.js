import { chart } from "../draw/chart.js";
import { button, el, fill, hint, table } from "../draw/dom.js";
import { counted, duration, epoch, percent } from "../draw/format.js";
import { get, post, Refusal, troubleInWords } from "./api.js";
import { clock, factList, refill, tokenForm } from "./parts.js";
import { addressOf, currentPlace, placeLink } from "./place.js";
import { verdictsInWords } from "./trust.js";

/**
 * @typedef {Record<"time" | "source" | "target" | "status", string>
 *   & {reason: string | null, latency: number | null}} Probe
 *
 * @typedef {object} PairFacts
 * @property {"ok" | "fail" | "unknown" | "maintenance"} verdict
 * @property {number | null} probability
 * @property {number | null} age_rounds
 * @property {boolean} measured
 * @property {boolean} source_silent
 * @property {string | null} source_error
 * @property {string | null} target_last_failure
 * @property {{kind: string, subject: string, probability: number}[]} causes
 * @property {Probe[]} probes
 * @property {Probe[]} source_probes
 * @property {Probe[]} target_probes
 *
 * @typedef {{labels: Record<string, string>, silent: boolean, problem: string, probes: Probe[],
 *   verdicts: import("./trust.js").Verdicts}} EndpointFacts
 */

const VERDICT_WORDS = {
  ok: "Ok",
  fail: "Failing",
  unknown: "Unknown",
  maintenance: "In maintenance",
};

/** @param {Probe[]} probes */
function tallyOf(probes) {
  if (probes.length === 0) return "no recent probes";
  const failed = probes.filter(({ status }) => status === "fail").length;
  return `${failed} of the last ${counted(probes.length, "probe")} failed`;
}

/** @param {Probe} probe */
function outcomeOf({ status, reason }) {
  const verdict = { ok: "ok", fail: "failed" }[status] ?? "no result";
  const why =
    status !== "ok" && reason && reason !== verdict && ` (${reason.replaceAll("_", " ")})`;
  return el("span", { class: status }, verdict, why);
}

/** @param {PairFacts} pair @param {string} source @param {string} target */
function pairInWords(pair, source, target) {
  const { verdict, measured, probability, age_rounds: age } = pair;
  const how = measured
    ? "measured in this round"
    : `inferred: a ${percent(probability)} chance of failure`;
  const isJudged = verdict === "ok" || verdict === "fail";
  const causes = verdict === "fail" ? pair.causes.slice(0, 3) : [];
  const blame = causes.map(({ kind, subject, probability: chance }) => {
    const what = { pair: "this pair alone", mesh: "the whole mesh" }[kind] ?? `${kind} ${subject}`;
    return el("div", {}, `${what}: ${percent(chance)}`);
  });
  const sourceState = pair.source_silent
    ? "silent"
    : (pair.source_error ?? tallyOf(pair.source_probes));
  return [
    el("p", {}, el("b", { class: verdict }, VERDICT_WORDS[verdict]), isJudged && `, ${how}`),
    factList([
      ["To blame", blame],
      ["Last probed", !measured && (age === null ? "Never" : `${counted(age, "round")} ago`)],
      ["The source, elsewhere", [placeLink(source, { target: "" }), `: ${sourceState}`]],
      [
        "The target, from others",
        [placeLink(target, { source: "" }), `: ${tallyOf(pair.target_probes)}`],
      ],
      ["The target's last failure", verdict === "fail" && pair.target_last_failure],
    ]),
  ];
}

/** @param {EndpointFacts} endpoint @param {boolean} isSource */
function endpointInWords({ labels, silent, problem, verdicts, probes }, isSource) {
  const tags = Object.entries(labels).map((label) => label.join("="));
  return [
    silent && el("p", {}, el("b", { class: "warn" }, "Silent"), ": it has stopped reporting"),
    factList([
      ["Its pairs", verdictsInWords(verdicts)],
      ["Measured", tallyOf(probes)],
      [isSource ? "Its error" : "Its last failure", problem],
      ["Labels", tags.join(", ")],
    ]),
  ];
}

/** @param {Probe[]} probes The latest first. */
function latencyChart(probes) {
  const timed = probes.filter(({ latency }) => latency !== null).reverse();
  timed.sort((a, b) => epoch(a.time) - epoch(b.time));
  if (timed.length < 2) return [];
  const lines = ["ok", "fail"].map((status) => ({
    label: status === "ok" ? "ok" : "failed",
    colour: status,
    shape: /** @type {const} */ ("dots"),
    y: timed.map((probe) => (probe.status === status ? probe.latency : null)),
  }));
  const last = epoch(timed[timed.length - 1].time);
  const drawing = chart({
    title: "Latency",
    x: timed.map(({ time }) => epoch(time) - last),
    xLabel: "Time",
    xFormat: (offset) => clock(1000 * (last + offset)),
    yFormat: duration,
    yRange: (_, high) => [0, 1.1 * high || 0.001],
    height: 150,
    lines,
  });
  return [el("h3", {}, "Latency"), drawing];
}

/** A pair, a source or a target, as it is now. */
export class Details {
  #tense = hint("This is how it is now, not in the round on the map.");
  #words = el("div");
  #latency = el("div");
  #recent = el("div");
  #outcome = el("div", { role: "status" });
  #probeButton = button("Probe now", () => void this.#probe());
  /** What the button probes. @type {{source: string, target: string} | undefined} */
  #pair;
  #drawnProbes = "";
  #subject;

  /** @param {string} mesh @param {string} source @param {string} target One of the two may be "". */
  constructor(mesh, source, target) {
    this.#subject = { mesh, source, target };
    const title =
      source && target ? `${source} → ${target}` : source ? `Source ${source}` : `Target ${target}`;
    const close = button(
      "×",
      () => (location.hash = addressOf({ source: "", target: "" })),
      "Close",
    );
    this.#probeButton.disabled = this.#tense.hidden = true;
    this.element = el(
      "section",
      { class: "card details", tabindex: -1, "aria-label": "Details" },
      el("h2", {}, title, close),
      this.#tense,
      this.#words,
      el("div", { class: "tools" }, this.#probeButton),
      this.#outcome,
      this.#latency,
      this.#recent,
    );
  }

  async refresh() {
    const { source, target } = this.#subject;
    const isPair = Boolean(source && target);
    const { round, time_ms } = currentPlace();
    this.#tense.hidden = !round && !time_ms;
    try {
      const facts = await get(isPair ? "api/v1/explain" : "page/endpoint", this.#subject);
      refill(
        this.#words,
        ...(isPair ? pairInWords(facts, source, target) : endpointInWords(facts, !target)),
      );
      /** @type {Probe[]} */
      const probes = facts.probes;
      this.#pair = isPair
        ? this.#subject
        : (probes.find(({ status }) => status === "fail") ?? probes[0]);
      this.#probeButton.disabled = !this.#pair;
      this.#showProbes(probes);
    } catch (error) {
      fill(this.#words, el("p", { class: "warn" }, `No details: ${troubleInWords(error)}.`));
    }
  }

  /** @param {Probe[]} probes */
  #showProbes(probes) {
    if (this.#drawnProbes === JSON.stringify(probes)) return;
    this.#drawnProbes = JSON.stringify(probes);
    const { source, target } = this.#subject;
    const partner = source ? "target" : "source";
    const isPair = Boolean(source && target);
    const rows = probes
      .slice(0, 8)
      .map((probe) => [
        el("span", { class: "whole" }, clock(probe.time)),
        ...(isPair ? [] : [placeLink(probe[partner], { [partner]: probe[partner] })]),
        outcomeOf(probe),
        duration(probe.latency),
      ]);
    const titles = ["Time", ...(isPair ? [] : [source ? "To" : "From"]), "Result", ">Latency"];
    fill(this.#latency, latencyChart(probes));
    refill(
      this.#recent,
      el("h3", {}, "Recent probes"),
      rows.length > 0 ? table(titles, rows) : hint("None."),
    );
  }

  async #probe() {
    if (!this.#pair) return;
    const { source, target } = this.#pair;
    fill(this.#outcome, hint(`Probing ${source} → ${target}…`));
    try {
      const result = await post("api/v1/probe", { mesh: this.#subject.mesh, source, target });
      const remarks = [
        result.latency !== null && ` in ${duration(result.latency)}`,
        result.detail && `; ${result.detail}`,
      ];
      fill(this.#outcome, el("p", {}, `${source} → ${target}: `, outcomeOf(result), remarks));
      await this.refresh();
    } catch (error) {
      const needsAdmin = error instanceof Refusal && error.status === 403;
      fill(
        this.#outcome,
        el("p", { class: "warn" }, `Not probed: ${troubleInWords(error)}.`),
        needsAdmin && tokenForm("Admin token", () => void this.#probe()),
      );
    }
  }
}
