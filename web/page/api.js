// Calls to the server. Addresses are relative, so that the page works under any path prefix.

const TOKEN_KEY = "sonde-token";
const API_BASE = location.pathname.replace(/\/?$/, "/");

/** The server answered, and said no. */
export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** The token lasts as long as the tab, and is never in a link. */
export function hasToken() {
  return sessionStorage.getItem(TOKEN_KEY) !== null;
}

/** @param {string | null} token */
export function keepToken(token) {
  if (token === null) sessionStorage.removeItem(TOKEN_KEY);
  else sessionStorage.setItem(TOKEN_KEY, token);
}

/** @param {string} path @param {RequestInit} request @param {number} seconds */
async function call(path, request, seconds) {
  const headers = new Headers(request.headers);
  if (hasToken()) headers.set("Authorization", `Bearer ${sessionStorage.getItem(TOKEN_KEY)}`);
  const signal = AbortSignal.timeout(1000 * seconds);
  const reply = await fetch(location.origin + API_BASE + path, { ...request, headers, signal });
  if (reply.ok) return reply.json();
  const body = await reply.json().catch(() => ({})); // a proxy's refusal need not be JSON
  throw new Refusal(reply.status, body.error ?? `HTTP status ${reply.status}`);
}

/** @param {string} path @param {Record<string, string | number>} query @returns {Promise<any>} */
export function get(path, query = {}, seconds = 10) {
  const parts = Object.entries(query).filter(([, value]) => value);
  const text = parts.map(([name, value]) => `${name}=${encodeURIComponent(value)}`).join("&");
  return call(text ? `${path}?${text}` : path, {}, seconds);
}

/** @param {string} path @param {object} body @returns {Promise<any>} */
export function post(path, body) {
  const headers = { "Content-Type": "application/json" };
  return call(path, { method: "POST", headers, body: JSON.stringify(body) }, 90);
}

/** @param {unknown} error */
export function troubleInWords(error) {
  return error instanceof Refusal ? error.message : "the server does not answer";
}
