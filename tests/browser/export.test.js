// The page that `--html` writes, opened from a `file:` URL.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { csvRows, jounce, launch } from "./support.js";
import { assertNear, clickBody, colourAt, drawn, isRedAt, onScreen, openExport, position, scrub, time } from "./viewer.js";

const browser = await launch();
after(() => browser.close());

const THROW = `
(scene :for 2s :rate 50)
(ground)
(body "Ball" (ball 30cm) :at [-1 2 0] :velocity [2 1 0.5] :color "#e02020")
(body "Crate" (box [50cm 50cm 50cm]) :at [0 1 -2] :color "#2060e0")
(bind "Crate" (wait 1s) (during 500ms (force [0 0 -40N])))
`;

test("a scene draws with no console error, and no request leaves the file", async (t) => {
  const { page, errors, requests, url } = await openExport(t, browser, THROW);
  const start = await position(page, "Ball");
  assert(await isRedAt(page, start));
  await scrub(page, 2);
  assert(await isRedAt(page, await position(page, "Ball")));
  await page.getByRole("button", { name: "Trails" }).click();
  assert(!(await isRedAt(page, start)));
  assert.deepEqual(errors, []);
  assert.deepEqual(requests.filter((request) => !request.startsWith("data:")), [url]);
});

test("a ball that is dropped from a height is still in the picture on the ground", async (t) => {
  const scene = '(scene :for 1s) (ground) (body "Ball" (ball 30cm) :at [0 3 0] :color "#e02020")';
  const { page } = await openExport(t, browser, scene);
  await scrub(page, 1);
  const [, y] = await onScreen(page, await position(page, "Ball"));
  const stage = await page.locator("#stage").boundingBox();
  assert(stage.y < y && y < stage.y + stage.height, `${y} is outside the stage`);
});

test("the camera frames a pool, and follows a body", async (t) => {
  const pool = "(medium (box [2 1 2] :at [4 0.5 0]))";
  const { page } = await openExport(t, browser, `(scene :for 1s) ${pool} (body "Ball" (ball 30cm) :at [0 3 0])`);
  const stage = await page.locator("#stage").boundingBox();
  const [x, y] = await onScreen(page, [5, 0, 1]);
  assert(x > 0 && x < stage.width && y > 0 && y < stage.height, `${[x, y]} is outside the stage`);
  await clickBody(page, "Ball");
  await page.getByRole("button", { name: "Follow" }).click();
  await scrub(page, 0.5);
  assertNear(await onScreen(page, await position(page, "Ball")), [stage.width / 2, stage.height / 2], 1);
});

test("a scene in a plane is seen square on, and each shape in its own colour", async (t) => {
  // Each has the axes that point right and up on the screen.
  const planes = { xy: [[1, 0, 0], [0, 1, 0]], xz: [[1, 0, 0], [0, 0, -1]], yz: [[0, 0, -1], [0, 1, 0]] };
  for (const [plane, [right, up]] of Object.entries(planes)) {
    const shapes = `(ball 30cm :at [${right.join(" ")}] :color "#e02020") (ball 30cm :at [${up.join(" ")}])`;
    const scene = `(scene :for 0.1s :plane :${plane} :gravity [0 0 0]) (body ${shapes} :color "#2060e0")`;
    const { page, errors } = await openExport(t, browser, scene);
    const [[x, y], across, above] = await Promise.all([[0, 0, 0], right, up].map((point) => onScreen(page, point)));
    const metre = across[0] - x;
    assert(metre > 50);
    assertNear([...across, ...above], [x + metre, y, x, y - metre], 0.01);
    assert.deepEqual([await isRedAt(page, right), await isRedAt(page, up), errors], [true, false, []]);
  }
});

test("scrubbing to a time shows the poses that --csv gives", async (t) => {
  const { page, file } = await openExport(t, browser, THROW);
  const rows = csvRows(jounce(["run", file, "--csv", "-"]));
  await clickBody(page, "Ball");
  for (const step of [100, 7, 63, 0, 31]) {
    const row = rows[step];
    const expected = (name) => [..."xyz"].map((axis) => row[`${name}.${axis}`]);
    await scrub(page, row.t);
    assert.equal(await page.locator("#now").textContent(), row.t.toFixed(2));
    assertNear(await position(page, "Ball"), expected("Ball"), 1e-3);
    assertNear(await position(page, "Crate"), expected("Crate"), 1e-3);
    const card = await page.locator("#body-position").textContent();
    assertNear(card.replaceAll("−", "-").match(/-?[\d.]+/g).map(Number), expected("Ball"), 1.5e-3);
  }
});

