// Meshes from files, in the exported page, the live viewer and glTF.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import validator from "gltf-validator";
import { jounce, launch, root, tempFolder } from "./support.js";
import { colourAt, drawn, isRedAt, onScreen, openExport, openLive } from "./viewer.js";

const browser = await launch();
after(() => browser.close());

const file = (name) => JSON.stringify(join(root, "tests/scripts/meshes/files", name));
const SIDE_ON = "(scene :for 0.1s :plane :xy)";

/** A square of side 2 in each format. Its image is red and green above, and blue and yellow below. */
const TILES = { "tile.gltf": -3, "tile.obj": 0, "tile.dae": 3 };
const QUARTERS = ["r", "g", "b", "rg"];
const tiles = Object.entries(TILES).map(([name, x]) => `(body (mesh ${file(name)}) :at [${x} 2 0] :type :fixed)`);

/** Which of red, green and blue are strong in each quarter of a tile, in the order of reading. */
async function quarters(page, x) {
  const seen = [];
  for (const [across, up] of [[-0.5, 2.5], [0.5, 2.5], [-0.5, 1.5], [0.5, 1.5]]) {
    const colour = await colourAt(page, await onScreen(page, [x + across, up, 0]));
    seen.push([..."rgb"].filter((_, i) => colour[i] > 0.6 * Math.max(...colour)).join(""));
  }
  return seen;
}

test("a texture is the right way up in each format, and mirrored with its mesh", async (t) => {
  const mirrored = `(body (mesh ${file("tile.gltf")} :scale [-1 1 1] :collide false) :at [6 2 0] :type :fixed)`;
  const { page, errors } = await openExport(t, browser, [SIDE_ON, ...tiles, mirrored].join("\n"));
  for (const [name, x] of Object.entries(TILES)) assert.deepEqual(await quarters(page, x), QUARTERS, name);
  assert.deepEqual([await quarters(page, 6), errors], [["g", "r", "rg", "b"], []]);
});

test("exported glTF is valid, holds an image once, and shows the same when it is read back", async (t) => {
  const glb = join(tempFolder(t), "tiles.glb");
  const hidden = "(body (ball 9 :visible false) :type :fixed)";
  jounce(["run", "-", "--gltf", glb], { input: [SIDE_ON, ...tiles, hidden].join("\n") });
  const { issues, info } = await validator.validateBytes(new Uint8Array(readFileSync(glb)));
  assert.deepEqual(issues.messages.filter(({ severity }) => severity <= 1), []);
  assert.equal(info.resources.filter(({ image }) => image).length, 1);
  assert(info.totalTriangleCount <= 6, "the ball that only collides is in the file");

  const { page, errors } = await openLive(t, browser, `${SIDE_ON} (body (mesh ${JSON.stringify(glb)}) :type :fixed)`);
  for (const [name, x] of Object.entries(TILES)) assert.deepEqual(await quarters(page, x), QUARTERS, name);
  assert.deepEqual(errors, []);
});

test("a switch shows the shapes that collide in place of those that are drawn", async (t) => {
  const shapes = "(ball 0.5 :at [-1 0 0] :collide false) (ball 0.5 :at [1 0 0] :visible false) (ball 0.1 :at [2 0 0])";
  const { page } = await openExport(t, browser, `${SIDE_ON} (body ${shapes} :color "#e02020" :type :fixed)`);
  const shown = async () => [await isRedAt(page, [-1, 0.1, 0]), await isRedAt(page, [1, 0.1, 0])];
  assert.deepEqual(await shown(), [true, false]);
  await page.getByRole("button", { name: "Colliders" }).click();
  await drawn(page);
  assert.deepEqual(await shown(), [false, true]);
});
