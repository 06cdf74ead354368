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

  /** @param {(text: string) => Promise<Answer>} evaluate */
  constructor(evaluate) {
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

  /** @param {string} text */
  print(text) {
    this.#add("", text);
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
    const log = this.#log;
    const isAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 8;
    log.append(make("div", { className }, ...content));
    if (log.childElementCount > LONGEST_LOG) log.firstElementChild?.remove();
    if (isAtEnd) log.scrollTop = log.scrollHeight;
  }
}
