import { Film } from "../film/film.js";
import { Connection } from "./connection.js";
import { Keys } from "./keys.js";
import { located } from "./places.js";

/** @import { Setting } from "../film/types.js" */
/** @import { Answer, BodyCard, Control, Notice, Problem, SentProblem } from "./types.js" */

/** The server drops a tab whose message passes 1 MiB, and JSON may spend six bytes on a character. */
const LONGEST_ENTRY = 150_000;

/**
 * A scene that runs in a server. Each request that changes it carries the playhead's step: the server seeks to it,
 * and the film is truncated there.
 *
 * Events: `frames`, `film` (a new one; `detail.step` is the moment to show), `cut` (`detail.step`), `state`,
 * `controls`, `problems` and `output` (`detail` lists texts, each with its step).
 */
export class Live extends EventTarget {
  film = new Film();
  /** @type {Film | null} The run before the last save or slider. */
  ghost = null;
  /** Whether the server is stepping. */
  playing = false;
  /** How often the server has stopped by itself. */
  stops = 0;
  /** Whether a save or a slider changes the scene in place, instead of replaying it. */
  carryOn = false;
  watchesFiles = true;
  /** @type {Control[]} */
  controls = [];

  /** @type {SentProblem[]} */
  #problems = [];
  /** Where chunks go: the film, or one that is not shown yet. */
  #receiving = this.film;
  #keys = new Keys();
  /** @type {{id: number, name: string | undefined} | null} */
  #dragged = null;
  #connection = new Connection(
    (message) => this.#receive(message),
    () => {
      this.playing &&= this.connected;
      this.#announce("state");
    },
  );

  constructor() {
    super();
    // A key that is released in another window sends this one no event.
    addEventListener("blur", () => {
      for (const name of this.#keys.releaseAll(this.controls)) this.setInput(name, 0, null);
    });
  }

  get connected() {
    return this.#connection.isOpen;
  }

  /** @returns {Problem[]} The current ones. */
  get problems() {
    return this.#problems.map((problem) => located(problem, this.film));
  }

  play() {
    this.#connection.send({ type: "play", stops: this.stops });
  }

  pause() {
    this.#connection.send({ type: "pause" });
  }

  /** Pauses, and adds one step to the film. */
  step() {
    this.#connection.send({ type: "step" });
  }

  restart() {
    this.#connection.send({ type: "restart" });
  }

  /** @param {number} step The playhead's step, to which a save replays. */
  at(step) {
    this.#connection.send({ type: "at", step: whole(step) });
  }

  /** @param {boolean} carryOn */
  setCarryOn(carryOn) {
    this.#connection.send({ type: "carryOn", carryOn });
  }

  /**
   * @param {string} name
   * @param {Setting} value
   * @param {string} unit
   * @param {number} step
   */
  setParam(name, value, unit, step) {
    return this.#ask({ type: "param", name, value, unit, step: whole(step) }, String(value));
  }

  /**
   * @param {string} name
   * @param {number} value
   * @param {number | null} step Null for the film's end.
   */
  setInput(name, value, step) {
    this.#connection.send({ type: "input", name, value, step: step === null ? null : whole(step) });
  }

  /**
   * @param {KeyboardEvent} event
   * @param {boolean} isDown
   * @param {number} step
   * @returns {boolean} Whether the scene uses the key.
   */
  key(event, isDown, step) {
    const changes = this.#keys.change(event, isDown, this.controls);
    for (const [name, value] of changes ?? []) this.setInput(name, value, isDown ? step : null);
    return changes !== null;
  }

  /**
   * @param {number} id
   * @param {ArrayLike<number>} grip A point in the body's frame.
   * @param {ArrayLike<number>} goal A point in the world.
   * @param {number} step
   */
  drag(id, grip, goal, step) {
    const isNew = this.#dragged?.id !== id;
    if (isNew) this.#dragged = { id, name: this.#nameOf(id, step) };
    const body = this.#dragged?.name;
    if (body === undefined) return;
    const points = { grip: Array.from(grip), goal: Array.from(goal) };
    this.#connection.send({ type: "drag", body, ...points, step: isNew ? whole(step) : null });
  }

  release() {
    this.#dragged = null;
    this.#connection.send({ type: "release" });
  }

  /**
   * Uses a body, as `interact` does.
   * @param {number} id
   * @param {number} step
   * @returns {Promise<Answer | null>} Null if there is no such body at that step.
   */
  async interact(id, step) {
    const name = this.#nameOf(id, step);
    return name === undefined ? null : this.enter(`(interact ${quoted(name)})`, step);
  }

  /**
   * Evaluates forms, as the REPL does.
   * @param {string} text
   * @param {number} step
   */
  enter(text, step) {
    return this.#ask({ type: "enter", text, step: whole(step) }, text);
  }

  /**
   * @param {object} request
   * @param {string} typed What the user has written in it.
   * @returns {Promise<Answer>}
   */
  async #ask(request, typed) {
    /** @type {(message: string, hint: string) => Answer} */
    const refusal = (message, hint) => ({ problems: [{ severity: "error", message, hint, place: null }] });
    if (typed.length > LONGEST_ENTRY) return refusal("the entry is too long", "put it in a file");
    const reply = await this.#connection.ask(request);
    if (!reply) return refusal("the scene is no longer running", "start the viewer again");
    if (reply.problems) return { problems: reply.problems.map((problem) => located(problem, this.film)) };
    return { value: reply.value ?? "" };
  }

  /**
   * What a body carries, and what acted on it in the step that led to this one.
   * @param {number} id
   * @param {number} step
   * @returns {Promise<BodyCard>}
   */
  async why(id, step) {
    const body = this.#nameOf(id, step);
    const reply = body === undefined ? null : await this.#connection.ask({ type: "why", body, step: whole(step) });
    const influences = (reply?.influences ?? []).map((influence) => located(influence, this.film));
    return { influences, tags: reply?.tags ?? [], data: reply?.data ?? [] };
  }

  /** @param {Notice | Uint8Array<ArrayBuffer>} message */
  async #receive(message) {
    if (message instanceof Uint8Array) {
      await this.#receiving.append(message);
      if (this.#receiving === this.film) this.#announce("frames");
      return;
    }
    switch (message.type) {
      case "begin":
        this.#receiving = new Film();
        break;
      case "ghost":
        this.ghost = this.#receiving;
        break;
      case "show":
        if (message.leavesGhost) this.ghost = this.film;
        this.film = this.#receiving;
        this.#announce("film", { step: message.step });
        break;
      case "cut":
        this.#receiving.cut(message.step);
        if (this.#receiving === this.film) this.#announce("cut", { step: message.step });
        break;
      case "forget":
        this.#receiving.forgetBefore(message.step);
        break;
      case "state":
        ({ playing: this.playing, stops: this.stops, carryOn: this.carryOn, watchesFiles: this.watchesFiles } = message);
        this.#announce("state");
        break;
      case "controls":
        this.controls = message.controls;
        this.#announce("controls");
        break;
      case "problems":
        this.#problems = message.problems;
        this.#announce("problems");
        break;
      case "output": {
        let end = 0;
        const parts = message.parts.map(([step, length]) => ({ step, text: message.text.slice(end, (end += length)) }));
        this.#announce("output", parts);
      }
    }
  }

  /**
   * @param {string} type
   * @param {unknown} [detail]
   */
  #announce(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  /**
   * @param {number} id
   * @param {number} step
   */
  #nameOf(id, step) {
    const { film } = this;
    if (film.last < film.first) return undefined;
    const frame = film.frame(Math.min(Math.max(whole(step), film.first), film.last));
    return frame.bodies.find((body) => body.id === id)?.name;
  }
}

/**
 * A string as a script writes it. JSON's escapes will not do, since scripts have no `\b` or `\f`.
 * @param {string} text
 */
function quoted(text) {
  return `"${text.replace(/["\\\p{Cc}]/gu, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`)}"`;
}

/** @param {number} step */
function whole(step) {
  return Math.max(0, Math.round(step));
}
