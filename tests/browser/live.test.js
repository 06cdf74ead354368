// The page that `jounce view` serves.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch } from "./support.js";
import {
  assertNear,
  clickBody,
  colourAt,
  isRedAt,
  onScreen,
  openLive,
  pass,
  pause,
  playFor,
  position,
  scrub,
  slide,
  time,
} from "./viewer.js";

const browser = await launch();
after(() => browser.close());

/** A puck in empty space, which stays put until something pushes it. */
const PUCK = `(scene :gravity [0 0 0])
(param push 0N :range [0N 4N])
(controls {"lift" ["s" "w"] "brake" "space"})
(body "Puck" (ball 30cm) :at [0 1 0] :mass 2kg :color "#e02020")
(bind "Puck" (force [push (* 2N (input "lift")) 0]))
`;
const AT_REST = [0, 1, 0];

/** The puck coasts along x. */
const coasting = (speed) => `(scene :gravity [0 0 0])
(body "Puck" (ball 30cm) :at [0 1 0] :velocity [${speed} 0 0] :color "#e02020")
(record "along" (x (position "Puck")))
`;

test("a scene draws and plays with no console error, and only its server is asked", async (t) => {
  const { page, errors, requests, url } = await openLive(t, browser, coasting(1), { reducedMotion: "no-preference" });
  await pass(page, 0.5);
  await pause(page);
  const at = await position(page, "Puck");
  assertNear(at, [await time(page), 1, 0], 1e-3);
  assert(await isRedAt(page, at));
  assert.deepEqual(errors, []);
  const hosts = requests.filter((request) => !request.startsWith("data:")).map((request) => new URL(request).host);
  assert.deepEqual([...new Set(hosts)], [new URL(url).host]);
});

test("a step at the film's end runs the scene for one step", async (t) => {
  const { page } = await openLive(t, browser, coasting(1));
  await page.keyboard.press("End");
  const next = await page.evaluate(() => (window.jounce.film().last + 1) / window.jounce.film().rate);
  await page.keyboard.press(".");
  await page.waitForFunction((next) => window.jounce.time() === next, next);
  assertNear(await position(page, "Puck"), [await time(page), 1, 0], 1e-3);
});

test("set to carry on, a slider changes the motion from the moment on show", async (t) => {
  const { page, errors } = await openLive(t, browser, PUCK);
  await page.getByLabel("On save").selectOption("carry-on");
  await playFor(page, 0.4);
  await scrub(page, 0.2);
  await slide(page, "push", 4);
  await playFor(page, 0.6);
  await scrub(page, 0.2);
  assertNear(await position(page, "Puck"), AT_REST, 1e-3);
  await scrub(page, 0.7);
  assertNear(await position(page, "Puck"), [0.5 * (4 / 2) * 0.5 ** 2, 1, 0], 0.01);
  assert.deepEqual(errors, []);
});

test("a key changes the motion, and the scene's keys are not the timeline's", async (t) => {
  const { page, errors } = await openLive(t, browser, PUCK);
  await page.keyboard.down("w");
  await pass(page, 0.3);
  await page.keyboard.press("Space");
  await pass(page, 0.3);
  await page.keyboard.up("w");
  await pause(page);
  await scrub(page, 0.5);
  assertNear(await position(page, "Puck"), [0, 1 + 0.5 * (2 / 2) * 0.5 ** 2, 0], 0.01);
  assert.deepEqual(errors, []);
});

test("a control can be held on the screen", async (t) => {
  const { page } = await openLive(t, browser, PUCK, { viewport: { width: 360, height: 640 } });
  await page.getByRole("button", { name: "Inputs" }).click();
  await page.getByRole("button", { name: "lift: s" }).hover();
  await page.mouse.down();
  await pass(page, 0.6);
  await page.mouse.up();
  await pause(page);
  await scrub(page, 0.5);
  assertNear(await position(page, "Puck"), [0, 1 - 0.5 * (2 / 2) * 0.5 ** 2, 0], 0.01);
});

test("a dragged body goes after the pointer", async (t) => {
  // The puck hangs from where it was gripped, so two others widen the view and make it small.
  const others = "(body (ball 10cm) :at [-6 1 0]) (body (ball 10cm) :at [6 1 0])";
  const { page, errors } = await openLive(t, browser, PUCK + others);
  const [x, y] = await onScreen(page, AT_REST);
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + 120, y, { steps: 3 });
  await pass(page, 1.5);
  const [reached] = await onScreen(page, await position(page, "Puck"));
  await page.mouse.up();
  assertNear(reached, x + 120, 30);
  assert.deepEqual(errors, []);
});

test("a double-click uses a body, whatever its name", async (t) => {
  const scene = String.raw`(scene :gravity [0 0 0])
(def lever "a \"lever\") \\ \u0008 é")
(body lever (ball 30cm) :at [0 1 0])
(spawn (println "used:" (= lever (:name (wait-for :use)))))
`;
  const { page, errors } = await openLive(t, browser, scene);
  await page.mouse.dblclick(...(await onScreen(page, AT_REST)));
  await page.locator("#log div", { hasText: "used: true" }).waitFor({ state: "attached" });
  await pass(page, 0.1);
  assert.deepEqual(errors, []);
});

test("a scene pauses at its length, and Play goes on from there", async (t) => {
  const { page } = await openLive(t, browser, coasting(1).replace("(scene", "(scene :for 0.25s"));
  const play = page.getByRole("button", { name: "Play", exact: true });
  // The scene may have run to its end while the page was opening.
  await page.getByRole("button", { name: "Restart" }).click();
  await page.waitForFunction(() => window.jounce.film().last === 0);
  await play.click();
  await page.waitForFunction(() => window.jounce.time() === 0.25);
  await play.click();
  assert((await time(page)) >= 0.25);
  await pass(page, 0.3);
  await pause(page);
  assertNear(await position(page, "Puck"), [await time(page), 1, 0], 1e-3);
});

