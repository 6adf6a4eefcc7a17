import { card, el, figures, hint, table } from "../draw/dom.js";
import { commas, moment, percent } from "../draw/format.js";
import { MapPanel } from "../draw/map-panel.js";
import { MARK, unpack, VERDICT_LOOKS } from "../draw/marks.js";
import { cutTile } from "./local-map.js";

/** @typedef {{kind: string, subject: string, probability: number, severity: number}} Fault */

/** @param {Fault[] | undefined} faults */
function causesOf(faults) {
  if (!faults) return hint("This method names no causes; --method causes does.");
  if (faults.length === 0)
    return el("p", {}, "No source, target or group is likely to be at fault.");
  const rows = faults.map(({ kind, subject, probability, severity }) => {
    return [subject, kind, percent(probability), percent(severity)];
  });
  return table(
    ["Subject", "Kind", ">Chance that it is at fault", ">Share of its pairs it breaks"],
    rows,
    8,
  );
}

/** @param {import("./local-map.js").MeshLayout} layout @param {import("./local-map.js").Frame} frame */
function completionMap(layout, frame) {
  const marks = unpack(frame.cells);
  const panel = new MapPanel({
    maps: [{ title: "The mesh", looks: VERDICT_LOOKS, keys: [1, 2, 6, 5, 4] }],
    load: async (query) => [cutTile(layout, frame.order, await marks, query)],
  });
  queueMicrotask(() => void panel.refresh());
  return panel.element;
}

/**
 * @param {{faults?: Fault[]}} result
 * @param {{layout: import("./local-map.js").MeshLayout, frame?: import("./local-map.js").Frame,
 *   time: number, counts: number[]}} extra
 */
export function completeReport({ faults }, { layout, frame, time, counts }) {
  const marks = [
    MARK.measuredFail,
    MARK.inferredFail,
    MARK.measuredOk,
    MARK.inferredOk,
    MARK.unknown,
  ];
  return [
    figures(marks.map((mark) => [commas(counts[mark]), VERDICT_LOOKS[mark].title])),
    card("Likely causes", causesOf(faults)),
    card(
      `The mesh at ${moment(time)} UTC`,
      frame ? completionMap(layout, frame) : hint("It is too large to keep in a report."),
    ),
  ];
}
