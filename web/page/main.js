import { card, el, embeddedData, fill, hint } from "../draw/dom.js";
import { clamp, duration, epoch } from "../draw/format.js";
import { get, hasToken, keepToken, Refusal } from "./api.js";
import { Changes } from "./changes.js";
import { Details } from "./details.js";
import { headline, incidentsPanel } from "./incidents.js";
import { LiveMap } from "./live-map.js";
import { clock, refill, tokenForm } from "./parts.js";
import { addressOf, currentPlace, startingPlace } from "./place.js";
import { trustPanel } from "./trust.js";

/** @typedef {import("./incidents.js").Overview} Overview */

/** Says so if a mesh's rounds have stopped closing, by the server's clock. @param {Overview} overview */
function stalenessOf({ time, meshes }) {
  for (const { name, last_round: last, round_seconds: length } of meshes) {
    const overdue = last ? epoch(time) - epoch(last.start) - length : 0;
    if (overdue > 2 * length + 5) {
      return `The data is stale: ${name} has closed no round for ${duration(overdue)}.`;
    }
  }
  return "";
}

class LivePage {
  /** @type {Overview | undefined} */
  #overview;
  /** @type {Details | undefined} */
  #details;
  #heardAt = 0;
  #shownSubject = "";
  #shownRound = "";
  #meshMenu = el("select", {
    "aria-label": "Mesh",
    hidden: true,
    change: () => (location.hash = addressOf({ ...startingPlace(), mesh: this.#meshMenu.value })),
  });
  #updated = hint();
  #banner = el("div", { class: "banner", role: "alert", hidden: true });
  #signIn = el("div", { class: "sign-in", hidden: true });
  #incidents = el("section", { class: "card", "aria-label": "Incidents" });
  #changes = new Changes();
  #map = new LiveMap();
  #trust = el("section", { class: "card" });
  #side = el("aside", { class: "stack" }, this.#trust);
  #main = el(
    "main",
    { class: "stack", hidden: true },
    this.#incidents,
    this.#changes.element,
    el("div", { class: "columns" }, this.#map.element, this.#side),
  );

  start() {
    const header = el(
      "header",
      {},
      el("h1", { class: "brand" }, "Sonde"),
      this.#meshMenu,
      this.#updated,
    );
    document.body.append(header, this.#banner, this.#signIn, this.#main);
    addEventListener("hashchange", () => this.#navigate());
    addEventListener("keydown", ({ key }) => {
      if (key === "Escape" && this.#details) location.hash = addressOf({ source: "", target: "" });
    });
    this.#map.follow();
    if (embeddedData().needs_token && !hasToken()) this.#askForToken("");
    else void this.#poll();
  }

  /** @param {string} complaint */
  #askForToken(complaint) {
    const form = tokenForm("Token", () => {
      this.#signIn.hidden = true;
      void this.#poll();
    });
    const advice = hint("The one in read.token shows everything. admin.token can also probe.");
    const warning = complaint && el("p", { class: "fail", role: "alert" }, complaint);
    fill(this.#signIn, card("This server needs a token", warning, form, advice)).hidden = false;
    this.#main.hidden = true;
    this.#warn("");
    form.querySelector("input")?.focus();
  }

  async #poll() {
    try {
      this.#overview = await get("page/overview");
    } catch (error) {
      if (
        error instanceof Refusal &&
        (error.status === 401 || (error.status === 403 && hasToken()))
      ) {
        keepToken(null);
        this.#askForToken(`Refused: ${error.message}.`);
        return;
      }
      const why = error instanceof Refusal ? `: ${error.message}` : "";
      const age = this.#heardAt ? ` What is shown is from ${clock(this.#heardAt)}.` : "";
      this.#warn(`Lost the server${why}.${age} Trying again.`);
      document.title = "Lost the server · Sonde";
      this.#shownRound = "";
      setTimeout(() => void this.#poll(), 2000);
      return;
    }
    const rounds = this.#overview?.meshes.map((mesh) => mesh.round_seconds) ?? [];
    setTimeout(() => void this.#poll(), 1000 * clamp(Math.min(...rounds) / 2, 0.25, 3));
    this.#heardAt = Date.now();
    this.#warn(this.#overview ? stalenessOf(this.#overview) : "");
    this.#show();
    if (!document.hidden) void this.#details?.refresh();
  }

  /** @param {string} text */
  #warn(text) {
    if (text !== this.#banner.textContent) fill(this.#banner, text).hidden = !text;
    this.#main.classList.toggle("outdated", Boolean(text));
  }

  #navigate() {
    const before = this.#details;
    this.#shownRound = "";
    this.#map.follow();
    this.#show();
    if (this.#details === before) return;
    void this.#details?.refresh();
    const next = this.#details?.element ?? this.#map.element.querySelector(".heat-map");
    if (next instanceof HTMLElement) next.focus();
  }

  #show() {
    const overview = this.#overview;
    if (!overview) return;
    const place = currentPlace();
    const names = overview.meshes.map(({ name }) => name);
    const mesh = overview.meshes[Math.max(0, names.indexOf(place.mesh))];
    this.#main.hidden = false;
    if (this.#banner.hidden) document.title = `${headline(overview)[0]} · Sonde`;
    fill(this.#updated, `Updated ${clock(this.#heardAt)}`);
    refill(this.#meshMenu, ...names.map((value) => el("option", { value }, value)));
    if (this.#meshMenu.value !== mesh.name) this.#meshMenu.value = mesh.name;
    this.#meshMenu.hidden = names.length < 2;
    refill(this.#incidents, ...incidentsPanel(overview));
    this.#changes.show(overview, place.change);
    refill(this.#trust, ...trustPanel(mesh, overview));

    const subject = JSON.stringify([mesh.name, place.source, place.target]);
    if (subject !== this.#shownSubject) {
      this.#shownSubject = subject;
      const isOpen = place.source || place.target;
      this.#details = isOpen ? new Details(mesh.name, place.source, place.target) : undefined;
      fill(this.#side, this.#details?.element, this.#trust);
    }
    const round = JSON.stringify([mesh.name, mesh.last_round?.number]);
    if (round !== this.#shownRound || this.#map.hasFailed) {
      this.#shownRound = round;
      this.#map.mesh = mesh.name;
      void this.#map.refresh();
    }
  }
}

new LivePage().start();
