// The plots of `regime` incidents.
import { chart } from "../draw/chart.js";
import { el, fill } from "../draw/dom.js";
import { duration, epoch, percent } from "../draw/format.js";
import { clock } from "./parts.js";

/**
 * @typedef {import("./incidents.js").Incident} Incident
 * @typedef {{measure: "latency" | "failure_rate", before: number, after: number, times: number[],
 *   values: number[]}} Regime
 */

/** @param {Incident} incident @param {Regime} regime @param {boolean} namesMesh */
function changePlot({ mesh, members, since }, regime, namesMesh) {
  const { measure, before, after, times, values } = regime;
  const [{ source, target }] = members;
  const what =
    measure === "failure_rate"
      ? "Share of probes that fail"
      : `Latency ${source ? `from ${source}` : `of ${target}`}`;
  const title = namesMesh ? `${what}, in ${mesh}` : what;
  const start = times[0];
  const x = times.map((time) => time - start);
  const onset = epoch(since) - start - 1e-4;
  const drawing = chart({
    title,
    x,
    xLabel: "Time",
    xFormat: (offset) => clock(1000 * (start + offset)),
    yFormat: measure === "latency" ? duration : percent,
    // A lone stall would flatten the step.
    yRange: (_, high) => [0, 1.1 * Math.min(high, 3 * Math.max(before, after))],
    height: 180,
    regimes: [0, onset],
    lines: [
      { label: "measured", y: values },
      {
        label: "level",
        shape: "dashes",
        colour: "muted",
        y: x.map((offset) => (offset < onset ? before : after)),
      },
    ],
  });
  return el("div", {}, el("h3", {}, title), drawing);
}

/** A plot for each open change, after the one that was chosen, which may be over. */
export class Changes {
  #plots = el("div", { class: "changes" });
  #drawn = "";
  element = el(
    "section",
    { class: "card", "aria-label": "Changes", hidden: true },
    el("h2", {}, "Changes"),
    this.#plots,
  );

  /** @param {import("./incidents.js").Overview} overview @param {string} chosen An incident's id. */
  show({ incidents, resolved, meshes }, chosen) {
    const shown = [
      ...[...incidents, ...resolved].filter(({ id }) => id === chosen),
      ...incidents.filter(({ id }) => id !== chosen),
    ].filter(({ regime }) => regime);
    const key = JSON.stringify(shown.map(({ id, regime }) => [id, regime?.times.length]));
    if (key === this.#drawn) return;
    this.#drawn = key;
    this.element.hidden = shown.length === 0;
    fill(
      this.#plots,
      shown.map((one) => one.regime && changePlot(one, one.regime, meshes.length > 1)),
    );
  }
}
