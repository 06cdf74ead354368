/** @import { Live } from "../live/live.js" */
/** @import { BodyCard, Influence, Place } from "../live/types.js" */
import { find, make, setText } from "./dom.js";
import { vector } from "./numbers.js";

/** Milliseconds between requests. Each may cost the server a seek, and nobody reads faster. */
const REST = 250;

/** What the selected body carries, and the table of what acts on it. */
export class Why {
  #data = find("dl", "body-data");
  #table = find("table", "why");
  #rows = find("tbody", "why-rows");
  /** @type {{ id: number | null, step: number }} */
  #wanted = { id: null, step: 0 };
  #stale = false;
  #asking = false;
  #live;
  #reveal;

  /**
   * @param {Live} live
   * @param {(place: Place) => void} reveal
   */
  constructor(live, reveal) {
    this.#live = live;
    this.#reveal = reveal;
    for (const type of ["film", "cut"]) live.addEventListener(type, () => (this.#stale = true));
  }

  /**
   * @param {number | null} id
   * @param {number} step
   */
  update(id, step) {
    if (id !== this.#wanted.id) this.#table.hidden = this.#data.hidden = true;
    this.#stale ||= id !== this.#wanted.id || step !== this.#wanted.step;
    this.#wanted = { id, step };
    this.#ask().catch(reportError);
  }

  async #ask() {
    if (this.#asking) return;
    this.#asking = true;
    while (this.#stale && this.#wanted.id !== null) {
      this.#stale = false;
      const { id, step } = this.#wanted;
      const card = await this.#live.why(id, step);
      // A link that is replaced between press and release would never be clicked.
      if (this.#rows.matches(":active")) this.#stale = true;
      else if (id === this.#wanted.id) this.#show(card);
      await new Promise((resolve) => setTimeout(resolve, REST));
    }
    this.#asking = false;
  }

  /** @param {BodyCard} card */
  #show({ influences, tags, data }) {
    const texts = [...(tags.length > 0 ? ["tags", tags.map((tag) => `:${tag}`).join(" ")] : []), ...data.flat()];
    this.#data.hidden = texts.length === 0;
    if (this.#data.childElementCount !== texts.length) {
      this.#data.replaceChildren(...texts.map((_, index) => make(index % 2 === 0 ? "dt" : "dd")));
    }
    texts.forEach((text, index) => setText(this.#data.children[index], text));
    this.#table.hidden = influences.length === 0;
    this.#rows.replaceChildren(...influences.map((influence) => this.#row(influence)));
  }

  /** @param {Influence} influence */
  #row({ source, label, force, torque, place }) {
    const cause = make("td", {}, make("span", { className: "cause" }, `${source} ${label}`.trim()));
    if (place) {
      const onclick = () => this.#reveal(place);
      cause.append(" ", make("button", { className: "link", onclick }, `line ${place.line}`));
    }
    return make("tr", {}, cause, loadCell(force), loadCell(torque));
  }
}

/** @param {number[]} load */
function loadCell(load) {
  const size = Math.hypot(...load);
  const decimals = size >= 100 ? 0 : size >= 10 ? 1 : size >= 0.1 ? 2 : 4;
  return make("td", { className: "number" }, size < 5e-5 ? "–" : vector(load, decimals));
}
