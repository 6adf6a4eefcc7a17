// What is being looked at. All of it is in the address, so every view has a link.
import { el } from "../draw/dom.js";
import { WHOLE_MAP } from "../draw/map-panel.js";

/**
 * @typedef {import("../draw/map-panel.js").MapView
 *   & {mesh: string, round: number, time_ms: number, source: string, target: string,
 *   change: string}} Place
 */

/** With no round and no time, the map is live. @returns {Place} */
export function startingPlace() {
  return { ...WHOLE_MAP, mesh: "", round: 0, time_ms: 0, source: "", target: "", change: "" };
}

export function currentPlace() {
  const given = new URLSearchParams(location.hash.slice(1));
  const place = startingPlace();
  for (const [name, blank] of Object.entries(place)) {
    const text = given.get(name) ?? "";
    const number = /^\d{1,15}$/.test(text) ? Number(text) : 0;
    Reflect.set(place, name, blank === 0 ? number : text);
  }
  return place;
}

/** @param {Partial<Place>} changes */
export function addressOf(changes) {
  const parts = Object.entries({ ...currentPlace(), ...changes }).filter(([, value]) => value);
  return `#${new URLSearchParams(parts.map(([name, value]) => [name, String(value)]))}`;
}

/** For changes too small for the back button to stop at. @param {Partial<Place>} changes */
export function amendPlace(changes) {
  history.replaceState(null, "", addressOf(changes));
}

/** A link whose address is worked out when it is used, since the view may have moved by then.
 * @param {string} text @param {Partial<Place>} changes */
export function placeLink(text, changes) {
  const update = () => void (link.href = addressOf(changes));
  const link = el("a", { href: addressOf(changes), focus: update, pointerenter: update }, text);
  link.addEventListener("click", update);
  return link;
}
