// WebAssembly has another word size and another maths library than the command, and must still give its bits.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { Scene, examples } from "jounce";
import { binary, root } from "./support.js";

/** Seconds: long enough for things in the examples to land, collide and break. */
const LENGTH = 3;
const SEEDS = [1, 42, 2 ** 40 + 7];
const names = (await examples()).map(({ name }) => name);

async function hashOf(name, options) {
  const scene = await Scene.load(name, options);
  scene.step(LENGTH * scene.rate);
  const hash = scene.hash();
  scene.free();
  return hash;
}

async function commandsHash(name, ...flags) {
  const { stdout } = await promisify(execFile)(binary, ["run", name, "--for", `${LENGTH}s`, "--hash", ...flags]);
  return stdout.trim().split("\n").at(-1);
}

test("every example is built in", () => {
  const files = readdirSync(join(root, "examples")).filter((file) => file.endsWith(".jnc"));
  assert.deepEqual(names.map((name) => `${name}.jnc`).sort(), files.sort());
});

for (const name of names) {
  test(`${name} has the command's hash, for three seeds`, async () => {
    for (const seed of SEEDS) {
      const [native, wasm] = await Promise.all([commandsHash(name, "--seed", `${seed}`), hashOf(name, { seed })]);
      assert.equal(wasm, native, `with the seed ${seed}`);
    }
  });
}

test("a parameter is set as by --set", async () => {
  const native = await commandsHash("follower", "--set", "turn-at=500ms");
  assert.equal(await hashOf("follower", { params: { "turn-at": "500ms" } }), native);
  assert.equal(await hashOf("follower", { params: { "turn-at": 0.5 } }), native);
  assert.notEqual(await hashOf("follower"), native);
});

test("the examples reach their pinned hashes", async () => {
  const pinned = [...readFileSync(join(root, "tests/data/hashes.txt"), "utf8").matchAll(/^([\w-]+) (\w+)/gm)];
  assert(pinned.length > 0);
  for (const [, name, hash] of pinned) assert.equal(await hashOf(name), hash, name);
});
