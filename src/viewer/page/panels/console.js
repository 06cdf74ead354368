/** @import { Answer } from "../live/types.js" */
import { find, make } from "./dom.js";
import { clamp } from "./numbers.js";
import { explain } from "./problems.js";

/** The log forgets what is older than this many messages. */
const LONGEST_LOG = 500;

/** The entry line, under a log of its answers and of what the script prints. */
export class Console {
  #log = find("div", "log");
  #entry = find("input", "entry");
  /** What has been entered, and last the line being written. */
  #history = [""];
  #place = 0;
  #step;

  /**
   * @param {(text: string) => Promise<Answer>} evaluate
   * @param {() => number} step gives the playhead's step
   */
  constructor(evaluate, step) {
    this.#step = step;
    find("form", "entry-form").onsubmit = (event) => {
      event.preventDefault();
      this.#submit(evaluate).catch(reportError);
    };
    this.#entry.onkeydown = (event) => {
      if (event.key === "Escape") this.#entry.blur();
      if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
      event.preventDefault();
      this.#recall(event.key === "ArrowUp" ? -1 : 1);
    };
  }

  /** @param {{step: number, text: string}[]} parts */
  print(parts) {
    const lines = parts.slice(-LONGEST_LOG).map(({ step, text }) => {
      const line = make("div", {}, text);
      line.dataset.step = String(step);
      return line;
    });
    this.#append(lines);
  }

  /** @param {number} step Output and answers after this step are removed, as that part of the run was discarded. */
  forgetAfter(step) {
    for (const line of this.#log.querySelectorAll("div")) if (Number(line.dataset.step) > step) line.remove();
  }

  /** Call when another run is shown. The arrow keys still recall the forms that were entered. */
  clear() {
    this.#log.replaceChildren();
  }

  /** @param {Answer["problems"]} problems */
  complain(problems = []) {
    for (const problem of problems) this.#add(problem.severity, ...explain(problem));
  }

  /** @param {(text: string) => Promise<Answer>} evaluate */
  async #submit(evaluate) {
    const text = this.#entry.value.trim();
    if (!text) return;
    this.#history = [...this.#history.slice(0, -1).filter((earlier) => earlier !== text), text, ""];
    this.#place = this.#history.length - 1;
    this.#entry.value = "";
    this.#log.scrollTop = this.#log.scrollHeight;
    this.#add("entered", text);
    const { value, problems } = await evaluate(text);
    if (value) this.#add("value", value);
    this.complain(problems);
  }

  /** @param {number} direction */
  #recall(direction) {
    const last = this.#history.length - 1;
    if (this.#place === last) this.#history[last] = this.#entry.value;
    this.#place = clamp(this.#place + direction, 0, last);
    this.#entry.value = this.#history[this.#place];
  }

  /**
   * @param {string} className
   * @param {(Node | string)[]} content
   */
  #add(className, ...content) {
    const line = make("div", { className }, ...content);
    line.dataset.step = String(this.#step());
    this.#append([line]);
  }

  /** @param {HTMLElement[]} lines */
  #append(lines) {
    const log = this.#log;
    const isAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 8;
    log.append(...lines);
    while (log.childElementCount > LONGEST_LOG) log.firstElementChild?.remove();
    if (isAtEnd) log.scrollTop = log.scrollHeight;
  }
}