test("a clicked body says why it moves, with a link to the line", async (t) => {
  const { page } = await openLive(t, browser, PUCK.replace("push 0N", "push 3N"));
  await playFor(page, 0.1);
  await clickBody(page, "Puck");
  const row = page.locator("#why-rows tr", { hasText: "[3.00 0.00 0.00]" });
  await row.getByRole("button", { name: "line 5" }).click();
  assert.match(await page.locator("#code .visited").textContent(), /^\(bind "Puck"/);
});

test("a clicked body shows its tags and its data as text", async (t) => {
  const scene = '(scene :gravity [0 0 0]) (body "Puck" (ball 20cm) :tags [:toy] :data {:hp 9 :note "<b>"})';
  const { page } = await openLive(t, browser, scene);
  await clickBody(page, "Puck");
  await page.locator("#body-data").waitFor();
  assert.deepEqual(await page.locator("#body-data > *").allTextContents(), ["tags", ":toy", ":hp", "9", ":note", '"<b>"']);
});

test("a body's card leaves the body in reach", async (t) => {
  const corners = '(body "Low" (ball 20cm) :at [-2 -2 0]) (body "High" (ball 20cm) :at [0 2 0])';
  const { page } = await openLive(t, browser, `(scene :gravity [0 0 0]) ${corners}`);
  for (const name of ["Low", "High"]) {
    const place = await onScreen(page, await position(page, name));
    await clickBody(page, name);
    assert.equal(await page.evaluate(([x, y]) => document.elementFromPoint(x, y).id, place), "stage");
    await page.keyboard.press("Escape");
  }
});

test("the entry line evaluates, prints and remembers, and its keys go nowhere else", async (t) => {
  const { page } = await openLive(t, browser, PUCK);
  const entry = page.getByRole("textbox", { name: "Enter a form" });
  const form = '(do (println "<b>sw") (* 1.5 (mass "Puck")))';
  await entry.pressSequentially(`${form}\n`);
  await page.locator("#log .value", { hasText: /^3/ }).waitFor();
  await page.locator("#log div", { hasText: /^<b>sw\s*$/ }).waitFor();
  await entry.fill("(maas 1)");
  await entry.press("Enter");
  await page.locator("#log .error", { hasText: "maas" }).waitFor();
  await entry.press("ArrowUp");
  await entry.press("ArrowUp");
  assert.equal(await entry.inputValue(), form);
  assert.equal(await time(page), 0);
});

test("saving replays to the same moment, beside the ghost of the old run", async (t) => {
  const { page, errors, save } = await openLive(t, browser, coasting(2));
  await playFor(page, 0.6);
  await scrub(page, 0.5);
  save(coasting(4));
  await page.locator("#ghost-note").waitFor();
  assertNear(await time(page), 0.5, 1e-9);
  assertNear(await position(page, "Puck"), [2, 1, 0], 1e-3);
  assertNear(await position(page, "Puck", "ghost"), [1, 1, 0], 1e-3);
  assert.match(await page.locator("#code").textContent(), /:velocity \[4 0 0\]/);

  // At time 0 nothing is where the ghost is now.
  const place = await onScreen(page, [1, 1.15, 0]);
  const withGhost = await colourAt(page, place);
  await scrub(page, 0);
  const without = await colourAt(page, place);
  assert(withGhost.some((part, i) => Math.abs(part - without[i]) > 10), `${withGhost} against ${without}`);
  assert.deepEqual(errors, []);
});

test("set to carry on, a save changes only the future", async (t) => {
  const { page, save } = await openLive(t, browser, PUCK);
  await page.getByLabel("On save").selectOption("carry-on");
  await playFor(page, 0.3);
  await page.waitForFunction(() => !window.jounce.live.playing);
  await page.keyboard.press("End");
  const saved = await time(page);
  save(PUCK.replace("[push", "[4N"));
  await page.locator("#code", { hasText: "[4N" }).waitFor();
  await playFor(page, 0.6);
  await scrub(page, saved + 0.5);
  assertNear(await position(page, "Puck"), [0.5 * (4 / 2) * 0.5 ** 2, 1, 0], 0.01);
  assert(await page.locator("#ghost-note").isHidden());
});

test("a broken save shows its error in place, and the scene plays on", async (t) => {
  const { page, errors, save } = await openLive(t, browser, coasting(1));
  save(coasting(3).replace("(position", "(positon"));
  await page.locator("#problems .error", { hasText: /scene\.jnc:3.*positon/ }).waitFor();
  assert.match((await page.locator("#code .faulty").allTextContents()).join(""), /positon/);
  assert.match(await page.locator('#code [data-line="3"] + .remark').textContent(), /position/);
  await playFor(page, 0.3);
  assertNear(await position(page, "Puck"), [await time(page), 1, 0], 1e-3);

  save(coasting(3));
  await page.locator("#problems .error").waitFor({ state: "detached" });
  assert.equal(await page.locator("#code .remark").count(), 0);
  assert.deepEqual(errors, []);
});

test("when the server goes the page says so, and keeps the run", async (t) => {
  const { page, stop } = await openLive(t, browser, coasting(1));
  await playFor(page, 0.3);
  await stop();
  await page.getByText("The server has gone").waitFor();
  await scrub(page, 0.2);
  assertNear(await position(page, "Puck"), [0.2, 1, 0], 1e-3);
});
