/** @import { Span } from "../film/types.js" */

/**
 * @typedef {object} Param A `param` whose value is a number.
 * @property {string} name
 * @property {number} value In SI units.
 * @property {[number, number] | null} range
 * @property {string} unit Empty for a bare number.
 * @property {string} doc
 */

/**
 * @typedef {object} Control An entry of `controls`.
 * @property {string} input
 * @property {string[]} keys One for a button; for an axis, those for -1 and for 1.
 */

/**
 * @typedef {object} Problem
 * @property {"error" | "warning"} severity
 * @property {string} message
 * @property {string | null} hint
 * @property {string | null} file
 * @property {number | null} line
 * @property {number | null} column
 * @property {Span | null} span In `text` if there is one, and its `source` is then -1; else in the film's sources.
 * @property {string} [text] The whole of a text that did not load.
 */

/**
 * @typedef {object} Influence One source of the load on a body.
 * @property {string} source As `why` gives it, without the colon.
 * @property {string} label A name or an action's text; it may be empty.
 * @property {[number, number, number]} force
 * @property {[number, number, number]} torque
 * @property {Span | null} span
 */

/** @typedef {{value: string, problems?: undefined} | {value?: undefined, problems: Problem[]}} Answer */

/** @typedef {{file: string, line: number, column: number, start: number, end: number, text?: string}} Place */
/** @typedef {Pick<Problem, "severity" | "message" | "hint"> & {place: Place | null}} SentProblem */
/** @typedef {Omit<Influence, "span"> & {place: Place | null}} SentInfluence */
/** @typedef {{value?: string, problems?: SentProblem[], influences?: SentInfluence[]}} Reply */

/**
 * What the server says, besides a film's chunks.
 * @typedef {{type: "begin"} | {type: "ghost"} | {type: "show", step: number, leavesGhost: boolean}
 *   | {type: "cut", step: number} | {type: "forget", step: number}
 *   | {type: "state", playing: boolean, stops: number, carryOn: boolean | null}
 *   | {type: "params", params: Param[], controls: Control[]} | {type: "problems", problems: SentProblem[]}
 *   | {type: "output", text: string} | ({type: "reply", id: number} & Reply)} Notice
 */

export {};
