/** @import { Problem } from "../live/types.js" */
import { baseName, find, make } from "./dom.js";

/** More banners than this would hide the scene. The source shows them all. */
const MOST_BANNERS = 2;

/**
 * A problem's message and hint.
 * @param {Problem} problem
 */
export function explain({ message, hint }) {
  return hint ? [message, make("span", { className: "hint" }, hint)] : [message];
}

/**
 * Shows problems over the stage, errors first, each with a link to its line.
 * @param {Problem[]} problems
 * @param {(file: string, line: number) => void} reveal
 */
export function showProblems(problems, reveal) {
  const errors = problems.filter(({ severity }) => severity === "error");
  const worst = errors.length > 0 ? errors : problems;
  const banners = worst.slice(0, MOST_BANNERS).map((problem) => {
    const { file, line, severity } = problem;
    const banner = make("p", { className: `notice ${severity}` }, ...explain(problem));
    if (file && line) {
      const onclick = () => reveal(file, line);
      banner.prepend(make("button", { className: "link", onclick }, `${baseName(file)}:${line}`));
    }
    return banner;
  });
  const more = problems.length - banners.length;
  if (more > 0) banners.at(-1)?.append(make("span", { className: "hint" }, `… and ${more} more`));
  find("div", "problems").replaceChildren(...banners);
}

/**
 * Says why the page cannot do its job.
 * @param {string} message
 */
export function showFailure(message) {
  Object.assign(find("p", "failure"), { textContent: message, hidden: false });
}
