/** @import { Film } from "../film/film.js" */
/** @import { Frame } from "../film/types.js" */
/** @import { Place, Problem } from "../live/types.js" */
import { baseName, find, make, setText } from "./dom.js";
import { Listing } from "./listing.js";
import { brief } from "./numbers.js";
import { explain } from "./problems.js";

/** @typedef {{ name: string, text: string }} Text */

/** The scene's files as they were at the playhead, with the running forms highlighted and each problem at its line. */
export class Source {
  #chooser = find("select", "files");
  #code = find("div", "code");
  #version = find("p", "version");
  #listing = new Listing("");
  /** @type {Text[]} */
  #running = [];
  /** @type {Problem[]} */
  #problems = [];
  /**
   * The running texts, except that a file which failed to load is shown in place of its last good version.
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
   * @param {Film} film
   * @param {Frame} frame
   */
  update(film, { step, sources, running }) {
    const isKnown = (/** @type {Text} */ { name, text }, /** @type {number} */ i) =>
      name === this.#running[i].name && text === this.#running[i].text;
    if (sources.length !== this.#running.length || !sources.every(isKnown)) {
      this.#running = [...sources];
      this.#list(this.#shown?.name);
    }
    this.#noteVersion(film, step);
    const here = running.filter((span) => sources[span.source]?.text === this.#shown?.text);
    // Many tasks may be running one form.
    const distinct = new Map(here.map((span) => [`${span.start}-${span.end}`, span]));
    const lit = new Set([...distinct.values()].flatMap((span) => this.#listing.within(span)));
    for (const element of this.#lit) if (!lit.has(element)) element.classList.remove("lit");
    for (const element of lit) if (!this.#lit.has(element)) element.classList.add("lit");
    this.#lit = lit;
  }

  /** @type {(film: Film, step: number) => void} Says so if the text shown is not the file's latest. */
  #noteVersion(film, step) {
    const shown = this.#shown;
    const latest = film.sources.findLast(({ name }) => name === shown?.name);
    const isRefused = this.#problems.some(({ place }) => place?.isRefused && place.source.text === shown?.text);
    const save = film.nextSave(step);
    const when = save === undefined ? "" : ` at ${brief(save / film.rate)} s`;
    this.#version.hidden = !latest || latest.text === shown?.text || isRefused;
    setText(this.#version, `As it was before the save${when}`);
  }

  /** @param {Problem[]} problems */
  setProblems(problems) {
    this.#problems = problems;
    const place = problems.find(({ severity }) => severity === "error")?.place;
    this.#list(place?.source.name ?? this.#shown?.name);
    if (place && place.source.text === this.#shown?.text) this.#scrollTo(place.line);
  }

  /** @param {Place} place It may be in another version of its file than the one shown. */
  reveal({ source, line }) {
    this.#onReveal();
    this.#showText(source);
    this.#scrollTo(line);
  }

  /** @param {string | undefined} name the file to show */
  #list(name) {
    const texts = new Map(this.#running.map(({ name, text }) => [name, text]));
    for (const { place } of this.#problems) if (place?.isRefused) texts.set(place.source.name, place.source.text);
    this.#files = [...texts].map(([name, text]) => ({ name, text }));
    this.#chooser.replaceChildren(...this.#files.map(({ name }) => new Option(baseName(name), name)));
    this.#chooser.disabled = this.#files.length < 2;
    this.#show(name);
  }

  /** @param {string | undefined} name */
  #show(name) {
    this.#showText(this.#files.find((file) => file.name === name) ?? this.#files[0]);
  }

  /** @param {Text | undefined} file */
  #showText(file) {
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
    const { place, severity } = problem;
    if (!place || place.source.name !== this.#shown?.name || place.source.text !== this.#shown.text) return;
    for (const element of this.#listing.within(place)) element.classList.add("faulty", severity);
    this.#line(place.line).after(make("p", { className: `remark ${severity}` }, ...explain(problem)));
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
