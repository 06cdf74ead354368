// What has been run is neither lost nor misreported by a save, an entry, a `halt` or an error.

import assert from "node:assert/strict";
import { dirname } from "node:path";
import { after, test } from "node:test";
import { csvRows, jounce, launch } from "./support.js";
import {
  assertNear,
  clickBody,
  drawn,
  enter,
  openExport,
  openLive,
  playToEnd,
  position,
  scrub,
  slide,
} from "./viewer.js";

const browser = await launch();
after(() => browser.close());

const PUCK = `(scene :gravity [0 0 0] :for 1s)
(body "Puck" (ball 30cm) :mass 2kg)
`;

async function saved(page, save, text, mark) {
  save(text);
  await page.locator("#code", { hasText: mark }).waitFor();
  await drawn(page);
}

test("keys that are yet to be replayed outlast looking, printing, failing and a save that carries on", async (t) => {
  const scene = `${PUCK}(controls {"go" "w"}) (force "Puck" [(* 4N (input "go")) 0 0])\n`;
  const { page, save, errors } = await openLive(t, browser, scene);
  await playToEnd(page, 1);
  await scrub(page, 0.5);
  await page.keyboard.down("w");
  await page.locator("#now", { hasText: "1.000" }).waitFor();
  await page.keyboard.up("w");
  await scrub(page, 0.25);
  await saved(page, save, scene.replace("4N", "8N"), "8N");
  assert.match(await enter(page, "(bodies)"), /Puck/);
  await enter(page, "(random)");
  await enter(page, '(for [b (bodies)] (println b (position b)))');
  assert.match(await enter(page, '(impulse "Pukc" [1 0 0])'), /no body named/);
  await page.getByLabel("On save").selectOption("carry-on");
  await saved(page, save, `${scene.replace("4N", "8N")}; again`, "again");
  await playToEnd(page, 1);
  assertNear(await position(page, "Puck"), [0.5 * (8 / 2) * 0.5 ** 2, 0, 0], 0.01);
  assert.deepEqual(errors, []);
});

test("a save repeats entered forms, but none that it has taken up or that would hide it", async (t) => {
  const scene = `${PUCK}(def pull 0N) (force "Puck" [0 0 pull])\n`;
  const { page, save } = await openLive(t, browser, scene);
  const moved = '(impulse "Puck" [0 2 0])';
  for (const form of ['(impulse "Puck" [2 0 0])', moved, "(def pull 100N)"]) await enter(page, form);
  await playToEnd(page, 1);
  await saved(page, save, scene.replace("0N", "4N") + moved, "4N");
  assertNear(await position(page, "Puck"), [1, 1, 1], 0.01);
});

test("a form that fails or only prints keeps the run after it, and one that acts drops it", async (t) => {
  const { page } = await openLive(t, browser, PUCK.replace(":mass", ":velocity [1 0 0] :mass"));
  await playToEnd(page, 1);
  await scrub(page, 0.25);
  const forms = [
    ['(impulse "Pukc" [1 0 0])', /did you mean "Puck"/],
    ['(do (impulse "Puck" [0 9 0]) (impulse "Pukc" [1 0 0]))', /did you mean "Puck"/],
    ['(force "Pukc" [1 0 0])', /did you mean "Puck"/],
    ['(println "at" (time))', /nil/],
  ];
  for (const [form, answer] of forms) {
    assert.match(await enter(page, form), answer);
    assert.equal(await page.locator("#end").textContent(), "1.000", form);
  }
  assert.match(await page.locator("#log").textContent(), /at 0.25/);
  await scrub(page, 1);
  assert.equal(await enter(page, '(velocity "Puck")'), "[1 0 0]");
  await scrub(page, 0.25);
  await enter(page, '(impulse "Puck" [1 0 0])');
  assert.equal(await page.locator("#end").textContent(), "0.250");
});

