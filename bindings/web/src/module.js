// Loads the WebAssembly module, which all the scenes of a thread share.

import instantiate from "../wasm/jounce.js";

/** @type {Promise<void> | null} */
let loading = null;

/**
 * Loads the module, once. A scene does this by itself, so call it only to say where the module is.
 * @param {string | URL | BufferSource | WebAssembly.Module} [module] The package's file `jounce/jounce.wasm`.
 * @returns {Promise<void>}
 */
export function init(module) {
  loading ??= load(module ?? new URL("../wasm/jounce_bg.wasm", import.meta.url)).catch((error) => {
    loading = null;
    throw error;
  });
  return loading;
}

/** @param {string | URL | BufferSource | WebAssembly.Module} module */
async function load(module) {
  // Node does not fetch files, and a plain import of its `fs` would trouble bundlers.
  const fs = globalThis.process?.getBuiltinModule?.("node:fs/promises");
  const url = typeof module === "string" || module instanceof URL ? String(module) : "";
  await instantiate({ module_or_path: fs && url.startsWith("file:") ? await fs.readFile(new URL(url)) : module });
}
