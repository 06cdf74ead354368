// Mouse, pen and touch: a click picks, and a drag moves a body or the camera.

/** @import { Camera } from "./camera.js" */
/** @import { Hit } from "./picking.js" */

/**
 * @typedef {object} Actions
 * @property {(x: number, y: number) => Hit | null} hitAt
 * @property {(id: number | null) => void} pick
 * @property {((hit: Hit, target: number[]) => void) | null} drag Null if bodies cannot be dragged.
 * @property {() => void} release
 * @property {() => void} cameraMoved
 */

/** A press that moves fewer pixels than this is a click. */
const SLOP = 4;
/** Pixels for each unit of a wheel's three modes. */
const WHEEL_UNITS = [1, 16, 400];

export class Gestures {
  #canvas;
  #camera;
  #actions;
  /** @type {Map<number, number[]>} Where each pointer that is down was last seen. */
  #pointers = new Map();
  /** @type {"click" | "body" | "orbit" | "pan"} */
  #mode = "orbit";
  /** @type {Hit | null} */
  #hit = null;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Camera} camera
   * @param {Actions} actions
   */
  constructor(canvas, camera, actions) {
    this.#canvas = canvas;
    this.#camera = camera;
    this.#actions = actions;
    canvas.style.touchAction = "none";
    canvas.addEventListener("pointerdown", (event) => this.#press(event));
    canvas.addEventListener("pointermove", (event) => this.#move(event));
    canvas.addEventListener("pointerup", (event) => this.#lift(event));
    canvas.addEventListener("pointercancel", (event) => this.#lift(event));
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  }

  /** @param {PointerEvent} event */
  #press(event) {
    this.#canvas.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
    this.#letGo();
    this.#mode = this.#pointers.size > 1 || event.button !== 0 || event.shiftKey ? "pan" : "click";
    this.#hit = this.#mode === "click" ? this.#actions.hitAt(event.offsetX, event.offsetY) : null;
  }

  /** @param {PointerEvent} event */
  #move({ pointerId, offsetX: x, offsetY: y }) {
    const before = this.#pointers.get(pointerId);
    if (!before) return;
    const [dx, dy] = [x - before[0], y - before[1]];
    const { drag, cameraMoved } = this.#actions;
    if (this.#mode === "click") {
      if (Math.hypot(dx, dy) < SLOP) return;
      this.#mode = drag && this.#hit?.dynamic ? "body" : "orbit";
      this.#canvas.style.cursor = "grabbing";
    }
    this.#pointers.set(pointerId, [x, y]);
    if (this.#mode === "body" && this.#hit) return drag?.(this.#hit, this.#camera.beside(x, y, this.#hit.point));

    if (this.#mode === "orbit") this.#camera.orbit(dx, dy);
    else this.#camera.pan(dx / this.#pointers.size, dy / this.#pointers.size);
    const other = [...this.#pointers].find(([id]) => id !== pointerId)?.[1];
    if (other) {
      const [was, is] = [before, [x, y]].map((at) => Math.max(Math.hypot(at[0] - other[0], at[1] - other[1]), 1));
      this.#camera.zoom(was / is);
    }
    cameraMoved();
  }

  /** @param {PointerEvent} event */
  #lift(event) {
    if (!this.#pointers.delete(event.pointerId)) return;
    if (this.#mode === "click" && event.type === "pointerup") this.#actions.pick(this.#hit?.id ?? null);
    this.#letGo();
  }

  #letGo() {
    if (this.#mode === "body") this.#actions.release();
    this.#mode = "orbit";
    this.#canvas.style.cursor = "";
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    // A pinch on a trackpad comes as small turns of the wheel with Ctrl held.
    this.#camera.zoom(Math.exp(event.deltaY * WHEEL_UNITS[event.deltaMode] * (event.ctrlKey ? 0.01 : 0.0015)));
    this.#actions.cameraMoved();
  }
}
