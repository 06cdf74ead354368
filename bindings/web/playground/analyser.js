// Puts the editor's questions to a worker, one at a time, and replaces a worker that fails or takes too long.

/** @import { Problem } from "../src/types.js" */

/** @typedef {{kind: "problems" | "completions" | "hover", name: string, source: string, offset: number}} Question */
/** @typedef {{label: string, type: string, detail: string, doc: string}} Offer */

/** Milliseconds. */
const TIMEOUT = 10_000;
const NAME = "script.jnc";

/** Each answer is null if there is none, or if a later question is about another source. */
export class Analyser {
  /** @type {Worker | null} */
  #worker = null;
  /** @type {Promise<any>} */
  #queue = Promise.resolve();
  #latest = "";
  /** @type {string | null} A source that has defeated a worker, and is not tried again. */
  #refused = null;
  /** @type {import("./sandbox.js").Files} */
  #files = {};
  #module;

  /** @param {WebAssembly.Module} module */
  constructor(module) {
    this.#module = module;
  }

  /** @param {import("./sandbox.js").Files} files The scripts among them can be used from now on. */
  setFiles(files) {
    this.#files = Object.fromEntries(Object.entries(files).filter(([path]) => /\.jnc$/i.test(path)));
    this.#queue = this.#queue.then(() => {
      this.#worker?.terminate();
      this.#worker = null;
    });
  }

  /**
   * @param {string} source
   * @returns {Promise<Problem[] | null>} With no place for one that is in another file.
   */
  async problems(source) {
    /** @type {Problem[] | null} */
    const problems = await this.#ask("problems", source, 0);
    return problems?.map((problem) => (problem.place?.file === NAME ? problem : { ...problem, place: null })) ?? null;
  }

  /**
   * @param {string} source
   * @param {number} offset
   * @returns {Promise<{from: number, to: number, options: Offer[]} | null>}
   */
  completions(source, offset) {
    return this.#ask("completions", source, offset);
  }

  /**
   * @param {string} source
   * @param {number} offset
   * @returns {Promise<{from: number, to: number, markdown: string} | null>}
   */
  hover(source, offset) {
    return this.#ask("hover", source, offset);
  }

  /**
   * @param {Question["kind"]} kind
   * @param {string} source
   * @param {number} offset
   */
  #ask(kind, source, offset) {
    // The analysis drops a byte-order mark, which would move every offset.
    const question = { kind, name: NAME, source: source.replace(/^\uFEFF/, " "), offset };
    this.#latest = question.source;
    const isWanted = () => question.source === this.#latest && question.source !== this.#refused;
    return (this.#queue = this.#queue.then(() => (isWanted() ? this.#send(question) : null)));
  }

  /** @param {Question} question */
  #send(question) {
    if (!this.#worker) {
      this.#worker = new Worker("analysis-worker.js", { type: "module" });
      this.#worker.postMessage({ module: this.#module, files: this.#files });
    }
    const worker = this.#worker;
    return new Promise((resolve) => {
      const fail = () => {
        clearTimeout(timer);
        worker.terminate();
        [this.#worker, this.#refused] = [null, question.source];
        resolve(null);
      };
      const timer = setTimeout(fail, TIMEOUT);
      worker.onerror = fail;
      worker.onmessage = ({ data }) => {
        clearTimeout(timer);
        resolve(data);
      };
      worker.postMessage(question);
    });
  }
}
