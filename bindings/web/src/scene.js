import * as wasm from "../wasm/jounce.js";
import { bytes, checkOptions, copied, namedValues, plain, sandboxOf, text, whole } from "./arguments.js";
import { JounceError } from "./error.js";
import { init } from "./module.js";

/** @import { Body, Camera, Example, Input, Problem, Report, SceneOptions } from "./types.js" */

/** The numbers in a pose: x, y and z, and then a quaternion's x, y, z and w. */
export const POSE_SIZE = 7;

/**
 * The built-in examples.
 * @returns {Promise<Example[]>}
 */
export async function examples() {
  await init();
  return wasm.examples();
}

/** A world and the scripts that drive it. */
export class Scene {
  /** @type {wasm.Scene | null} */
  #scene;

  /**
   * @private
   * @param {wasm.Scene} scene
   */
  constructor(scene) {
    if (!(scene instanceof wasm.Scene)) throw new TypeError("use `await Scene.create(source)` to make a scene");
    this.#scene = scene;
  }

  /**
   * A built-in example, at time 0.
   * @param {string} example Its name, such as `"rocket"`.
   * @param {SceneOptions} [options]
   * @returns {Promise<Scene>}
   */
  static async load(example, options = {}) {
    await init();
    const { name, source } = wasm.example(text("the example's name", example));
    return Scene.create(source, { name: `${name}.jnc`, ...plain("the options", options) });
  }

  /**
   * A script's scene, at time 0.
   * @param {string | Uint8Array} source Its text, or the bytes of its file.
   * @param {SceneOptions & {name?: string}} [options] Errors call the source by its `name`.
   * @returns {Promise<Scene>}
   */
  static async create(source, options = {}) {
    checkOptions(options, ["seed", "params", "files", "limits", "name"]);
    const { name = "scene.jnc", seed, params = {} } = options;
    if (seed !== undefined) whole("the seed", seed);
    await init();
    const script = bytes("the source", source);
    return new Scene(new wasm.Scene(sandboxOf(options), text("the name", name), script, seed, namedValues(params)));
  }

  /** The seconds that have passed in the scene. */
  get time() {
    return this.#live.time();
  }

  /** The steps in a second. */
  get rate() {
    return this.#live.rate();
  }

  /** The seconds of the script's `(scene :for …)`, if it has that. Steps can go on beyond it. */
  get duration() {
    return this.#live.duration() ?? null;
  }

  /**
   * Takes fixed steps, and stops early at a `halt`. That ends every program, but further steps still move the bodies.
   * @param {number} [count]
   * @returns {Report}
   * @throws {JounceError} After a step in which a program fails. The others can go on.
   */
  step(count = 1) {
    return checked(this.#live.step(whole("the count of steps", count)));
  }

  /**
   * Takes the steps that fit in a frame, and interpolates the poses by the time that is left over.
   * @param {number} seconds The frame's length. It counts for at most 0.25 s.
   * @returns {Report}
   * @throws {JounceError} If a program fails. The others can go on.
   */
  advance(seconds) {
    if (typeof seconds !== "number") throw new TypeError("the frame's length must be a number of seconds");
    return checked(this.#live.advance(seconds));
  }

  /**
   * Evaluates forms that take no time, and gives the last one's value in SI units. A keyword is a string, a vector is
   * an array, and a map is an object if its keys are keywords and otherwise a `Map`.
   * @param {string} source
   * @returns {any}
   */
  eval(source) {
    return this.#live.evaluate(text("the source", source));
  }

  /**
   * Starts a program, which may take time. If it fails once it has begun, `step` or `advance` throws the error.
   * @param {string} source
   * @param {{target?: string, params?: Record<string, Input>}} [options] Its body, and values for names that it uses.
   */
  run(source, options = {}) {
    checkOptions(options, ["target", "params"]);
    const { target, params = {} } = options;
    if (target !== undefined) text("the target", target);
    this.#live.run(text("the source", source), target, namedValues(params));
  }

  /**
   * Gives a `param` a new value. A string is read as by `--set`, such as `"40N"`.
   * @param {string} name
   * @param {Input} value
   */
  setParam(name, value) {
    this.#live.set_param(text("the parameter's name", name), copied(value));
  }

  /**
   * Sets an input action, from the next step on.
   * @param {string} name
   * @param {number | boolean | [number, number]} value
   */
  setInput(name, value) {
    this.#live.set_input(text("the input's name", name), copied(value));
  }

  /**
   * Sends an event, which scripts get in the next step.
   * @param {string} type
   * @param {object | null} [data] A plain object or a `Map`, whose entries the event gets beside its `:type`.
   */
  emit(type, data) {
    if (data !== undefined && data !== null && !(data instanceof Map)) plain("the event's data", data);
    this.#live.emit(text("the event's type", type), copied(data));
  }

  /** The hash of the scene's state, as `jounce run --hash` prints it. */
  hash() {
    return this.#live.hash();
  }

  /**
   * A new array with `POSE_SIZE` numbers for each rigid body, in the order of `ids` and `bodies`.
   * @returns {Float64Array}
   */
  poses() {
    return this.#live.poses();
  }

  /**
   * Each rigid body's id. Read it in each frame to see which have come and gone.
   * @returns {Float64Array}
   */
  ids() {
    return this.#live.ids();
  }

  /**
   * Each rigid body, with what it takes to draw it.
   * @returns {Body[]}
   */
  bodies() {
    return this.#live.bodies();
  }

  /**
   * The camera to look through, if the script has made one.
   * @returns {Camera | null}
   */
  camera() {
    return this.#live.camera();
  }

  /** Frees the scene's memory now, and not when it is garbage collected. */
  free() {
    this.#scene?.free();
    this.#scene = null;
  }

  get #live() {
    if (!this.#scene) throw new TypeError("the scene has been freed");
    return this.#scene;
  }
}

/**
 * @param {(Report & {errors: Problem[]}) | null} outcome Null if there is nothing to report.
 * @returns {Report}
 */
function checked(outcome) {
  if (!outcome) return { output: "", events: [], warnings: [], halted: false };
  const { errors, ...report } = outcome;
  if (errors.length > 0) throw new JounceError(errors, report);
  return report;
}
