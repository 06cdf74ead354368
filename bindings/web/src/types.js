// The plain objects that cross to and from the module. `../rust/src/records.rs` makes those that come from it.

/**
 * A value for a script, in SI units. An array is a vector, an object is a map with keywords for its keys, and
 * `Symbol.for("trot")` is the keyword `:trot`.
 * @typedef {null | undefined | boolean | number | string | symbol | object} Input
 */

/** @typedef {[number, number, number]} Vector */

/**
 * @typedef {object} SceneOptions
 * @property {number} [seed] The seed of `random` and `noise`, whatever the script says.
 * @property {Record<string, Input>} [params] Values of `param`s. A string is read as by `--set`, such as `"40N"`.
 * @property {Record<string, string | Uint8Array>} [files] What the script may `use` and read, by path.
 * @property {Limits} [limits]
 */

/**
 * @typedef {object} Limits Passing one is an error with a place.
 * @property {number} [instructions] In one step, or in one `eval`. 500 million by default.
 * @property {number} [memory] Bytes of script memory. 1 GiB by default.
 * @property {number} [callDepth] Calls in progress. 100,000 by default.
 * @property {number} [fileSize] Bytes in a source or data file. 64 MiB by default.
 * @property {number} [tasks] At one time. 1,000,000 by default.
 * @property {number} [bodies] Bodies and soft-body vertices at one time. 200,000 by default.
 */

/**
 * @typedef {object} Report What scripts have done since the last report.
 * @property {string} output What they have printed.
 * @property {SceneEvent[]} events What they have emitted.
 * @property {Problem[]} warnings
 * @property {boolean} halted Whether one has called `halt`.
 */

/**
 * @typedef {object} SceneEvent
 * @property {string} type
 * @property {number} time In seconds.
 * @property {any} data
 */

/**
 * @typedef {object} Problem
 * @property {"error" | "warning"} severity
 * @property {string} message
 * @property {string | null} hint What to do about it.
 * @property {Place | null} place
 * @property {number | null} time The scene's time, if it arose while a script ran.
 * @property {string} text All of this, with the calls that led there.
 */

/**
 * @typedef {object} Place
 * @property {string} file
 * @property {number} line From 1.
 * @property {number} column From 1, in characters.
 * @property {number} from An index into the source, less any byte-order mark and carriage returns.
 * @property {number} to
 * @property {string | null} label A few words on what is there.
 */

/**
 * @typedef {object} Body
 * @property {number} id No other body of the run has had it.
 * @property {string} name
 * @property {"dynamic" | "kinematic" | "fixed"} kind
 * @property {Vector | null} color In sRGB, from 0 to 1.
 * @property {number} opacity
 * @property {Vector} scale How much larger it is drawn.
 * @property {Shape[]} shapes Those that are drawn. A mesh gives one for each of its materials, with no texture.
 */

/**
 * It looks along -z with +y up, as a camera of three.js does.
 * @typedef {object} Camera
 * @property {string} name
 * @property {Vector} position
 * @property {[number, number, number, number]} rotation
 * @property {number} fov Vertical, in radians.
 */

/**
 * A shape in its body's frame. Heights lie along y, from tip to tip, and a plane is everything below y = 0.
 * @typedef {{position: Vector, rotation: [number, number, number, number], color: Vector | null} & (
 *   | {type: "ball", radius: number}
 *   | {type: "box", size: Vector}
 *   | {type: "capsule" | "cone" | "cylinder", radius: number, height: number}
 *   | {type: "mesh", vertices: number[], triangles: number[]}
 *   | {type: "plane"}
 * )} Shape
 */

/**
 * @typedef {object} Example
 * @property {string} name
 * @property {string} summary
 * @property {string} source
 */

export {};
