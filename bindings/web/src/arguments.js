// Checks of what callers pass, since the module would quietly round or convert it.

import { Sandbox } from "../wasm/jounce.js";

/** @import { SceneOptions } from "./types.js" */

/**
 * @param {string} what
 * @param {number} value
 */
export function whole(what, value) {
  if (Number.isSafeInteger(value) && value >= 0) return value;
  throw new RangeError(`${what} must be a whole number from 0, and is ${String(value)}`);
}

/**
 * @param {string} what
 * @param {string} value
 */
export function text(what, value) {
  if (typeof value === "string") return value;
  throw new TypeError(`${what} must be a string`);
}

/**
 * @param {string} what
 * @param {string | Uint8Array} value
 */
export function bytes(what, value) {
  if (value instanceof Uint8Array) return value;
  if (typeof value === "string") return new TextEncoder().encode(value);
  throw new TypeError(`${what} must be a string or a Uint8Array`);
}

/**
 * Refuses a misspelt option.
 * @param {object} options
 * @param {string[]} known
 */
export function checkOptions(options, known) {
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown !== undefined) throw new TypeError(`there is no option \`${unknown}\`: use ${known.join(", ")}`);
}

/**
 * What a script may read and use.
 * @param {Pick<SceneOptions, "files" | "limits">} options
 */
export function sandboxOf({ files = {}, limits = {} }) {
  const sandbox = new Sandbox();
  for (const [path, file] of Object.entries(files)) sandbox.add_file(path, bytes(`the file \`${path}\``, file));
  for (const [name, amount] of Object.entries(limits)) {
    if (amount !== undefined && !sandbox.set_limit(name, whole(`the limit \`${name}\``, amount))) {
      throw new TypeError(`there is no limit \`${name}\``);
    }
  }
  return sandbox;
}
