import { el, embeddedData, hint } from "../draw/dom.js";
import { completeReport } from "./complete.js";
import { experimentReport } from "./experiment.js";
import { forecastReport } from "./forecast.js";
import { regimesReport } from "./regimes.js";
import { replayReport } from "./replay.js";

/** @type {Record<string, [string, (result: any, extra: any) => import("../draw/dom.js").Child[]]>} */
const REPORTS = {
  replay: ["Replay", replayReport],
  complete: ["Completion", completeReport],
  experiment: ["Evaluation", experimentReport],
  segment: ["Regimes", regimesReport],
  workload: ["Workload", regimesReport],
  forecast: ["Forecast", forecastReport],
};

function showReport() {
  const { kind, inputs, result, extra } = embeddedData();
  const [noun, draw] = REPORTS[kind];
  const others = inputs.length > 1 ? ` and ${inputs.length - 1} more` : "";
  const title = `${noun} of ${inputs[0]}${others}`;
  /** @type {string[]} */
  const notes = result.notes ?? [];
  const parts = draw(result, extra);
  parts.splice(1, 0, ...notes.map((note) => hint(`Note: ${note}.`)));
  document.title = `${title} · Sonde`;
  document.body.className = "report";
  document.body.append(
    el("header", {}, el("span", { class: "brand" }, "Sonde"), el("h1", {}, title)),
    el("main", { class: "stack" }, parts),
  );
}

showReport();
