// Small pieces that several panels use.
import { el, fill } from "../draw/dom.js";
import { keepToken } from "./api.js";

/** The local time, with the date unless it is today. @param {string | number} time */
export function clock(time) {
  const date = new Date(time);
  const day = date.toLocaleDateString("en-GB", { day: "numeric", month: "short" });
  const isToday = date.toDateString() === new Date().toDateString();
  return `${isToday ? "" : `${day} `}${date.toLocaleTimeString("en-GB")}`;
}

/** @param {[string, import("../draw/dom.js").Child | import("../draw/dom.js").Child[]][]} entries
 * Those with nothing to say are left out. */
export function factList(entries) {
  const shown = entries.filter(([, value]) => (Array.isArray(value) ? value.length : value));
  const parts = shown.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]);
  return el("dl", { class: "facts" }, parts);
}

/**
 * Fills a panel anew, but keeps the reader's place in it: focus, scrolling and what is unfolded.
 * While they click or select text there, it waits.
 * @param {HTMLElement} panel
 * @param {...import("../draw/dom.js").Child} children
 */
export function refill(panel, ...children) {
  if (panel.matches(":active")) return;
  const selection = getSelection();
  if (selection?.type === "Range" && panel.contains(selection.anchorNode)) return;
  const fresh = el("div", {}, children);
  if (fresh.textContent === panel.textContent) return;
  const stops = () => [...panel.querySelectorAll("a, summary, button")];
  const folds = () => [...panel.querySelectorAll("details")];
  const lists = () => [...panel.querySelectorAll("ul")];
  const focused = stops().findIndex((stop) => stop === document.activeElement);
  const wereOpen = folds().map((fold) => fold.open);
  const scrolls = lists().map((list) => list.scrollTop);
  fill(panel, [...fresh.childNodes]);
  folds().forEach((fold, at) => (fold.open = wereOpen[at] ?? false));
  lists().forEach((list, at) => scrolls[at] && (list.scrollTop = scrolls[at]));
  const stop = stops()[focused];
  if (stop instanceof HTMLElement) stop.focus({ preventScroll: true });
}

/** @param {string} label @param {() => void} done */
export function tokenForm(label, done) {
  const input = el("input", {
    type: "password",
    required: true,
    pattern: "\\s*[!-~]+\\s*",
    autocomplete: "current-password",
  });
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    keepToken(input.value.trim());
    done();
  };
  const send = el("button", {}, "Use it");
  return el("form", { class: "tools", submit }, el("label", {}, label, input), send);
}