test("keys step and play, and a run that does not loop stops at its end", async (t) => {
  const { page } = await openExport(t, browser, THROW);
  for (const key of ["ArrowRight", ".", ".", "Shift+ArrowRight", ",", "ArrowLeft"]) await page.keyboard.press(key);
  assertNear(await time(page), 11 / 50, 1e-9);
  await page.getByRole("button", { name: "Loop" }).click();
  await page.keyboard.press("Space");
  await page.waitForFunction(() => window.jounce.time() === 2);
  await page.getByRole("button", { name: "Play", exact: true }).waitFor();
  await page.keyboard.press("Home");
  assert.equal(await time(page), 0);
});

test("a run plays by itself, and loops", async (t) => {
  const { page } = await openExport(t, browser, THROW, { reducedMotion: "no-preference" });
  await page.waitForFunction(() => window.jounce.time() > 1);
  await page.waitForFunction(() => window.jounce.time() < 1);
});

test("the source lights the running form, and a plot gives its value with its unit", async (t) => {
  const { page } = await openExport(t, browser, `${THROW}(record "height" (height "Crate"))`);
  const lit = async () => (await page.locator("#code .lit").allTextContents()).join("");
  await scrub(page, 0.5);
  assert.match(await lit(), /\(wait 1s\)/);
  assert.doesNotMatch(await lit(), /force/);
  await scrub(page, 1.2);
  assert.match(await lit(), /\(force \[0 0 -40N\]\)/);
  assert.doesNotMatch(await lit(), /wait/);
  // The crate has come to rest, half its height above the ground.
  await page.locator("figcaption", { hasText: /^height0\.2[45]\d m$/ }).waitFor();
});

test("names that look like markup or formulas stay text", async (t) => {
  const names = ["</script><b>", "=1+1"];
  const forms = names.map((name, i) => `(body "${name}" (ball 30cm) :at [${i} 1 0]) (record "${name}" ${i})`);
  const { page, errors } = await openExport(t, browser, `(scene :for 100ms)\n${forms.join("\n")}`);
  assert.deepEqual(await page.locator("figcaption b").allTextContents(), names);
  for (const [i, name] of names.entries()) {
    await clickBody(page, name);
    await drawn(page);
    assert.equal(await page.locator("#body-name").textContent(), name);
    assert.equal(await page.locator("#code .line").nth(i + 1).textContent(), forms[i]);
  }
  assert.equal(await page.locator("#code b, #body b, b b").count(), 0);
  assert.deepEqual(errors, []);
});

test("1,000 bodies take a handful of draw calls", async (t) => {
  const grid = `
    (scene :for 20ms)
    (dotimes [i 1000]
      (body (if (< i 100) (ball 10cm) (box [20cm 20cm 20cm])) :at [(mod i 40) 1 (floor (/ i 40))]))`;
  const { page, errors } = await openExport(t, browser, grid);
  const { drawCalls, instances } = await page.evaluate(() => window.jounce.stage.stats);
  assert(instances >= 1000, `${instances} instances`);
  assert(drawCalls <= 10, `${drawCalls} draw calls`);
  assert.deepEqual(errors, []);
});

test("the page is light or dark by the system, and by its switch", async (t) => {
  const { page } = await openExport(t, browser, THROW, { colorScheme: "dark" });
  const [stage, panel] = [[4, 4], [880, 550]];
  for (const place of [stage, panel]) assert(Math.max(...(await colourAt(page, place))) < 80);
  await page.getByRole("button", { name: "light and dark" }).click();
  await drawn(page);
  for (const place of [stage, panel]) assert(Math.min(...(await colourAt(page, place))) > 180);
});

test("a phone shows one panel at a time, and nothing overflows", async (t) => {
  const { page } = await openExport(t, browser, `${THROW}(record "height" (height "Ball"))`, {
    viewport: { width: 360, height: 640 },
    hasTouch: true,
  });
  assert(await page.locator("#plots").isHidden());
  await page.getByRole("button", { name: "Plots" }).tap();
  assert(await page.locator("#plots").isVisible());
  assert(await page.locator("#source").isHidden());
  assert.deepEqual(await page.evaluate(() => [document.body.scrollWidth, document.body.scrollHeight]), [360, 640]);
});

test("without WebGL2 the page says so, and the timeline still works", async (t) => {
  const prepare = () => {
    const { getContext } = HTMLCanvasElement.prototype;
    HTMLCanvasElement.prototype.getContext = function (kind) {
      return kind === "webgl2" ? null : getContext.call(this, kind);
    };
  };
  const { page, errors } = await openExport(t, browser, THROW, { prepare });
  assert.match(await page.locator("#failure").innerText(), /no WebGL2/);
  await scrub(page, 1);
  assert.equal(await page.locator("#now").textContent(), "1.00");
  assert.deepEqual(errors, []);
});
