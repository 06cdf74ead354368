// Times each example's steps in this package and in a release build of the command, and prints the ratios.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { Scene, examples } from "../src/index.js";

/** Seconds of scene time. */
const LENGTH = 10;
const ROUNDS = 5;
/** Milliseconds. A shorter native run is lost in the noise of starting a process, and counts only in the total. */
const SHORTEST = 20;
const ARITHMETIC = "(defn fib [n] (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2))))) (every 0.1s (fib 22))";

const root = join(import.meta.dirname, "../../..");
if (!process.env.JOUNCE) execFileSync("cargo", ["build", "--release", "--locked"], { cwd: root, stdio: "inherit" });
const binary = process.env.JOUNCE ?? join(root, "target/release/jounce");

/** @param {() => void} work */
function timed(work) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

/**
 * The least milliseconds of several rounds, with the time to start and to load left out.
 * @param {string} source
 */
async function measure(source) {
  /** @param {number} seconds */
  const command = (seconds) => execFileSync(binary, ["run", "-", "--for", `${seconds}s`], { input: source, stdio: "pipe" });
  let [start, native, wasm] = [Infinity, Infinity, Infinity];
  for (let round = 0; round < ROUNDS; round++) {
    start = Math.min(start, timed(() => command(0)));
    native = Math.min(native, timed(() => command(LENGTH)));
    const scene = await Scene.create(source);
    wasm = Math.min(wasm, timed(() => scene.step(LENGTH * scene.rate)));
    scene.free();
  }
  return { native: native - start, wasm };
}

/**
 * @param {string} name
 * @param {{native: number, wasm: number}} times
 */
function print(name, { native, wasm }) {
  console.log(`| ${name} | ${native.toFixed(0)} | ${wasm.toFixed(0)} | ${(wasm / native).toFixed(2)} |`);
}

console.log(`| ${LENGTH} s of | native, ms | wasm, ms | ratio |\n|---|--:|--:|--:|`);
const total = { native: 0, wasm: 0 };
for (const { name, source } of await examples()) {
  const times = await measure(source);
  total.native += times.native;
  total.wasm += times.wasm;
  if (times.native >= SHORTEST) print(name, times);
}
print("all the examples", total);
print("a script of arithmetic", await measure(ARITHMETIC));
