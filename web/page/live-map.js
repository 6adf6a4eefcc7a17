import { button, el, fill } from "../draw/dom.js";
import { clamp, commas } from "../draw/format.js";
import { MapPanel } from "../draw/map-panel.js";
import { unpack, VERDICT_LOOKS } from "../draw/marks.js";
import { get, troubleInWords } from "./api.js";
import { clock } from "./parts.js";
import { addressOf, amendPlace, currentPlace } from "./place.js";

/** The map of one round, and the way back through history. */
export class LiveMap {
  mesh = "";
  /** Whether the last try to load it failed. */
  hasFailed = false;
  #rounds = { first_round: 0, round: 0, last_round: 0 };
  /** @type {import("../draw/heat-paint.js").Tile[]} */
  #tiles = [];
  #title = el("h2", {}, "The mesh");
  #message = el("p", { class: "warn", hidden: true });
  #slider = el("input", {
    type: "range",
    "aria-label": "Round",
    input: () => this.#goTo(this.#slider.valueAsNumber),
  });
  #live = button("Back to live", () => this.#goTo(Infinity));
  #panel = new MapPanel({
    maps: [{ title: "The mesh", looks: VERDICT_LOOKS, keys: [1, 2, 6, 5, 4, 3] }],
    load: (query) => this.#load(query),
    pick: ({ source = "", target = "" }) => {
      location.hash = addressOf({ mesh: this.mesh, source, target });
    },
    changed: amendPlace,
  });
  element = el(
    "section",
    { class: "card" },
    this.#title,
    el(
      "div",
      { class: "tools" },
      button("‹", () => this.#step(-1), "The round before"),
      this.#slider,
      button("›", () => this.#step(1), "The round after"),
      this.#live,
    ),
    this.#message,
    this.#panel.element,
  );

  /** Shows what the address asks for. */
  follow() {
    const { order, sources, targets, ...place } = currentPlace();
    const { sources_first, sources_count, targets_first, targets_count } = place;
    const zoom = { sources_first, sources_count, targets_first, targets_count };
    this.#panel.setView({ order, sources, targets, ...zoom });
  }

  refresh() {
    return this.#panel.refresh();
  }

  /** @param {number} rounds */
  #step(rounds) {
    this.#goTo((currentPlace().round || this.#rounds.round) + rounds);
  }

  /** @param {number} wanted */
  #goTo(wanted) {
    const { first_round: first, last_round: last } = this.#rounds;
    amendPlace({ round: wanted >= last ? 0 : clamp(wanted, first, last), time_ms: 0 });
    void this.refresh();
  }

  /** @param {import("../draw/map-panel.js").MapQuery} query */
  async #load(query) {
    const { round, time_ms } = currentPlace();
    const isLive = !round && !time_ms;
    try {
      const reply = await get("page/map", { ...query, mesh: this.mesh, round, time_ms }, 120);
      this.hasFailed = false;
      this.#rounds = reply;
      this.#live.disabled = isLive;
      Object.assign(this.#slider, { min: reply.first_round, max: reply.last_round });
      if (round === currentPlace().round) this.#slider.value = reply.round;
      const when = reply.tile && `round ${commas(reply.round)}, ${clock(reply.start)}`;
      const caption = el(
        "span",
        { class: isLive ? "hint" : "warn" },
        isLive ? when : `in the past: ${when}`,
      );
      fill(this.#title, this.mesh, " ", when && caption);
      this.#say(
        reply.tile
          ? ""
          : isLive
            ? "No round has closed yet."
            : "The history does not have that round.",
      );
      this.#tiles = reply.tile ? [{ ...reply.tile, cells: await unpack(reply.tile.cells) }] : [];
    } catch (error) {
      this.hasFailed = true;
      this.#say(`The map was not updated: ${troubleInWords(error)}.`);
    }
    return this.#tiles;
  }

  /** @param {string} text */
  #say(text) {
    fill(this.#message, text).hidden = !text;
  }
}
