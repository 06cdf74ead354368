export { JounceError } from "./error.js";
export { init } from "./module.js";
export { POSE_SIZE, Scene, examples } from "./scene.js";

/** @typedef {import("./types.js").Body} Body */
/** @typedef {import("./types.js").Camera} Camera */
/** @typedef {import("./types.js").Example} Example */
/** @typedef {import("./types.js").Input} Input */
/** @typedef {import("./types.js").Limits} Limits */
/** @typedef {import("./types.js").Place} Place */
/** @typedef {import("./types.js").Problem} Problem */
/** @typedef {import("./types.js").Report} Report */
/** @typedef {import("./types.js").SceneEvent} SceneEvent */
/** @typedef {import("./types.js").SceneOptions} SceneOptions */
/** @typedef {import("./types.js").Shape} Shape */
