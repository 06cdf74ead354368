/** @import { Film } from "../film/film.js" */
import { Chart } from "./chart.js";
import { find } from "./dom.js";

/** While a live run grows, its curves may take this fraction of the page's time. */
const DRAWING_SHARE = 0.05;

/** A chart for each record. Only the visible ones are drawn. */
export class Plots {
  #panel = find("section", "plots");
  /** @type {Map<Element, Chart>} */
  #charts = new Map();
  /** @type {Set<Element>} */
  #inSight = new Set();
  #columns = "";
  #stale = true;
  #restUntil = 0;
  #sight;
  #onSeek;
  #redraw;

  /**
   * @param {(time: number) => void} onSeek
   * @param {() => void} redraw asks for another `update`
   */
  constructor(onSeek, redraw) {
    this.#onSeek = onSeek;
    this.#redraw = redraw;
    this.#sight = new IntersectionObserver((entries) => {
      for (const { target, isIntersecting } of entries) this.#inSight[isIntersecting ? "add" : "delete"](target);
      this.invalidate();
    });
    new ResizeObserver(() => this.invalidate()).observe(this.#panel);
  }

  /** The curves are out of date. */
  invalidate() {
    this.#stale = true;
    this.#redraw();
  }

  /**
   * @param {Film} film
   * @param {Film | null} ghost
   * @param {number} step
   */
  update(film, ghost, step) {
    if (this.#stale) this.#arrange(film);
    const charts = [...this.#inSight].flatMap((element) => this.#charts.get(element) ?? []);
    const began = performance.now();
    if (this.#stale && began >= this.#restUntil) {
      for (const chart of charts) chart.draw(film, ghost);
      this.#stale = false;
      this.#restUntil = began + Math.min((performance.now() - began) / DRAWING_SHARE, 1000);
    }
    if (this.#stale) this.#redraw();
    for (const chart of charts) chart.mark(film, step);
  }

  /**
   * Makes the charts anew if the columns have changed. The parts of a vector share one.
   * @param {Film} film
   */
  #arrange({ columns }) {
    const key = JSON.stringify(columns.map(({ name, unit }) => [name, unit]));
    if (key === this.#columns) return;
    this.#columns = key;

    /** @type {Map<string, { unit: string, names: string[] }>} */
    const records = new Map();
    for (const { name, unit } of columns) {
      const title = name.replace(/\.[xyzw]$/, "");
      const record = records.get(title) ?? { unit: unit ?? "", names: [] };
      record.names.push(name);
      records.set(title, record);
    }
    this.#sight.disconnect();
    this.#inSight.clear();
    this.#charts.clear();
    for (const [title, { unit, names }] of records) {
      const chart = new Chart(title, unit, names, this.#onSeek);
      this.#charts.set(chart.element, chart);
      this.#sight.observe(chart.element);
    }
    this.#panel.replaceChildren(...this.#charts.keys());
  }
}
