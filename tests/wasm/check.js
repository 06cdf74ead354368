// Runs the module that checks the pinned hashes, and explains its exit code.

import { readFileSync } from "node:fs";

// With no imports, the module can take nothing from the machine that it runs on.
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), {});
const differing = instance.exports.main(0, 0);

if (differing === 0) {
  console.log("wasm32 reaches every pinned hash");
} else {
  const lines = readFileSync(new URL("../data/hashes.txt", import.meta.url), "utf8").split("\n");
  console.error(`wasm32 does not reach line ${differing} of tests/data/hashes.txt: ${lines[differing - 1]}`);
  process.exitCode = 1;
}