test("after a save that carries on, `why` links to the form that acted at each step", async (t) => {
  const scene = `${PUCK}(force "Puck" [1N 0 0])\n(force "Puck" [0 2N 0])\n`;
  const { page, save } = await openLive(t, browser, scene);
  await page.getByLabel("On save").selectOption("carry-on");
  await playToEnd(page, 1);
  await saved(page, save, `; one\n; two\n; three\n${scene.replace("2N", "3N").replace("1s", "1.5s")}`, "three");
  await playToEnd(page, 1.5);
  await clickBody(page, "Puck");
  for (const [time, forces] of [[0.5, ["2N", "1N"]], [1.25, ["3N", "1N"]], [1, ["2N", "1N"]]]) {
    await scrub(page, time);
    for (const force of forces) {
      await page.locator("#why-rows tr", { hasText: force }).getByRole("button").click();
      assert.match(await page.locator("#code .visited").textContent(), new RegExp(`^\\(force .*${force}`));
    }
  }
  await scrub(page, 0.5);
  assert.equal(await page.locator("#version").innerText(), "As it was before the save at 1 s");
});

test("the console has the output of the run on show, and of no other", async (t) => {
  const scene = `${PUCK}(param n 1 :range [1 5]) (println "start" n) (after 0.75s (println "late" n))`;
  const { page } = await openLive(t, browser, scene);
  const printed = async () => (await page.locator("#log div:not(.entered, .value)").allTextContents()).join("");
  await playToEnd(page, 1);
  assert.equal(await printed(), "start 1\nlate 1\n");
  await slide(page, "n", 2);
  assert.equal(await printed(), "start 2\nlate 2\n");
  await scrub(page, 0.5);
  await enter(page, '(impulse "Puck" [1 0 0])');
  assert.equal(await printed(), "start 2\n");
  await playToEnd(page, 1);
  await page.reload();
  await page.locator("#log", { hasText: "late" }).waitFor();
  assert.equal(await printed(), "start 2\nlate 2\n");
});

test("a plot has the CSV's value at the step of a `halt`, live and exported", async (t) => {
  const scene = '(body "Ball" (ball 10cm) :at [0 5 0]) (record "h" (height "Ball")) (after 0.5s (halt))';
  const live = await openLive(t, browser, scene);
  await playToEnd(live.page, 0.5);
  const exported = await openExport(t, browser, scene);
  await exported.page.keyboard.press("End");
  const last = csvRows(jounce(["run", live.file, "--csv", "-"])).at(-1);
  assert.equal(last.t, 0.5);
  for (const { page } of [live, exported]) {
    await page.locator("figcaption .number", { hasText: `${last.h.toFixed(3)} m` }).waitFor();
  }
});

test("the export of a failed run says so, with a link to the line and no folder", async (t) => {
  const scene = `${PUCK}(after 0.5s (mesh "<b>gone.obj"))`;
  const { page, file, errors } = await openExport(t, browser, scene, { fails: true });
  const banner = page.locator("#problems .error");
  const text = await banner.textContent();
  assert.match(text, /the run failed at 0.5 s: .*<b>gone.obj/);
  assert(!text.includes(dirname(file)), text);
  await banner.getByRole("button", { name: "scene.jnc:3" }).click();
  assert.match(await page.locator("#code .visited").textContent(), /^\(after/);
  assert.deepEqual(errors, []);
});

test("a save that carries on outlasts an edit before its time", async (t) => {
  const scene = `${PUCK}(force "Puck" [0 0 0N])\n`;
  const { page, save, errors } = await openLive(t, browser, scene);
  await playToEnd(page, 1);
  await page.getByLabel("On save").selectOption("carry-on");
  await saved(page, save, scene.replace("0N", "-8N"), "-8N");
  await scrub(page, 0.5);
  await enter(page, '(impulse "Puck" [2 0 0])');
  await playToEnd(page, 1);
  assertNear(await position(page, "Puck"), [0.5, 0, -0.5 * (8 / 2) * 0.5 ** 2], 0.01);
  assert.deepEqual(errors, []);
});

test("a replay that halts early does not move the time to which the next one runs", async (t) => {
  const { page } = await openLive(t, browser, `${PUCK}(param end 2s :range [0s 2s]) (after end (halt))`);
  await playToEnd(page, 1);
  await slide(page, "end", 0.5);
  await page.locator("#now", { hasText: "0.500" }).waitFor();
  await slide(page, "end", 2);
  assert.match(await page.locator("#now").textContent(), /1\.000/);
});
