import { chart } from "../draw/chart.js";
import { card, hint, table } from "../draw/dom.js";
import { counted, epoch, fixed, percent, short } from "../draw/format.js";
import { thinningNote } from "./regimes.js";

/**
 * @typedef {Record<"median" | "lower" | "upper", (number | null)[]>
 *   & {name: string, times?: string[], notes: string[]}} Forecast
 * @typedef {{name: string, origins: number,
 *   scores: {method: string, loss: number, coverage: number}[]}} Backtest
 */

/** @param {Forecast} forecast @param {import("./regimes.js").Plot} past */
function forecastCard({ name, median, lower, upper, times, notes }, past) {
  if (median[0] === null) return card(name, hint("It has no values."));
  const start = past.has_times ? past.x[past.x.length - 1] + 1 : past.length;
  const ahead = times?.map(epoch) ?? median.map((_, at) => start + at);
  const x = [...past.x, ...ahead];
  const blank = past.x.map(() => null);
  const end = x[x.length - 1];
  const drawing = chart({
    title: name,
    x,
    xLabel: past.has_times ? undefined : "Point",
    lines: [
      { label: "past", y: [...past.y, ...ahead.map(() => null)] },
      { label: "median", y: [...blank, ...median], shape: ahead.length > 1 ? "line" : "dots" },
      { label: "5%", y: [...blank, ...lower], shape: "dashes", colour: "series-1" },
      { label: "95%", y: [...blank, ...upper], shape: "dashes", colour: "series-1" },
    ],
    band: [3, 2],
    zoom: [x[Math.max(0, x.length - Math.max(100, 6 * ahead.length))], end],
    zooms: true,
    height: 320,
  });
  return card(name, drawing, thinningNote(past), ...notes.map((note) => hint(`Note: ${note}.`)));
}

/** @param {Backtest} backtest */
function backtestCard({ name, origins, scores }) {
  if (origins === 0) return card(name, hint("It is too short to test at this horizon."));
  const best = Math.min(...scores.slice(1).map(({ loss }) => loss));
  const rows = scores.map(({ method, loss, coverage }) => [
    method,
    short(loss),
    best > 0 ? `${loss < best ? "" : "+"}${fixed(100 * (loss / best - 1), 1)}%` : "–",
    percent(coverage),
  ]);
  return card(
    name,
    table(
      ["Method", ">Pinball loss", ">Against the best baseline", ">Within the 90% interval"],
      rows,
    ),
    hint(`${counted(origins, "forecast")} from its own past. A lower loss is better.`),
  );
}

/** @param {{series: (Forecast | Backtest)[]}} result @param {import("./regimes.js").Plot[]} plots */
export function forecastReport({ series }, plots) {
  return series.map((one, at) =>
    "scores" in one ? backtestCard(one) : forecastCard(one, plots[at]),
  );
}
