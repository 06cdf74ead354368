// A source text as numbered, coloured lines, in which spans can be marked.

import { make } from "./dom.js";

/** Past this many characters a text is mostly data, and would only slow the page. */
const LONGEST = 200_000;

/** Every character belongs to one token, so a broken text is listed too. */
const TOKEN = /;.*|"(?:\\[^]|[^"\\])*"?|[\s,]+|[()[\]{}'`~@]|[^\s,;"()[\]{}]+/g;

/** @type {[RegExp, string][]} */
const KINDS = [
  [/^[\s,]/, ""],
  [/^;/, "comment"],
  [/^"/, "string"],
  [/^[()[\]{}'`~@]/, "bracket"],
  [/^:/, "keyword"],
  [/^[-+]?\.?\d|^(true|false|nil)$/, "quantity"],
];

export class Listing {
  /** @type {HTMLElement[]} */
  lines = [];
  /**
   * The parts of lines that can be marked, in order.
   * @type {{ end: number, start: number, element: HTMLElement }[]}
   */
  #pieces = [];

  /** @param {string} text */
  constructor(text) {
    let line = this.#addLine();
    let previous = "";
    for (const { 0: token, index } of text.slice(0, LONGEST).trimEnd().matchAll(TOKEN)) {
      const className = KINDS.find(([pattern]) => pattern.test(token))?.[1] ?? (previous === "(" ? "head" : "");
      previous = token;
      let start = index;
      for (const [i, part] of token.split("\n").entries()) {
        if (i > 0) line = this.#addLine();
        if (i > 0 && !part.trim()) {
          // Indentation is never marked, and a wrapped line hangs under it.
          line.append(part);
          line.style.setProperty("--hang", `${Math.min(part.length, 16) + 2}ch`);
        } else if (part) {
          const element = line.appendChild(make("span", { className }, part));
          this.#pieces.push({ start, end: start + part.length, element });
        }
        start += part.length + 1;
      }
    }
    if (text.length > LONGEST) this.#addLine().append("… the rest is not shown");
  }

  /**
   * The elements that overlap a span of the text.
   * @param {{ start: number, end: number }} stretch
   */
  within({ start, end }) {
    const pieces = this.#pieces.slice(this.#firstPast(start), this.#firstPast(end) + 1);
    return pieces.filter((piece) => piece.start < end).map(({ element }) => element);
  }

  /**
   * The index of the first piece that ends after `offset`.
   * @param {number} offset
   */
  #firstPast(offset) {
    let low = 0;
    let high = this.#pieces.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#pieces[middle].end > offset) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  #addLine() {
    const line = make("div", { className: "line" });
    line.dataset.line = String(this.lines.push(line));
    line.style.setProperty("--hang", "2ch");
    return line;
  }
}
