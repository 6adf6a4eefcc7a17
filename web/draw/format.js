/** @typedef {number | null | undefined} Figure */

/** @param {number} count */
export function commas(count) {
  return Math.round(count).toLocaleString("en-US");
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${commas(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {Figure} value */
export function fixed(value, places = 3) {
  return Number.isFinite(value) ? Number(value).toFixed(places) : "–";
}

/** Never rounds a share to none or to all. @param {Figure} share */
export function percent(share) {
  if (typeof share !== "number" || !Number.isFinite(share)) return "–";
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share < 1 && share > 0.999) return ">99.9%";
  return `${Number((100 * share).toFixed(1))}%`;
}

/** To a few figures. @param {Figure} value */
export function short(value, digits = 3) {
  if (typeof value !== "number" || !Number.isFinite(value)) return "–";
  const size = Math.abs(value);
  if (size >= 1e12 || (size > 0 && size < 1e-4)) return value.toExponential(digits - 1);
  if (size >= 10 ** digits) return commas(value);
  return (value || 0).toLocaleString("en-US", { maximumSignificantDigits: digits });
}

/** @param {Figure} seconds */
export function duration(seconds) {
  if (typeof seconds !== "number") return "–";
  if (seconds < 1) return `${short(1000 * seconds)} ms`;
  if (seconds < 120) return `${short(seconds, seconds < 10 ? 2 : 3)} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  return seconds < 172800 ? `${short(seconds / 3600, 2)} h` : `${short(seconds / 86400)} days`;
}

/** Seconds since the Unix epoch. @param {string} time In RFC 3339. */
export function epoch(time) {
  return Date.parse(time) / 1000;
}

/** In UTC, as "2030-01-31 22:00:00". @param {number} seconds */
export function moment(seconds) {
  return new Date(1000 * seconds).toISOString().slice(0, 19).replace("T", " ");
}

/** @param {number} value @param {number} least @param {number} most */
export function clamp(value, least, most) {
  return Math.max(least, Math.min(most, value));
}
