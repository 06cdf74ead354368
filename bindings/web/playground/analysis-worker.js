// Answers the editor's questions, with the language server's analysis of the latest source.

import { Analysis, initSync } from "../wasm/jounce.js";
import { ANALYSING, sandbox } from "./sandbox.js";

/** @import { Question } from "./analyser.js" */

/** @param {MessageEvent<{module: WebAssembly.Module, files: import("./sandbox.js").Files}>} first */
onmessage = ({ data: { module, files } }) => {
  initSync({ module });
  /** @type {{source: string, analysis: Analysis} | undefined} */
  let latest;

  /** @param {MessageEvent<Question>} event */
  onmessage = ({ data: { kind, name, source, offset } }) => {
    if (latest?.source !== source) {
      latest?.analysis.free();
      latest = { source, analysis: new Analysis(sandbox(ANALYSING, files), name, source) };
    }
    postMessage(latest.analysis[kind](offset));
  };
};
