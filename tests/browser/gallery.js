// Makes the pictures of docs/gallery: `node tests/browser/gallery.js [NAME…]`.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { jounce, launch, root } from "./support.js";

/** The telling moment of each scene, in seconds. */
const MOMENTS = {
  arena: 2.9,
  arm: 5.3,
  car: 5,
  "cart-pole": 0.3,
  character: 4.4,
  clock: 8.4,
  collision: 1.7,
  damping: 1.6,
  destruction: 1.9,
  engine: 1.5,
  "engine-rig": 2.5,
  follower: 0.6,
  gravity: 0.45,
  impulse: 1.2,
  joints: 1.3,
  mass: 1.2,
  mill: 4.2,
  platformer: 11.1,
  "product-shot": 4.8,
  quadcopter: 5.6,
  ragdoll: 0.9,
  restitution: 1.05,
  rocket: 0.45,
  "rope-cloth": 1.9,
  "rowing-boat": 6.4,
  "sailing-boat": 14,
  spring: 0.4,
  throw: 1.6,
  torque: 1.4,
  triggers: 1.3,
};

/** What is played to the games, from the tests of the command line. */
const INPUTS = { arena: "arena/battle.csv", platformer: "platformer/win.csv" };

/** Exports a scene into a folder, and gives the page's URL. */
function exported(name, folder) {
  const script = join(root, "examples", `${name}.jnc`);
  const html = join(folder, `${name}.html`);
  const inputs = name in INPUTS ? ["--inputs", join(root, "tests/cli/files", INPUTS[name]), "--for", `${MOMENTS[name] + 1}s`] : [];
  jounce(["run", script, "--html", html, ...inputs]);
  return pathToFileURL(html).href;
}

/** Films the script that opens the README. */
function filmReadme(path) {
  const input = readFileSync(join(root, "README.md"), "utf8").match(/```clojure\n(.*?)```/s)[1];
  jounce(["run", "-", "--for", "3s", "--video", path, "--size", "800x320", "--fps", "50"], { input });
}

/** Runs in the page: gives the stage at a time as WebP in base 64. */
function photograph({ time, width, height }) {
  const { stage, film } = window.jounce;
  const canvas = document.getElementById("stage");
  Object.assign(canvas.style, { position: "fixed", width: `${width}px`, height: `${height}px` });
  stage.frameScene(film());
  stage.draw(film(), time, null);
  return canvas.toDataURL("image/webp", 0.9).split(",")[1];
}

const examples = readdirSync(join(root, "examples")).filter((file) => file.endsWith(".jnc"));
const names = process.argv.length > 2 ? process.argv.slice(2) : ["readme", ...examples.map((file) => basename(file, ".jnc"))];
const gallery = join(root, "docs/gallery");
mkdirSync(gallery, { recursive: true });

const folder = mkdtempSync(join(tmpdir(), "jounce-"));
const browser = await launch();
try {
  // With reduced motion, the camera goes straight to its aim.
  const page = await browser.newPage({ viewport: { width: 320, height: 320 }, deviceScaleFactor: 1.5, reducedMotion: "reduce" });
  const errors = [];
  page.on("pageerror", (error) => errors.push(String(error)));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  // The page's own playback would only compete for the processor.
  await page.addInitScript(() => (window.requestAnimationFrame = () => 0));
  for (const name of names) {
    if (name === "readme") {
      filmReadme(join(gallery, "readme.gif"));
      continue;
    }
    assert(name in MOMENTS, `${name} has no moment in MOMENTS`);
    await page.goto(exported(name, folder));
    await page.waitForFunction(() => window.jounce, null, { polling: 50 });
    const size = { width: 480, height: 300 };
    const picture = await page.evaluate(photograph, { time: MOMENTS[name], ...size });
    assert.deepEqual(errors, [], name);
    writeFileSync(join(gallery, `${name}.webp`), picture, "base64");
    console.log(name);
  }
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
