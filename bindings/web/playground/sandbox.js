// What a script may use in the playground. It is given no files but the user's, and the examples' own data.

import { sandboxOf } from "../src/arguments.js";

/** @import { Limits } from "../src/types.js" */

/** An endless loop passes this within a second or so. @type {Limits} */
export const RUNNING = { instructions: 100e6, memory: 128 << 20, bodies: 20_000, tasks: 100_000 };
/** As in the language server. @type {Limits} */
export const ANALYSING = { instructions: 10e6, memory: 64 << 20 };
/** Bytes for the whole of a running scene, with its physics, its history and its recording. */
export const MAX_SCENE_MEMORY = 1 << 30;

/** @typedef {Record<string, Uint8Array>} Files By path. */

/**
 * @param {Limits} limits
 * @param {Files} [files]
 */
export function sandbox(limits, files) {
  return Object.assign(sandboxOf({ limits, files }), { standalone: true });
}
