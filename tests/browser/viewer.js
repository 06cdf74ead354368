// Opens a scene as a user would, live or exported, and reads what the page shows.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { binary, jounce, newPage, tempFolder } from "./support.js";

/** A page that asks for reduced motion opens paused, so each test starts from time 0. */
const PAUSED = { reducedMotion: "reduce" };

function writeScene(t, source, name = "scene.jnc") {
  const file = join(tempFolder(t), name);
  writeFileSync(file, source);
  return file;
}

async function open(t, browser, url, { prepare, ...options }) {
  const opened = await newPage(t, browser, { ...PAUSED, ...options });
  if (prepare) await opened.page.addInitScript(prepare);
  await opened.page.goto(url);
  await opened.page.locator("#code .line").first().waitFor();
  // The source can be there before the first frame is drawn.
  await opened.page.locator("#scrub[aria-valuetext]").waitFor();
  return { ...opened, url };
}

/** Exports a scene with `--html`, and opens the file. `prepare` runs in the page before all else. */
export async function openExport(t, browser, source, { fails = false, ...options } = {}) {
  const file = writeScene(t, source);
  const run = () => jounce(["run", file, "--html", `${file}.html`]);
  if (fails) assert.throws(run, { status: 1 });
  else run();
  return { ...(await open(t, browser, pathToFileURL(`${file}.html`).href, options)), file };
}

/** Serves a scene with `jounce view`, and opens the URL that it prints. */
export async function openLive(t, browser, source, { name, ...options } = {}) {
  const file = writeScene(t, source, name);
  const server = spawn(binary, ["view", file, "--no-open"], { stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(server, "exit");
  const stop = () => {
    server.kill();
    return exited;
  };
  t.after(stop);
  let url;
  for await (const line of createInterface(server.stdout)) {
    url = line.match(/http:\/\/\S+/)?.[0];
    if (url) break;
  }
  assert(url, "`jounce view` printed no URL");
  server.stdout.resume();
  const opened = await open(t, browser, url, options);
  if (!options.reducedMotion) await opened.page.waitForFunction(() => !window.jounce.live.playing);
  return { ...opened, file, stop, save: (text) => writeFileSync(file, text) };
}

/** Waits until what has been done so far is drawn. */
export function drawn(page) {
  return page.evaluate(() => new Promise(requestAnimationFrame));
}

export function time(page) {
  return page.evaluate(() => window.jounce.time());
}

/** Waits while the page plays on for at least this much of the scene's time. */
export async function pass(page, seconds) {
  await page.waitForFunction((until) => window.jounce.time() >= until, (await time(page)) + seconds);
}

/** Plays for at least this much of the scene's time, and pauses. */
export async function playFor(page, seconds) {
  await page.getByRole("button", { name: "Play", exact: true }).click();
  await pass(page, seconds);
  await pause(page);
}

export async function pause(page) {
  await page.getByRole("button", { name: "Pause", exact: true }).click();
  await drawn(page);
}

/** Plays until the scene stops by itself, at a time that must be its end. */
export async function playToEnd(page, seconds) {
  await page.getByRole("button", { name: "Play", exact: true }).click();
  await clockReads(page, seconds);
  await page.getByRole("button", { name: "Play", exact: true }).waitFor();
}

/** Waits until the clock shows a time. */
export async function clockReads(page, seconds) {
  await page.waitForFunction((time) => Number(document.querySelector("#now").textContent) === time, seconds);
}

/** Waits until the scene has answered the parameters' controls, and that is drawn. */
export async function answered(page) {
  await page.locator('#params[aria-busy="false"]').waitFor({ state: "attached" });
  await drawn(page);
}

/** Moves a parameter's slider. */
export async function slide(page, name, value) {
  await page.getByRole("slider", { name, exact: true }).fill(String(value));
  await answered(page);
}

/** Enters a form in the console, and gives the text of its value or its error. */
export async function enter(page, form) {
  await page.getByRole("textbox", { name: "Enter a form" }).fill(form);
  await page.keyboard.press("Enter");
  const text = await page.locator("#log > :is(.value, .error):last-child").textContent();
  await page.keyboard.press("Escape");
  await drawn(page);
  return text;
}

/** Moves the scrubber to a time. */
export async function scrub(page, seconds) {
  const rate = await page.evaluate(() => window.jounce.film().rate);
  await page.getByRole("slider", { name: "Time" }).fill(String(Math.round(seconds * rate)));
  await drawn(page);
}

/** Where a body is at the moment on show, in the `"film"` or in its `"ghost"`. */
export function position(page, name, run = "film") {
  return page.evaluate(
    ([name, run]) => {
      const { bodies, poses } = window.jounce[run]().sample(window.jounce.time());
      const at = 7 * bodies.findIndex((body) => body.name === name);
      return at < 0 ? null : [...poses.subarray(at, at + 3)];
    },
    [name, run],
  );
}

/** Where a point of the world is in the window, once the camera is at rest. */
export async function onScreen(page, point) {
  const project = () => page.evaluate((point) => [...window.jounce.stage.project(point)], point);
  let before;
  let now = await project();
  do {
    await drawn(page);
    [before, now] = [now, await project()];
  } while (Math.hypot(now[0] - before[0], now[1] - before[1]) > 0.1);
  const { x, y } = await page.locator("#stage").boundingBox();
  return [x + now[0], y + now[1]];
}

export async function clickBody(page, name) {
  await page.mouse.click(...(await onScreen(page, await position(page, name))));
  await page.locator("#body").waitFor();
}

/** The red, green and blue that a screenshot has at a place in the window. */
export async function colourAt(page, [x, y]) {
  const png = await page.screenshot({ clip: { x: Math.round(x), y: Math.round(y), width: 1, height: 1 } });
  return page.evaluate(async (bytes) => {
    const pen = new OffscreenCanvas(1, 1).getContext("2d");
    pen.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
    return [...pen.getImageData(0, 0, 1, 1).data.subarray(0, 3)];
  }, [...png]);
}

/** Whether the screen is plainly red at a point of the world. No background is. */
export async function isRedAt(page, point) {
  const [red, green, blue] = await colourAt(page, await onScreen(page, point));
  return red > 1.5 * Math.max(green, blue);
}

export function assertNear(actual, expected, tolerance) {
  const wanted = [expected].flat();
  const isNear = [actual].flat().every((part, i) => Math.abs(part - wanted[i]) <= tolerance);
  assert(isNear, `${actual} is not within ${tolerance} of ${expected}`);
}
