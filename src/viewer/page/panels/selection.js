/** @import { Frame } from "../film/types.js" */
/** @import { Stage } from "../stage/stage.js" */
import { find, setText, toggle } from "./dom.js";
import { vector } from "./numbers.js";

/** A click below this fraction of the stage's height sends the card to the top, where there is more room. */
const LOW = 0.55;

/** The card of the body that was clicked. */
export class Selection {
  /** @type {number | null} */
  id = null;
  /** A new film numbers its bodies anew, so the selection is kept by name. */
  #name = "";
  #following = false;
  /** How far down the stage the latest press was, from 0 to 1. The card keeps clear of it. */
  #press = 0;
  #card = find("section", "body");
  #heading = find("h2", "body-name");
  #position = find("p", "body-position");
  #stage;
  #redraw;
  #setFollowing;

  /**
   * @param {Stage | null} stage
   * @param {() => void} redraw asks for another `update`
   */
  constructor(stage, redraw) {
    this.#stage = stage;
    this.#redraw = redraw;
    this.#setFollowing = toggle(find("button", "follow"), false, (on) => {
      this.#following = on;
      this.#point(this.id);
    });
    find("button", "deselect").onclick = () => this.select(null);
    const canvas = find("canvas", "stage");
    canvas.addEventListener("pointerdown", ({ offsetY }) => (this.#press = offsetY / canvas.clientHeight));
  }

  /** @param {number | null} id */
  select(id) {
    this.#name = "";
    this.#card.classList.toggle("high", this.#press > LOW);
    find("div", "overlay").style.setProperty("--press", `${100 * this.#press}cqh`);
    if (id === null) this.stopFollowing();
    this.#point(id);
  }

  stopFollowing() {
    this.#setFollowing(false);
  }

  /** @param {Frame} frame */
  update({ bodies, poses }) {
    this.#card.hidden = this.id === null;
    if (this.id === null) return;
    const index = bodies.findIndex(({ id, name }) => (this.#name ? name === this.#name : id === this.id));
    if (index < 0) {
      setText(this.#position, "not in the scene at this moment");
      return;
    }
    const { id, name } = bodies[index];
    if (id !== this.id) this.#point(id);
    this.#name = name;
    setText(this.#heading, name);
    setText(this.#position, `at ${vector([...poses.subarray(7 * index, 7 * index + 3)], 3)} m`);
  }

  /** @param {number | null} id */
  #point(id) {
    this.id = id;
    this.#stage?.select(id);
    this.#stage?.follow(this.#following ? id : null);
    this.#redraw();
  }
}
