// Builds the playground into dist/, as static files that any host can serve from any folder.

import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const root = join(import.meta.dirname, "..");
const entries = ["index.html", "style.css", "main.js", "scene-worker.js", "analysis-worker.js"];

rmSync(join(root, "dist"), { recursive: true, force: true });
await build({
  entryPoints: entries.map((file) => join(root, "playground", file)),
  outdir: join(root, "dist"),
  loader: { ".html": "copy" },
  bundle: true,
  minify: true,
  format: "esm",
});
// Many hosts compress scripts and not WebAssembly, so the page inflates it.
const module = readFileSync(join(root, "wasm/jounce_bg.wasm"));
writeFileSync(join(root, "dist/jounce.wasm.gz"), gzipSync(module, { level: 9, memLevel: 9 }));
