// Every element is made here, from nodes and text. Nothing is ever parsed as markup, so a name
// cannot become one.

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => void)>} Attributes */

/**
 * @template {Element} T
 * @param {T} node
 * @param {Attributes} attributes A function is a listener for the event of that name.
 * @param {(Child | Child[])[]} children
 */
function furnish(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== undefined && value !== false) node.setAttribute(name, String(value));
  }
  return fill(node, ...children);
}

/**
 * Replaces a node's children, leaving out those that are false or null.
 * @template {Element} T
 * @param {T} node
 * @param {...(Child | Child[])} children
 */
export function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat()) {
    if (child || child === 0) node.append(child instanceof Node ? child : String(child));
  }
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 */
export function el(tag, attributes = {}, ...children) {
  return furnish(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {...(Child | Child[])} children */
export function svg(tag, attributes, ...children) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {Child} title @param {...(Child | Child[])} children */
export function card(title, ...children) {
  return el("section", { class: "card" }, el("h2", {}, title), ...children);
}

/** @param {...Child} children */
export function hint(...children) {
  return el("p", { class: "hint" }, ...children);
}

/** @param {string} label @param {() => void} click @param {string} [name] For a symbol. */
export function button(label, click, name) {
  return el("button", { type: "button", click, "aria-label": name, title: name }, label);
}

/**
 * @param {string} label
 * @param {[string, string][]} choices Values and their titles.
 * @param {(value: string) => void} choose
 */
export function menu(label, choices, choose) {
  const options = choices.map(([value, title]) => el("option", { value }, title));
  const select = el("select", { "aria-label": label, change: () => choose(select.value) }, options);
  return el("label", {}, label, select);
}

/**
 * A table that shows its rows a page at a time.
 * @param {string[]} titles One that starts with ">" is of a column of numbers.
 * @param {Child[][]} rows
 */
export function table(titles, rows, page = 50) {
  const classes = titles.map((title) => (title.startsWith(">") ? "number" : undefined));
  const head = titles.map((title, at) => el("th", { class: classes[at] }, title.replace(/^>/, "")));
  const body = el("tbody");
  const more = button("", () => show(10 * page));
  /** @param {number} count */
  function show(count) {
    for (const row of rows.slice(body.rows.length, body.rows.length + count)) {
      const cells = row.map((cell, at) => el("td", { class: classes[at] }, cell));
      body.append(el("tr", {}, cells));
    }
    more.textContent = `Show more (${rows.length - body.rows.length} left)`;
    more.hidden = body.rows.length === rows.length;
  }
  show(page);
  const whole = el("table", {}, el("thead", {}, el("tr", {}, head)), body);
  return el("div", { class: "scrolls" }, whole, more);
}

/** Large numbers with their captions. @param {[Child, string][]} items */
export function figures(items) {
  const parts = items.map(([value, caption]) => el("div", {}, el("b", {}, value), caption));
  return el("div", { class: "figures" }, parts);
}

/** A colour of the style sheet, as it is in the current scheme. @param {string} name */
export function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** @param {number} index */
export function seriesColour(index) {
  return `series-${index % 8}`;
}

export const darkScheme = matchMedia("(prefers-color-scheme: dark)");

/** The JSON that came with the document. @returns {any} */
export function embeddedData() {
  return JSON.parse(document.getElementById("data")?.textContent ?? "null");
}
