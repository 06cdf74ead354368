// Nothing on the page hides or shifts what the user needs, on a desktop or on a phone.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch } from "./support.js";
import { clickBody, onScreen, openExport, openLive, playToEnd, scrub } from "./viewer.js";

const browser = await launch();
after(() => browser.close());

const PHONE = { viewport: { width: 390, height: 664 }, hasTouch: true };
const SCREENS = Object.entries({ desktop: {}, phone: PHONE });

for (const [name, screen] of SCREENS) {
  test(`a problem's banner covers no card, and can be closed (${name})`, async (t) => {
    const scene = `(scene :gravity [0 0 0] :for 0.25s)
(body "Low" (ball 30cm) :at [0 -2 0]) (body (ball 30cm) :at [0 2 0]) (after 0.1s (impulse "Lwo" [1 0 0]))`;
    const { page, save } = await openLive(t, browser, scene, screen);
    await playToEnd(page, 0.25);
    const banner = page.locator("#problems .error");
    await clickBody(page, "Low");
    const place = await onScreen(page, [0, -2, 0]);
    assert.equal(await page.evaluate(([x, y]) => document.elementFromPoint(x, y).id, place), "stage");
    const [above, card] = [await banner.boundingBox(), await page.locator("#body").boundingBox()];
    assert(above.y + above.height <= card.y, JSON.stringify([above, card]));
    await banner.getByRole("button", { name: "Close" }).click();
    assert.equal(await banner.count(), 0);
    save("(bodyy)");
    await banner.filter({ hasText: "bodyy" }).waitFor();
    assert.equal(await banner.count(), 1);
  });

  test(`the timeline holds still as the clock gains a digit (${name})`, async (t) => {
    const { page } = await openLive(t, browser, "(scene :for 0.25s)", screen);
    const exported = await openExport(t, browser, "(scene :for 11s)", screen);
    const boxes = (page) =>
      Promise.all(["#timeline", "#scrub", "#play", "#loop"].map((part) => page.locator(part).boundingBox()));
    const before = await boxes(exported.page);
    await scrub(exported.page, 10.5);
    assert.deepEqual(await boxes(exported.page), before);
    // The live page has one more button.
    assert.equal((await boxes(page))[0].height, before[0].height);
  });
}

test("the camera frames a run below the toolbar", async (t) => {
  const scene = '(scene :gravity [0 0 0] :for 0.1s) (body "Mast" (box [20cm 6m 20cm]))';
  for (const viewport of [PHONE.viewport, { width: 390, height: 500 }, { width: 740, height: 340 }]) {
    const { page } = await openExport(t, browser, scene, { ...PHONE, viewport });
    const [tools, stage] = [await page.locator("#layers").boundingBox(), await page.locator("#stage").boundingBox()];
    const [[, top], [, bottom]] = [await onScreen(page, [0, 3, 0]), await onScreen(page, [0, -3, 0])];
    assert(top > tools.y + tools.height && bottom < stage.height, `${top} to ${bottom} in ${stage.height}`);
  }
});

test("rows of `why` are whole, and those of actuators and joints link to their forms", async (t) => {
  const scene = `(scene :for 0.25s)
(body "Arm" (ball 30cm) :at [0 1 0])
(hinge "Arm" :at [0 2 0] :axis [0 0 1])
(actuator "The starboard manoeuvring jet" :node "Arm" :kind :force :dir [1 0 0] :magnitude 4N)`;
  const { page } = await openLive(t, browser, scene, PHONE);
  await playToEnd(page, 0.25);
  await clickBody(page, "Arm");
  const cause = page.locator("#why-rows .cause", { hasText: "The starboard manoeuvring jet" });
  const isWhole = await cause.evaluate((cause) => {
    const range = new Range();
    range.selectNodeContents(cause);
    return range.getBoundingClientRect().right <= cause.closest("td").getBoundingClientRect().right;
  });
  assert(isWhole);
  for (const [source, form] of [["actuator", /^\(actuator/], ["joint", /^\(hinge/]]) {
    await page.locator("#why-rows tr", { hasText: source }).getByRole("button").click();
    assert.match(await page.locator("#code .visited").textContent(), form);
  }
});
