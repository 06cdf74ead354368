import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { deflateSync, gzipSync } from "node:zlib";
import { Scene, examples } from "jounce";
import { readLink, scriptLink } from "../playground/link.js";
import { RUNNING } from "../playground/sandbox.js";
import { stl, urdf } from "./flap.js";
import { folder, startBrowser } from "./support.js";

const { origin, open } = await startBrowser();

const linkTo = (script) => `/dist/#script=${deflateSync(script).toString("base64url")}`;
const falling = (height) => `(scene :for 1s) (body "Ball" (ball 10cm) :at [0 ${height} 0]) (after 0.99s (println (round (height "Ball"))))`;
const viewerOf = (page) => page.frameLocator("iframe");
const logged = (page, text) => viewerOf(page).locator("#log", { hasText: text }).waitFor({ state: "attached" });
const banner = (page, text) => viewerOf(page).locator("#problems", { hasText: text }).waitFor();

async function replaceScript(page, script) {
  await page.locator(".cm-content").focus();
  await page.keyboard.press("ControlOrMeta+A");
  await page.keyboard.insertText(script);
}

test("it plays an example, and downloads at most 3 MB", async (t) => {
  const { page, errors, requests } = await open(t, "/dist/");
  await logged(page, "breaks the slab");
  await page.selectOption("#examples", "engine-rig");
  await viewerOf(page).locator("#title", { hasText: "engine-rig" }).waitFor({ state: "attached" });
  await viewerOf(page).locator("#now", { hasNotText: "0.00" }).waitFor();
  assert.equal(await viewerOf(page).locator("#problems").textContent(), "");
  assert.deepEqual(errors, []);

  const paths = new Set(requests.map((url) => new URL(url).pathname.replace(/\/$/, "/index.html")));
  for (const worker of ["scene", "analysis"]) paths.add(`/dist/${worker}-worker.js`);
  const size = [...paths].reduce((sum, path) => sum + gzipSync(readFileSync(join(folder, path))).length, 0);
  t.diagnostic(`${size} bytes in ${paths.size} files`);
  assert(size <= 3e6);
});

test("every example starts within its limits", async () => {
  for (const { name } of await examples()) {
    const scene = await Scene.load(name, { limits: RUNNING });
    scene.step(scene.rate);
    scene.free();
  }
});

test("it shows an error as it is typed, completes a word and explains one", async (t) => {
  const { page, errors } = await open(t, linkTo('"😀"\n'));
  await page.locator(".cm-content").focus();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.type("(wait 90deg)");
  const mark = page.locator(".cm-lintRange-error", { hasText: /^90deg$/ });
  await mark.hover();
  await page.locator(".cm-diagnostic", { hasText: /a time.*an angle/ }).waitFor();

  await page.keyboard.type("\n(spring-t");
  await page.locator(".cm-completionLabel", { hasText: /^spring-to$/ }).click();
  await page.locator(".cm-line span", { hasText: /^spring-to$/ }).last().hover();
  await page.locator(".cm-tooltip-hover .doc", { hasText: "along the spring's curve" }).waitFor();
  assert.deepEqual(errors, []);
});

test("each edit replays the scene, and leaves the run before as a ghost", async (t) => {
  const { page, errors } = await open(t, linkTo(falling(20)));
  await logged(page, "15");
  assert(await viewerOf(page).locator("#ghost-note").isHidden());
  for (const height of [30, 40]) {
    await replaceScript(page, falling(height));
    await logged(page, `${height - 5}`);
    await viewerOf(page).locator("#ghost-note").waitFor();
  }
  await viewerOf(page).getByRole("button", { name: "Console" }).click();
  await viewerOf(page).locator("#entry").fill("(* 111 3)");
  await page.keyboard.press("Enter");
  await logged(page, "333");
  assert.deepEqual(errors, []);
});

test("a model that is added with its mesh is shown with a slider, and never replaces a script", async (t) => {
  const file = (name, contents) => ({ name, mimeType: "application/octet-stream", buffer: Buffer.from(contents) });
  const files = [file("flap.urdf", urdf("corner.stl")), file("corner.stl", stl)];
  const { page, errors } = await open(t, linkTo(""));
  await viewerOf(page).locator("#now").waitFor({ state: "attached" });
  await page.setInputFiles("#picker", files);
  await page.locator(".cm-line", { hasText: '(model "flap" "flap.urdf"' }).waitFor();
  await viewerOf(page).locator('input[type="range"][aria-label="swing"]').waitFor({ state: "attached" });

  await replaceScript(page, '(model "Mine" "other.urdf") (println "weighs" (mass "Mine/flap"))');
  await banner(page, "other.urdf");
  await page.setInputFiles("#picker", [file("other.urdf", urdf("corner.stl"))]);
  await logged(page, "weighs 2");
  assert.deepEqual(errors, []);
});

test("a shared link restores its script, and Back returns to it from an example", async (t) => {
  const script = `;; é😀 <b>&#%+\n${falling(50)}`;
  const { page } = await open(t, linkTo(""), { permissions: ["clipboard-read", "clipboard-write"] });
  await replaceScript(page, script);
  await page.click("#share");
  await page.locator("#notice", { hasText: "clipboard" }).waitFor();
  const { page: other } = await open(t, await page.evaluate(() => navigator.clipboard.readText()));
  await logged(other, "45");
  assert.equal((await other.locator(".cm-line").allTextContents()).join("\n"), script);

  await page.selectOption("#examples", "gravity");
  await page.waitForURL(/example=gravity/);
  await page.goBack();
  await page.locator(".cm-line", { hasText: "é😀" }).waitFor();
});

