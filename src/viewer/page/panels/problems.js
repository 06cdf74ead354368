/** @import { Place, Problem } from "../live/types.js" */
import { baseName, find, make } from "./dom.js";

/** More banners than this would hide the scene. The source shows them all. */
const MAX_BANNERS = 2;

/**
 * A problem's message and hint.
 * @param {Problem} problem
 */
export function explain({ message, hint }) {
  return hint ? [message, make("span", { className: "hint" }, hint)] : [message];
}

/** Banners over the stage, errors first, each with a link to its line. */
export class Banners {
  #panel = find("div", "problems");
  /** Those that the user has closed, for as long as their problems last. @type {Set<string>} */
  #closed = new Set();
  #reveal;

  /** @param {(place: Place) => void} reveal */
  constructor(reveal) {
    this.#reveal = reveal;
    for (const id of ["failure", "gone"]) find("p", id).append(closeButton(() => (find("p", id).hidden = true)));
  }

  /** @param {Problem[]} problems */
  show(problems) {
    this.#closed = new Set(problems.map(keyOf).filter((key) => this.#closed.has(key)));
    const open = problems.filter((problem) => !this.#closed.has(keyOf(problem)));
    const errors = open.filter(({ severity }) => severity === "error");
    const shown = (errors.length > 0 ? errors : open).slice(0, MAX_BANNERS);
    const unseen = open.filter((problem) => !shown.includes(problem));
    const banners = shown.map((problem) => {
      const { place, severity, elsewhere } = problem;
      const banner = make("p", { className: `notice ${severity}` }, ...explain(problem));
      if (place) {
        const onclick = () => this.#reveal(place);
        banner.prepend(make("button", { className: "link", onclick }, `${baseName(place.source.name)}:${place.line}`));
      } else if (elsewhere) {
        banner.prepend(make("span", { className: "place" }, `${baseName(elsewhere.file)}:${elsewhere.line}`));
        // Most models have a few long warnings, which would hide the model itself.
        if (severity === "warning") Object.assign(banner, { tabIndex: 0, className: `${banner.className} brief` });
      }
      // The last banner also counts the problems that got no banner.
      const others = problem === shown.at(-1) ? unseen : [];
      if (others.length > 0) banner.append(make("span", { className: "hint" }, `… and ${others.length} more`));
      const close = () => {
        for (const closed of [problem, ...others]) this.#closed.add(keyOf(closed));
        this.show(problems);
      };
      banner.append(closeButton(close));
      return banner;
    });
    this.#panel.replaceChildren(...banners);
  }
}

/** @param {Problem} problem */
function keyOf({ message, place }) {
  return JSON.stringify([message, place?.source.name, place?.start]);
}

/** @param {() => void} onclick */
function closeButton(onclick) {
  const cross = find("button", "deselect").querySelector("svg")?.cloneNode(true) ?? "";
  return make("button", { className: "icon close", ariaLabel: "Close", title: "Close", onclick }, cross);
}

/**
 * Says why the page cannot do its job.
 * @param {string} message
 */
export function showFailure(message) {
  find("p", "failure").prepend(message);
  find("p", "failure").hidden = false;
}
