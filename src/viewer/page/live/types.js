/** @import { Source } from "../film/types.js" */

/**
 * @typedef {object} Control An entry of `controls`.
 * @property {string} input
 * @property {string[]} keys One for a button; for an axis, those for -1 and for 1.
 */

/**
 * @typedef {object} Place A span in one version of a text.
 * @property {Source} source
 * @property {number} line From 1.
 * @property {number} start In UTF-16 units.
 * @property {number} end
 * @property {boolean} isRefused Whether the text did not load, and so is in no film.
 */

/**
 * @typedef {object} Problem
 * @property {"error" | "warning"} severity
 * @property {string} message
 * @property {string | null} hint
 * @property {Place | null} place
 * @property {{file: string, line: number}} [elsewhere] Its place in a file that the page does not have, such as a model.
 */

/**
 * @typedef {object} Influence One source of the load on a body.
 * @property {string} source As `why` gives it, without the colon.
 * @property {string} label A name or an action's text; it may be empty.
 * @property {[number, number, number]} force
 * @property {[number, number, number]} torque
 * @property {Place | null} place
 */

/**
 * @typedef {object} BodyCard What a body carried in one step, and what acted on it.
 * @property {Influence[]} influences
 * @property {string[]} tags
 * @property {[string, string][]} data Each key with its value, as a script would write them.
 */

/** @typedef {{value: string, problems?: undefined} | {value?: undefined, problems: Problem[]}} Answer */

/** @typedef {{file: string, digest: number, line: number, start: number, end: number, text?: string}} SentPlace */
/** @typedef {Omit<Problem, "place"> & {place: SentPlace | null}} SentProblem */
/** @typedef {Omit<Influence, "place"> & {place: SentPlace | null}} SentInfluence */
/**
 * @typedef {{value?: string, problems?: SentProblem[], influences?: SentInfluence[]}
 *   & Partial<Omit<BodyCard, "influences">>} Reply
 */

/**
 * What the server says, besides a film's chunks.
 * @typedef {{type: "begin"} | {type: "ghost"} | {type: "show", step: number, leavesGhost: boolean}
 *   | {type: "cut", step: number} | {type: "forget", step: number}
 *   | {type: "state", playing: boolean, stops: number, carryOn: boolean, watchesFiles: boolean}
 *   | {type: "controls", controls: Control[]} | {type: "problems", problems: SentProblem[]}
 *   | {type: "output", text: string, parts: [number, number][]} | ({type: "reply", id: number} & Reply)} Notice
 */

export {};