test("a reload keeps a script that was just pasted, and asks before it loses one", async (t) => {
  const { page, errors } = await open(t, linkTo(""));
  await replaceScript(page, "(println 1)");
  await page.waitForURL((url) => !url.href.endsWith(linkTo("")));
  await page.reload();
  await page.locator(".cm-line", { hasText: "(println 1)" }).waitFor();

  // The address is refused, as that of a very long script is.
  await page.evaluate(() => void (history.replaceState = () => null.refused));
  await replaceScript(page, "(println 2)");
  await page.locator("#notice", { hasText: "too long for a link" }).waitFor();
  const asked = [];
  page.on("dialog", (dialog) => (asked.push(dialog.type()), dialog.dismiss()));
  await Promise.all([page.waitForEvent("dialog"), page.selectOption("#examples", "gravity")]);
  await Promise.all([page.waitForEvent("dialog"), page.evaluate(() => void setTimeout(() => location.reload()))]);
  assert.deepEqual(asked, ["confirm", "beforeunload"]);

  await page.evaluate(() => delete history.replaceState);
  const before = page.url();
  await replaceScript(page, "(println 3)");
  await page.waitForURL((url) => url.href !== before);
  assert.deepEqual(await readLink(new URL(page.url()).hash), { script: "(println 3)" });
  assert.deepEqual(errors, []);
});

test("no link is made that could not be opened", async () => {
  for (const script of [" ".repeat(5e6), randomBytes(1e6).toString("base64")]) await assert.rejects(scriptLink(script));
});

test("a link that is cut short, or inflates without measure, is refused", async (t) => {
  for (const link of [linkTo(falling(20)).slice(0, -4), linkTo(" ".repeat(50e6))]) {
    const { page } = await open(t, link);
    await page.locator("#notice", { hasText: "This link is damaged" }).waitFor();
    await page.close();
  }
});

test("an endless loop is an error, and the next edit recovers", async (t) => {
  const { page, errors } = await open(t, linkTo("(while true 1)"));
  await banner(page, "instructions in one step");
  await replaceScript(page, "(defmacro m [] (while true 1)) (m)");
  await banner(page, "instructions in expanding macros");
  await page.locator(".cm-lintRange-error").first().waitFor();
  await replaceScript(page, "(after 0.1s (while true 1))");
  await banner(page, "instructions in one step");
  await replaceScript(page, `${"(+ 1 ".repeat(5000)}${")".repeat(5000)}`);
  await banner(page, "nesting limit");
  await replaceScript(page, `(println ${"(let [a 1] ".repeat(90)}(* 111 7)${")".repeat(90)})`);
  await logged(page, "777");
  await replaceScript(page, falling(20));
  await logged(page, "15");
  assert.deepEqual(errors, []);
});

test("workers that hang are replaced, and the next edit recovers", async (t) => {
  const { page } = await open(t, linkTo(`${falling(20)} (wait-for :unsent)`));
  await logged(page, "15");
  await page.locator(".cm-lintRange").first().waitFor();
  // No known script gets past Jounce's limits in this way, so the loop is put in from outside.
  for (const worker of page.workers()) await worker.evaluate(() => void setTimeout(() => { for (;;); }));
  await replaceScript(page, falling(30));
  await logged(page, "25");
  await replaceScript(page, "(wait 90deg)");
  await page.locator(".cm-lintRange-error", { hasText: /^90deg$/ }).waitFor();
});

test("a shared script stays text, and reads no URL or file", async (t) => {
  const markup = `<img src='${origin}/package.json'>`;
  const script = `(defn f "${markup}" [] 1) (f) (body "${markup}" (ball 1)) (println "${markup}") (after 0.1s (throw "${markup}"))`;
  const { page, requests } = await open(t, linkTo(script));
  await logged(page, markup);
  await banner(page, markup);
  await page.locator(".cm-line span", { hasText: /^f$/ }).hover();
  await page.locator(".doc", { hasText: markup }).waitFor();
  for (const frame of page.frames()) assert.equal(await frame.locator("img[src]").count(), 0);
  assert.equal(await page.frames()[1].evaluate(() => window.origin), "null");

  for (const path of [`${origin}/examples/springs/tiles.jnc`, "../examples/three/crates.jnc"]) {
    await replaceScript(page, `(use "${path}")`);
    await banner(page, path.split("/").at(-1));
  }
  assert.deepEqual(requests.filter((url) => !url.startsWith(`${origin}/dist/`)), []);
});

test("it fits a phone", async (t) => {
  const viewport = { width: 360, height: 700 };
  const { page, errors } = await open(t, linkTo(falling(20)), { viewport, isMobile: true, hasTouch: true });
  await logged(page, "15");
  const [stage, play] = ["#stage", "#play"].map((id) => viewerOf(page).locator(id));
  for (const part of [stage, play, ...["#editor", "#examples", "#run", "#share"].map((id) => page.locator(id))]) {
    const { x, y, width, height } = await part.boundingBox();
    assert(x >= 0 && y >= 0 && x + width <= viewport.width + 0.5 && y + height <= viewport.height + 0.5, `${part}`);
    assert(Math.min(width, height) >= (part === stage ? 200 : 36), `${part}`);
  }
  await replaceScript(page, falling(30));
  await logged(page, "25");
  await page.keyboard.type(" (spr");
  const documentation = page.locator('.cm-completionInfo[class*="narrow"]');
  await documentation.waitFor({ state: "attached" });
  assert(await documentation.isHidden(), "it covers the completions");
  await page.tap("#code");
  assert((await page.locator("iframe").boundingBox()).height > 600);
  assert.deepEqual(errors, []);
});
