// Numbers for people to read.

/**
 * A reading with as many decimals as suit `scale`, so that its width stays constant as it changes.
 * @param {number} value
 * @param {number} scale the magnitude of the largest value that is shown with it
 */
export function reading(value, scale = Math.abs(value)) {
  if (!Number.isFinite(value)) return "–";
  if (scale >= 1e7 || (scale > 0 && scale < 1e-4)) return withMinus(value.toExponential(2));
  const decimals = Math.max(0, 3 - Math.floor(Math.log10(scale || 1)));
  return withMinus(value.toFixed(decimals));
}

/**
 * A number without its rounding noise.
 * @param {number} value
 */
export function brief(value) {
  const rounded = Number(value.toPrecision(6));
  const size = Math.abs(rounded);
  return withMinus(size >= 1e6 || (size > 0 && size < 1e-4) ? rounded.toExponential() : String(rounded));
}

/**
 * @param {number[]} parts
 * @param {number} decimals
 */
export function vector(parts, decimals) {
  return `[${parts.map((part) => withMinus(part.toFixed(decimals))).join(" ")}]`;
}

/**
 * The least of 1, 2 or 5 times a power of ten that is at least `size`.
 * @param {number} size
 */
export function roundStep(size) {
  const power = 10 ** Math.floor(Math.log10(size));
  return power * ([1, 2, 5].find((factor) => factor * power >= size) ?? 10);
}

/**
 * Round numbers from `low` to `high`, in at most `count` intervals.
 * @param {number} low
 * @param {number} high
 * @param {number} count
 */
export function ticks(low, high, count) {
  const step = roundStep((high - low) / count);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, i) => (first + i) * step);
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}

/**
 * A true minus sign, and none before zero.
 * @param {string} text
 */
function withMinus(text) {
  return text.replace(/^-/, Number(text) === 0 ? "" : "−");
}
