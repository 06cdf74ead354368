// The controls of `param`s: the run on show is always the one that `run --set` gives for the values on show.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { csvRows, jounce, launch } from "./support.js";
import {
  answered,
  assertNear,
  clockReads,
  openExport,
  openLive,
  playToEnd,
  position,
  scrub,
  slide,
} from "./viewer.js";

const browser = await launch();
after(() => browser.close());

const DRONE = `(param goal 2m :range [1m 5m])
(param damping 18 :range [5 40])
(scene :for 1s)
(body "Drone" (box [40cm 10cm 40cm]) :mass 1.5kg)
(bind "Drone" (force [0 (pid (- goal (height)) :p 60 :i 60 :d damping :limit 40N) 0]))
`;

const SHOVE = `(param push 10N :range [0N 20N])
(scene :gravity [0 0 0] :for 0.5s)
(body "Puck" (ball 30cm) :mass 250g)
(during 50ms (force "Puck" [push 0 0]))
`;

const KINDS = `(param aim 30deg :range [0deg 90deg])
(param count-of-balls 3 :range [1 8])
(param share 1 :range [0 1])
(param floats true)
(param start [0cm 100cm 0cm])
(param weight 2kg)
(param gait :walk)
(scene :for 0.5s)
(body "Shot" (ball 10cm) :at start :mass weight :gravity-scale (if floats 0 1)
  :velocity (* (if (= gait :run) 4 1) [(cos aim) (sin aim) 0]))
(for [i (range count-of-balls)] (body (ball 5cm) :at [i 0 -2]))
`;

const field = (page, name) => page.getByRole("spinbutton", { name, exact: true });

async function type(page, control, text) {
  await control.fill(text);
  await control.press("Enter");
  await answered(page);
}

/** Asserts that a body is where `run --set` puts it at each time. */
async function assertRunOf(page, file, settings, body, times) {
  const rows = csvRows(jounce(["run", file, "--csv", "-", ...settings.flatMap((setting) => ["--set", setting])]));
  for (const time of times) {
    const row = rows.find(({ t }) => Math.abs(t - time) < 1e-6);
    await scrub(page, time);
    assertNear(await position(page, body), [..."xyz"].map((axis) => row[`${body}.${axis}`]), 1e-4);
  }
}

test("a slider replays from time 0 beside a ghost, and Restart keeps its value", async (t) => {
  const { page, file, errors } = await openLive(t, browser, DRONE);
  await playToEnd(page, 1);
  const before = await position(page, "Drone");
  await slide(page, "goal", 3);
  await slide(page, "goal", 4);
  assert(await page.locator("#ghost-note").isVisible());
  assertNear(await position(page, "Drone", "ghost"), before, 1e-4);
  await page.getByRole("button", { name: "Go to the start" }).click();
  await clockReads(page, 0);
  assert.equal(await field(page, "goal").inputValue(), "4");
  await assertRunOf(page, file, ["goal=4m"], "Drone", [0.5, 1]);

  await page.getByRole("button", { name: "Restart" }).click();
  await page.locator("#end", { hasText: "0.000" }).waitFor();
  await playToEnd(page, 1);
  assert.equal(await field(page, "goal").inputValue(), "4");
  await assertRunOf(page, file, ["goal=4m"], "Drone", [0.5, 1]);
  assert.deepEqual(errors, []);
});

test("set to carry on, sliders follow scrubbing, and Restart takes the values on show", async (t) => {
  const { page, file } = await openLive(t, browser, DRONE);
  await page.getByLabel("On save or slider").selectOption("carry-on");
  await playToEnd(page, 1);
  await scrub(page, 0.5);
  await slide(page, "goal", 4);
  await playToEnd(page, 1);
  await slide(page, "goal", 5);
  for (const [time, goal] of [[0.25, "2"], [1, "5"], [0.5, "4"], [0.75, "4"]]) {
    await scrub(page, time);
    assert.equal(await page.getByRole("slider", { name: "goal" }).inputValue(), goal);
    assert.equal(await field(page, "goal").inputValue(), goal);
  }
  assert(await page.locator("#ghost-note").isHidden());
  await page.getByRole("button", { name: "Restart" }).click();
  await page.locator("#end", { hasText: "0.000" }).waitFor();
  await playToEnd(page, 1);
  await assertRunOf(page, file, ["goal=4m"], "Drone", [0.25, 1]);
});

for (const mode of ["replay", "carry-on"]) {
  test(`a slider that is moved at time 0 counts from the first step (${mode})`, async (t) => {
    const { page, file } = await openLive(t, browser, SHOVE);
    await page.getByLabel("On save or slider").selectOption(mode);
    for (const push of [0, 20]) {
      await scrub(page, 0);
      await slide(page, "push", push);
      await playToEnd(page, 0.5);
      await assertRunOf(page, file, [`push=${push}N`], "Puck", [0.05, 0.5]);
    }
  });
}

test("each kind of parameter has a control, in the unit that it was written in", async (t) => {
  const { page, file, errors } = await openLive(t, browser, KINDS);
  await playToEnd(page, 0.5);
  const aim = page.getByRole("slider", { name: "aim" });
  assert.equal(await aim.getAttribute("aria-valuetext"), "30 deg");
  assert.equal(await field(page, "start y").inputValue(), "100");
  await slide(page, "aim", 90);
  await slide(page, "aim", 45);
  await slide(page, "share", 0.25);
  await page.getByRole("checkbox", { name: "floats" }).click();
  await answered(page);
  await type(page, field(page, "start x"), "50");
  await type(page, page.getByRole("textbox", { name: "gait" }), "run");
  const settings = ["aim=45deg", "floats=false", "start=[50cm 1m 0]", "gait=:run"];
  await assertRunOf(page, file, settings, "Shot", [0, 0.5]);

  const count = page.getByRole("slider", { name: "count-of-balls" });
  const { width, height } = await count.boundingBox();
  await count.click({ position: { x: 0.55 * width, y: height / 2 } });
  await answered(page);
  assert.equal(await field(page, "count-of-balls").inputValue(), "5");
  assert.equal(await page.evaluate(() => window.jounce.film().frame(0).bodies.length), 6);
  assert.deepEqual(errors, []);
});

test("a refused value leaves its field and says why, and the run stays", async (t) => {
  const { page, file } = await openLive(t, browser, KINDS);
  await playToEnd(page, 0.5);
  const cases = [
    ["weight", "-1", "2", /mass/],
    ["aim", "120", "30", /120deg.*outside its range.*0deg to 90deg/],
    ["weight", "", "2", /a number/],
  ];
  for (const [name, typed, kept, reason] of cases) {
    await type(page, field(page, name), typed);
    assert.equal(await field(page, name).inputValue(), kept);
    assert.match(await page.locator(".param", { has: field(page, name) }).getByRole("alert").textContent(), reason);
  }
  await assertRunOf(page, file, [], "Shot", [0.5]);
  await type(page, field(page, "weight"), "3");
  assert.equal(await page.locator(".param", { has: field(page, "weight") }).getByRole("alert").count(), 0);
});

test("an export shows the values of its run, but no string", async (t) => {
  const { page } = await openExport(t, browser, `${DRONE} (param owner "me")`);
  assert.equal(await field(page, "goal").inputValue(), "2");
  assert(await field(page, "goal").isDisabled());
  assert.equal(await page.locator(".param").count(), 2);
});
