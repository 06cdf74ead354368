// What the tests share: the command, and Chromium with a plain server of this folder.

import { join, resolve } from "node:path";
import { after } from "node:test";
import { context } from "esbuild";
import { chromium } from "playwright-core";
import { findChromium } from "../../../tests/browser/chromium.js";

export const folder = join(import.meta.dirname, "..");
export const root = join(folder, "../..");
export const binary = resolve(root, process.env.JOUNCE ?? "target/debug/jounce");

/**
 * Starts both for a file's tests. `open` gives a page that closes when the test `t` ends, with its errors and its
 * requests, which include its workers'.
 */
export async function startBrowser() {
  const server = await context({});
  const { port } = await server.serve({ servedir: folder, host: "127.0.0.1", port: 0 });
  const quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--no-first-run", ...quiet],
  });
  after(() => Promise.all([browser.close(), server.dispose()]));
  const origin = `http://127.0.0.1:${port}`;

  async function open(t, path, options = {}) {
    const profile = await browser.newContext({ viewport: { width: 900, height: 560 }, ...options });
    t.after(() => profile.close());
    profile.setDefaultTimeout(90_000);
    const [page, errors, requests] = [await profile.newPage(), [], []];
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("pageerror", (error) => errors.push(String(error)));
    profile.on("request", (request) => /^(data|about):/.test(request.url()) || requests.push(request.url()));
    await page.goto(new URL(path, origin).href);
    return { page, errors, requests };
  }
  return { origin, open };
}
