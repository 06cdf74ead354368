// Builds the playground into dist/, as static files that any host can serve from any folder.

import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compressSync } from "@napi-rs/lzma/xz";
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
// With xz the module is a third smaller than with gzip, which is the most that a static host can be counted on for.
writeFileSync(join(root, "dist/jounce.wasm.xz"), compressSync(readFileSync(join(root, "wasm/jounce_bg.wasm"))));
