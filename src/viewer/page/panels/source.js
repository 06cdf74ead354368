/** @import { Span } from "../film/types.js" */
/** @import { Problem } from "../live/types.js" */
import { baseName, find, make } from "./dom.js";
import { Listing } from "./listing.js";
import { explain } from "./problems.js";

/** @typedef {{ name: string, text: string }} Text */

/** The scene's files, with the running forms lit and each problem in its place. */
export class Source {
  #chooser = find("select", "files");
  #code = find("div", "code");
  #listing = new Listing("");
  /** @type {Text[]} */
  #running = [];
  /** @type {Problem[]} */
  #problems = [];
  /**
   * What runs, except that a file which failed to load stands in for its last good text.
   * @type {Text[]}
   */
  #files = [];
  /** @type {Text | undefined} */
  #shown;
  /** @type {Set<HTMLElement>} */
  #lit = new Set();
  #onReveal;
  #redraw;

  /**
   * @param {() => void} onReveal must bring the panel into sight
   * @param {() => void} redraw asks for another `update`
   */
  constructor(onReveal, redraw) {
    this.#onReveal = onReveal;
    this.#redraw = redraw;
    this.#chooser.onchange = () => this.#show(this.#chooser.value);
  }

  /**
   * @param {Text[]} sources
   * @param {Span[]} running
   */
  update(sources, running) {
    const isKnown = (/** @type {Text} */ { name, text }, /** @type {number} */ i) =>
      name === this.#running[i].name && text === this.#running[i].text;
    if (sources.length !== this.#running.length || !sources.every(isKnown)) {
      this.#running = [...sources];
      this.#list(this.#shown?.name);
    }
    const here = running.filter((span) => sources[span.source]?.text === this.#shown?.text);
    // Many tasks may be running one form.
    const distinct = new Map(here.map((span) => [`${span.start}-${span.end}`, span]));
    const lit = new Set([...distinct.values()].flatMap((span) => this.#listing.within(span)));
    for (const element of this.#lit) if (!lit.has(element)) element.classList.remove("lit");
    for (const element of lit) if (!this.#lit.has(element)) element.classList.add("lit");
    this.#lit = lit;
  }

  /** @param {Problem[]} problems */
  setProblems(problems) {
    this.#problems = problems;
    const error = problems.find(({ severity }) => severity === "error");
    this.#list(error?.file ?? this.#shown?.name);
    if (error?.line && error.file === this.#shown?.name) this.#scrollTo(error.line);
  }

  /**
   * @param {string} file
   * @param {number} line from 1
   */
  reveal(file, line) {
    this.#onReveal();
    this.#show(file);
    if (file === this.#shown?.name) this.#scrollTo(line);
  }

  /** @param {string | undefined} name the file to show */
  #list(name) {
    const texts = new Map(this.#running.map(({ name, text }) => [name, text]));
    for (const { file, text } of this.#problems) if (file && text !== undefined) texts.set(file, text);
    this.#files = [...texts].map(([name, text]) => ({ name, text }));
    this.#chooser.replaceChildren(...this.#files.map(({ name }) => new Option(baseName(name), name)));
    this.#chooser.disabled = this.#files.length < 2;
    this.#show(name);
  }

  /** @param {string | undefined} name */
  #show(name) {
    const file = this.#files.find((file) => file.name === name) ?? this.#files[0];
    const scrolled = file?.name === this.#shown?.name ? this.#code.scrollTop : 0;
    this.#shown = file;
    this.#chooser.value = this.#chooser.title = file?.name ?? "";
    this.#listing = new Listing(file?.text ?? "");
    this.#code.replaceChildren();
    for (const line of this.#listing.lines) this.#code.append(line);
    for (const problem of this.#problems.toReversed()) this.#annotate(problem);
    this.#code.scrollTop = scrolled;
    this.#redraw();
  }

  /** @param {Problem} problem */
  #annotate(problem) {
    const { file, line, span, severity } = problem;
    if (!span || !line || file !== this.#shown?.name) return;
    if ((problem.text ?? this.#running[span.source]?.text) !== this.#shown.text) return;
    for (const element of this.#listing.within(span)) element.classList.add("faulty", severity);
    this.#line(line).after(make("p", { className: `remark ${severity}` }, ...explain(problem)));
  }

  /** @param {number} number */
  #scrollTo(number) {
    const line = this.#line(number);
    this.#code.querySelector(".visited")?.classList.remove("visited");
    line.classList.add("visited");
    this.#code.scrollTop = line.offsetTop - this.#code.clientHeight / 3;
  }

  /** @param {number} number */
  #line(number) {
    const { lines } = this.#listing;
    return lines[Math.min(number, lines.length) - 1];
  }
}
