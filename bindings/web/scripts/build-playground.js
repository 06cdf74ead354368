// Builds the playground into dist/, as static files that any host can serve from any folder.

import { createReadStream, createWriteStream, rmSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { build } from "esbuild";
import lzma from "lzma-native";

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
await pipeline(
  createReadStream(join(root, "wasm/jounce_bg.wasm")),
  lzma.createCompressor({ preset: 6 }),
  createWriteStream(join(root, "dist/jounce.wasm.xz")),
);
