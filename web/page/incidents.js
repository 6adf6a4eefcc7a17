import { el, hint } from "../draw/dom.js";
import { commas, counted } from "../draw/format.js";
import { clock } from "./parts.js";
import { placeLink, startingPlace } from "./place.js";

/**
 * @typedef {Record<"id" | "mesh" | "kind" | "subject" | "state" | "summary" | "since", string>
 *   & Record<"confirmed_at" | "resolved_at" | "resolution", string | null>
 *   & Record<"stale" | "flapping" | "suppressed" | "quiet", boolean>
 *   & {members: {source?: string, target?: string}[],
 *   regime: import("./changes.js").Regime | null,
 *   verdicts: import("./trust.js").Verdicts | null}} Incident
 *
 * @typedef {object} Overview
 * @property {string} time
 * @property {import("./trust.js").MeshStatus[]} meshes
 * @property {Incident[]} incidents The most urgent of those that are open.
 * @property {number} incidents_count
 * @property {number} confirmed_count
 * @property {number} quiet_count Of the confirmed, those that page nobody.
 * @property {Incident[]} resolved
 * @property {{receiver: string, problem: string | null}[]} receivers
 * @property {{problem: string | null}} history
 */

/** Where to look for an incident. @param {Incident} incident */
function sceneOf({ id, mesh, kind, subject, members, resolved_at: end, confirmed_at: start }) {
  const place = { ...startingPlace(), mesh, time_ms: end && start ? Date.parse(start) : 0 };
  if (kind === "regime") return { ...startingPlace(), mesh, change: id };
  if (kind === "target") return { ...place, target: subject };
  if (kind === "source" || kind === "silent") return { ...place, source: subject };
  if (kind !== "pair") return { ...place, order: "failures" };
  const [source, target] = subject.split(" -> ");
  return { ...place, source: members[0]?.source ?? source, target: members[0]?.target ?? target };
}

/** @param {Incident} incident @param {boolean} namesMesh */
function incidentItem(incident, namesMesh) {
  const { state, since, resolved_at: end } = incident;
  const badge = incident.quiet && !end ? "changed" : state;
  const tone = { confirmed: "fail", suspected: "warn", changed: "warn" }[badge] ?? "ok";
  const { ok = 0, fail = 0 } = incident.verdicts ?? {};
  const reach =
    fail > 0 ? `; ${commas(fail)} of its ${counted(ok + fail, "pair")} judged failing` : "";
  const remarks = [
    namesMesh && incident.mesh,
    incident.suppressed && "in maintenance",
    incident.flapping && "comes and goes",
    incident.stale && "not measured lately",
    end && incident.resolution !== "recovered" && incident.resolution,
    end ? `${clock(since)} to ${clock(end)}` : `since ${clock(since)}`,
  ];
  return el(
    "li",
    {},
    el("span", { class: `badge ${incident.suppressed ? "hint" : tone}` }, badge),
    placeLink(incident.summary + reach, sceneOf(incident)),
    el("span", { class: "hint" }, remarks.filter(Boolean).join(" · ")),
  );
}

/** The state of things in a few words, and its tone. @param {Overview} overview */
export function headline(overview) {
  const { incidents_count: open, confirmed_count: confirmed, quiet_count: quiet } = overview;
  const [words, tone] = troubleOf(open - quiet, confirmed - quiet, overview.meshes);
  if (quiet === 0) return [words, tone];
  return [`${words}; ${counted(quiet, "change")}`, tone === "ok" ? "warn" : tone];
}

/** @param {number} open @param {number} confirmed @param {Overview["meshes"]} meshes */
function troubleOf(open, confirmed, meshes) {
  const suspected = open > confirmed ? `${commas(open - confirmed)} suspected` : "";
  if (confirmed > 0) {
    return [[counted(confirmed, "incident"), suspected].filter(Boolean).join(", and "), "fail"];
  }
  if (suspected) return [`No confirmed incident; ${suspected}`, "warn"];
  const counts = meshes.map((mesh) => mesh.last_round?.verdicts ?? { ok: 0, fail: 0, unknown: 1 });
  const blind = counts.filter(({ ok, fail, unknown }) => unknown > ok + fail).length;
  if (blind === 0) return ["No incidents", "ok"];
  const where = blind < meshes.length ? " of a mesh" : "";
  return [`No incidents, but most pairs${where} are unknown`, "warn"];
}

/** @param {Overview} overview */
export function incidentsPanel(overview) {
  const { incidents, incidents_count: open, resolved, meshes } = overview;
  /** @param {Incident[]} list */
  const listOf = (list) => {
    const items = list.map((incident) => incidentItem(incident, meshes.length > 1));
    return el("ul", { class: "incidents" }, items);
  };
  const [words, tone] = headline(overview);
  const rest = open - incidents.length;
  return [
    el("h2", { class: `headline ${tone}` }, words),
    open > 0 && listOf(incidents),
    rest > 0 && hint(`${commas(rest)} more are open; sonde status lists them all.`),
    resolved.length > 0 &&
      el("details", {}, el("summary", {}, "Lately resolved"), listOf(resolved)),
  ];
}
