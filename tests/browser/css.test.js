// `--css` as Chromium reads and plays it, and the easings of CSS against Chromium's own.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { jounce, launch, newPage } from "./support.js";

const browser = await launch();
after(() => browser.close());

/** Animates an element with the column `name` of a script. Gives its progress at each millisecond. */
async function play(t, script, name) {
  const sheet = jounce(["run", "-", "--for", "4s", "--css", "-"], { input: script });
  const { page } = await newPage(t, browser);
  await page.setContent(`<style>${sheet}</style><div style="position: absolute"></div>`);
  return page.evaluate((name) => {
    const box = document.querySelector("div");
    const property = (part) => getComputedStyle(box).getPropertyValue(`--${name}-${part}`);
    const [easing, duration] = [property("easing"), parseFloat(property("duration"))];
    const animation = box.animate({ left: ["0px", "10000px"] }, { easing, duration, fill: "both" });
    animation.pause();
    const progress = Array.from({ length: 4000 }, (_, time) => {
      animation.currentTime = time;
      return parseFloat(getComputedStyle(box).left) / 10000;
    });
    return { progress, duration, stops: easing.split(",").length };
  }, name);
}

for (const [response, ratio] of [[0.5, 0.5], [0.8, 0.3]]) {
  test(`a spring of ${response} s and ratio ${ratio} plays within 0.003 of its closed form`, async (t) => {
    const script = `(var x 3) (follow x 8 :spring (spring :response ${response}s :ratio ${ratio})) (record "x" x)`;
    const { progress, duration, stops } = await play(t, script, "x");
    const natural = (2 * Math.PI) / response;
    const [decay, damped] = [ratio * natural, natural * Math.sqrt(1 - ratio ** 2)];
    const exact = (s) => 1 - Math.exp(-decay * s) * (Math.cos(damped * s) + (decay / damped) * Math.sin(damped * s));
    const worst = Math.max(...progress.map((played, time) => Math.abs(played - exact(time / 1000))));
    t.diagnostic(`within ${worst.toFixed(5)}, with ${stops} stops in ${duration} ms`);
    assert(worst < 0.003, `${worst} off`);
    // By then the spring's envelope is below 0.001.
    assert(duration / 1000 < Math.log((1000 * natural) / damped) / decay + 0.01);
  });
}

test("any column's name is its properties' name", async (t) => {
  const name = "</style><b> é.x;}=1+1";
  const { progress } = await play(t, `(record "${name}" (time))`, name);
  assert.equal(progress[1000], 0.25);
});

test("an easing of CSS gives what an animation does, also before its start and after its end", async (t) => {
  const names = ["linear", "ease", "ease-in", "ease-out", "ease-in-out"].map((name) => [name, `(ease :${name})`]);
  const curves = ["0.3 -0.8 0.6 1.9", "0 1 0 1", "1 0 1 0", "0.9 0 0.1 1"].map((points) => `cubic-bezier ${points}`);
  const calls = [...curves, "steps 1", "steps 4", "steps 7"].map((call) => {
    const [name, ...numbers] = call.split(" ");
    return [`${name}(${numbers})`, `(${call})`];
  });
  const parts = Array.from({ length: 49 }, (_, i) => (i - 8) / 32);
  const { page } = await newPage(t, browser);
  for (const [easing, form] of [...names, ...calls]) {
    const ours = jounce(["eval", `(map ${form} [${parts.join(" ")}])`]).match(/[^\s[\]]+/g);
    const played = await page.evaluate(
      ({ easing, parts }) => {
        const animation = document.body.animate(null, { easing, duration: 1000, fill: "both" });
        return parts.map((part) => {
          animation.currentTime = 1000 * part;
          return animation.effect.getComputedTiming().progress;
        });
      },
      { easing, parts },
    );
    played.forEach((value, i) => assert(Math.abs(ours[i] - value) < 1e-5, `${easing} at ${parts[i]}: ${ours[i]}`));
  }
});
