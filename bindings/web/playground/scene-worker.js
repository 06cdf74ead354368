// Runs a scene, and talks to the viewer's frame over a port of their own.

import { LiveScene, initSync } from "../wasm/jounce.js";
import { MAX_SCENE_MEMORY, RUNNING, sandbox } from "./sandbox.js";

/** @import { Files } from "./sandbox.js" */

/** Milliseconds between the turns of a scene that plays. */
const FRAME = 12;

/**
 * @param {MessageEvent<{module: WebAssembly.Module, name: string, files: Files, model?: string}>} first One with a
 *   model's path asks only for a script that shows it.
 */
onmessage = ({ data: { module, name, files, model }, ports: [viewer] }) => {
  const { memory } = initSync({ module });
  if (model !== undefined) return postMessage(sandbox(RUNNING, files).script_for_model(name, model));
  const scene = new LiveScene(sandbox(RUNNING, files));
  /** Of the edits that come during one turn, only the last is loaded. @type {string | null} */
  let source = null;
  /** @type {ReturnType<typeof setTimeout> | null} */
  let timer = null;

  const turn = () => {
    timer = null;
    if (source !== null) {
      postMessage({ begun: source });
      scene.set_source(name, source);
      source = null;
    }
    for (const message of scene.update()) viewer.postMessage(message, typeof message === "string" ? [] : [message]);
    if (memory.buffer.byteLength > MAX_SCENE_MEMORY) postMessage({ failure: "it needs too much memory" });
    else if (scene.is_playing()) schedule(FRAME);
  };
  /** @param {number} delay */
  const schedule = (delay) => (timer ??= setTimeout(turn, delay));

  viewer.onmessage = ({ data }) => {
    scene.receive(data);
    schedule(0);
  };
  /** @param {MessageEvent<{source?: string}>} event One with no source asks for a sign of life. */
  onmessage = ({ data }) => {
    if (data.source === undefined) return postMessage({});
    source = data.source;
    schedule(0);
  };
};
