// Checks of what callers pass, since the module would quietly round or convert it.

import { Sandbox } from "../wasm/jounce.js";

/** @import { SceneOptions } from "./types.js" */

/** As in `../rust/src/lib.rs`. */
const NESTING = 100;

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
 * An instance of a class, such as a `Map`, may hold more than its entries show.
 * @param {unknown} value
 * @returns {value is object}
 */
function isPlain(value) {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/**
 * @template {object} T
 * @param {string} what
 * @param {T} value
 */
export function plain(what, value) {
  if (isPlain(value)) return value;
  throw new TypeError(`${what} must be a plain object`);
}

/**
 * A copy of a value for a script, with no getter or proxy left in it. An exception from one of those would skip the
 * module's clean-up, and leave the scene locked for good.
 * @param {unknown} value
 * @returns {unknown}
 */
export function copied(value, levels = NESTING) {
  if (typeof value !== "object" || value === null) return value;
  if (levels === 0) throw new TypeError("the value is circular, or nests too deeply");
  const copy = (/** @type {unknown} */ item) => copied(item, levels - 1);
  const isTypedArray = ArrayBuffer.isView(value) && !(value instanceof DataView);
  if (Array.isArray(value) || isTypedArray) return Array.from(/** @type {ArrayLike<unknown>} */ (value), copy);
  if (value instanceof Set) return new Set(Array.from(value, copy));
  if (value instanceof Map) return new Map(Array.from(value, ([key, item]) => [copy(key), copy(item)]));
  if (isPlain(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, copy(item)]));
  throw new TypeError("a script can be given only plain objects, arrays, sets and maps");
}

/**
 * The entries of the option `params`.
 * @param {object} params
 */
export function namedValues(params) {
  return copied(Object.entries(plain("`params`", params)));
}

/**
 * Refuses a misspelt option.
 * @param {object} options
 * @param {string[]} known
 */
export function checkOptions(options, known) {
  const unknown = Object.keys(plain("the options", options)).find((key) => !known.includes(key));
  if (unknown !== undefined) throw new TypeError(`there is no option \`${unknown}\`: use ${known.join(", ")}`);
}

/**
 * What a script may read and use.
 * @param {Pick<SceneOptions, "files" | "limits">} options
 */
export function sandboxOf({ files = {}, limits = {} }) {
  const sandbox = new Sandbox();
  for (const [path, file] of Object.entries(plain("`files`", files))) {
    // A script's paths are looked up without a leading `./`.
    sandbox.add_file(path.replace(/^\.\//, ""), bytes(`the file \`${path}\``, file));
  }
  for (const [name, amount] of Object.entries(plain("`limits`", limits))) {
    if (amount !== undefined && !sandbox.set_limit(name, whole(`the limit \`${name}\``, amount))) {
      throw new TypeError(`there is no limit \`${name}\``);
    }
  }
  return sandbox;
}
