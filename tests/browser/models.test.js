// `jounce view` on a model's file.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { launch, root } from "./support.js";
import { assertNear, enter, openLive, playFor, position, slide } from "./viewer.js";

const browser = await launch();
after(() => browser.close());

const ARM = readFileSync(join(root, "tests/scripts/files/two-links.urdf"), "utf8");

test("a slider moves its joint from where it is, and a save of the model is taken up", async (t) => {
  const { page, save } = await openLive(t, browser, ARM, { name: "arm.urdf" });
  assert.equal(await page.getByRole("slider", { name: "elbow" }).getAttribute("max"), "3.1");
  await playFor(page, 0.1);
  await slide(page, "shoulder", 1);
  assertNear(await position(page, "arm/tip"), [0, 1.2, 0], 1e-3);
  await playFor(page, 1);
  assertNear(await position(page, "arm/tip"), [Math.sin(1), 0.2 + Math.cos(1), 0], 1e-3);

  save(ARM.replaceAll("3.1", "2.5"));
  await page.getByRole("button", { name: "Play", exact: true }).click();
  await page.locator('input[aria-label="elbow"][max="2.5"]').waitFor();
  assert.equal(await enter(page, '(round (angle "arm/shoulder"))'), "1");
});
