// A script's camera in the viewer, judged by where a pinhole camera would put a point.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch } from "./support.js";
import { assertNear, drawn, enter, isRedAt, openExport, openLive, scrub } from "./viewer.js";

const browser = await launch();
after(() => browser.close());

const SCENE = `(scene :for 2s :gravity [0 0 0])
(body "Ball" (ball 30cm) :at [1 0 0] :color "#e02020")
(camera :at [0 0 10] :fov (* 2 (atan 0.25)))`;

/** From the middle of the stage, with y up, in heights of the stage. */
async function seen(page, point) {
  await drawn(page);
  return page.evaluate((point) => {
    const [[x, y], { clientWidth, clientHeight }] = [window.jounce.stage.project(point), document.getElementById("stage")];
    return [(x - clientWidth / 2) / clientHeight, 0.5 - y / clientHeight];
  }, point);
}

test("a page looks through the camera as it moves, and the user can orbit away and come back", async (t) => {
  const { page, errors } = await openExport(t, browser, `${SCENE} (move-to "camera" [0 5 0] 1s)`);
  const button = page.getByRole("button", { name: "Look through the camera" });
  assertNear(await seen(page, [1, 0, 0]), [0.2, 0], 1e-4);
  assert(await isRedAt(page, [1, 0, 0]));
  await scrub(page, 1.5);
  assertNear(await seen(page, [1, 0, -1]), [0.4, 0.4], 1e-4);
  assert(await isRedAt(page, [1, 0, 0]));

  await page.mouse.move(100, 300);
  await page.mouse.down();
  await page.mouse.move(160, 240);
  await page.mouse.up();
  const orbited = await seen(page, [1, 0, -1]);
  assert(Math.hypot(orbited[0] - 0.4, orbited[1] - 0.4) > 0.05);
  assert.equal(await button.getAttribute("aria-pressed"), "false");
  await scrub(page, 0);
  assertNear(await seen(page, [1, 0, -1]), orbited, 1e-9);
  await button.click();
  assertNear(await seen(page, [1, 0, 0]), [0.2, 0], 1e-4);
  await page.getByRole("button", { name: "Frame the scene" }).click();
  await drawn(page);
  assert.equal(await button.getAttribute("aria-pressed"), "false");
  assert.deepEqual(errors, []);
});

test("the live viewer takes up a camera that is made at its console, and lets it go", async (t) => {
  const { page, errors } = await openLive(t, browser, SCENE.replace(/\(camera.*/, ""));
  const button = page.getByRole("button", { name: "Look through the camera" });
  assert(await button.isHidden());
  await enter(page, "(camera :at [0 0 -10] :fov (* 2 (atan 0.25)))");
  await button.waitFor();
  assertNear(await seen(page, [1, 0, 0]), [-0.2, 0], 1e-4);
  await enter(page, '(remove "camera")');
  await button.waitFor({ state: "hidden" });
  assertNear(await seen(page, [1, 0, 0]), [0, 0], 0.1);
  assert.deepEqual(errors, []);
});
