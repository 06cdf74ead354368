// CodeMirror's diagnostics, completion and hover, from Jounce's analysis.

import { autocompletion } from "@codemirror/autocomplete";
import { lintGutter, linter } from "@codemirror/lint";
import { hoverTooltip } from "@codemirror/view";
import { rendered } from "./markdown.js";

/** @import { CompletionSource } from "@codemirror/autocomplete" */
/** @import { Diagnostic, LintSource } from "@codemirror/lint" */
/** @import { Problem } from "../src/types.js" */
/** @import { Analyser } from "./analyser.js" */

/** Milliseconds without typing, after which the script is checked. */
const CHECK_DELAY = 250;
/** A text that is no script at all can have an error in every line. */
const MAX_PROBLEMS = 100;

/** @type {Diagnostic} */
const UNCHECKED = { from: 0, to: 0, severity: "warning", message: "this script takes too long to check" };

/** @param {Analyser} analyser */
export function assistance(analyser) {
  /** @type {CompletionSource} */
  const complete = async ({ state, pos, explicit }) => {
    const found = await analyser.completions(state.doc.toString(), pos);
    if (!found || (found.from === pos && !explicit && state.sliceDoc(pos - 1, pos) !== '"')) return null;
    const options = found.options.map(({ doc, ...offer }) => ({ ...offer, info: doc ? () => rendered(doc) : undefined }));
    return { from: found.from, to: found.to, options };
  };
  /** @type {LintSource} The linter drops the answer about a text that has changed since. */
  const check = async ({ state }) => {
    const problems = await analyser.problems(state.doc.toString());
    return problems?.slice(0, MAX_PROBLEMS).map(diagnostic) ?? [UNCHECKED];
  };
  return [
    linter(check, { delay: CHECK_DELAY }),
    lintGutter(),
    autocompletion({ override: [complete], icons: false }),
    hoverTooltip(
      async ({ state }, pos) => {
        const found = await analyser.hover(state.doc.toString(), pos);
        return found && { pos: found.from, end: found.to, create: () => ({ dom: rendered(found.markdown) }) };
      },
      { hideOnChange: true },
    ),
  ];
}

/**
 * @param {Problem} problem
 * @returns {Diagnostic}
 */
function diagnostic({ severity, message, hint, place }) {
  const lines = [message, place?.label, hint && `help: ${hint}`];
  return { from: place?.from ?? 0, to: place?.to ?? 0, severity, message: lines.filter(Boolean).join("\n") };
}
