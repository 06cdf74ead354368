import assert from "node:assert/strict";
import { test } from "node:test";
import { startBrowser } from "./support.js";

const { open } = await startBrowser();

test("the three.js example knocks crates down, and takes a click", async (t) => {
  const { page, errors } = await open(t, "/examples/three/", { viewport: { width: 400, height: 300 } });
  await page.waitForFunction(() => Number(document.querySelector("output").value) > 0);
  await page.mouse.click(200, 190);
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
  assert.deepEqual(errors, []);
});

test("a tile travels to the front by a spring, overshoots, and comes to rest there", async (t) => {
  const { page, errors } = await open(t, "/examples/springs/");
  await page.waitForFunction(() => document.querySelector("#tiles button")?.style.translate);
  // The fourth tile goes straight to the left, and the page's clock is replaced so that no frame is missed.
  const offsets = await page.evaluate(async () => {
    let next;
    const real = requestAnimationFrame;
    window.requestAnimationFrame = (draw) => (next = draw);
    const start = await new Promise(real);
    const tile = document.querySelectorAll("#tiles button")[3];
    tile.click();
    return Array.from({ length: 360 }, (_, i) => (next(start + (i * 1000) / 120), parseFloat(tile.style.translate)));
  });
  // A bounce of 0.35 is a damping ratio ζ of 0.65, which overshoots by exp(−πζ/√(1 − ζ²)).
  const overshoot = Math.exp((-Math.PI * 0.65) / Math.sqrt(1 - 0.65 ** 2));
  assert(Math.abs(-Math.min(...offsets) / offsets[0] - overshoot) < 0.002, `${offsets}`);
  assert(Math.abs(offsets.at(-1)) < 0.01);
  assert.deepEqual(errors, []);
});
