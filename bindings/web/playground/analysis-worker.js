// Answers the editor's questions, with the language server's analysis of the latest source.

import { Analysis, initSync } from "../wasm/jounce.js";
import { ANALYSING, sandbox } from "./sandbox.js";

/** @import { Question } from "./analyser.js" */

/** @param {MessageEvent<WebAssembly.Module>} first */
onmessage = ({ data: module }) => {
  initSync({ module });
  /** @type {{source: string, analysis: Analysis} | undefined} */
  let latest;

  /** @param {MessageEvent<Question>} event */
  onmessage = ({ data: { kind, name, source, offset } }) => {
    if (latest?.source !== source) {
      latest?.analysis.free();
      latest = { source, analysis: new Analysis(sandbox(ANALYSING), name, source) };
    }
    postMessage(latest.analysis[kind](offset));
  };
};
