// What every browser test needs: the binary, Chromium, and somewhere to write.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { findChromium } from "./chromium.js";

/** The repository's folder. */
export const root = fileURLToPath(new URL("../..", import.meta.url));

/** The binary under test. */
export const binary = resolve(root, process.env.JOUNCE ?? "target/debug/jounce");
assert(existsSync(binary), `${binary} is missing: run \`cargo build\`, or set JOUNCE`);

/** How many times slower each page's CPU is made. */
const SLOWDOWN = Number(process.env.CPU_SLOWDOWN ?? 1);

/** Runs the binary to its end and gives its standard output. Throws if it fails. */
export function jounce(args, options = {}) {
  return execFileSync(binary, args, { encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 28, ...options });
}

/** A new folder, which goes when the test `t` ends. */
export function tempFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), "jounce-"));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The rows of CSV with no quoted cell, each as an object from column to number. */
export function csvRows(text) {
  const [names, ...rows] = text.trim().split(/\r?\n/).map((line) => line.split(","));
  return rows.map((row) => Object.fromEntries(names.map((name, i) => [name, parseFloat(row[i])])));
}

/** Starts Chromium, with WebGL in software and no traffic of its own. The caller closes it. */
export function launch() {
  return chromium.launch({
    executablePath: findChromium(),
    args: [
      "--use-angle=swiftshader",
      "--enable-unsafe-swiftshader",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--disable-quic",
      "--no-first-run",
    ],
  });
}

/**
 * A blank page, which closes when the test `t` ends. `errors` gathers its console errors and
 * uncaught exceptions, and `requests` each address that it asks for. `options` go to Playwright.
 */
export async function newPage(t, browser, options = {}) {
  const page = await browser.newPage({ viewport: { width: 900, height: 560 }, ...options });
  t.after(() => page.close());
  page.setDefaultTimeout(60_000);
  if (SLOWDOWN > 1) {
    const session = await page.context().newCDPSession(page);
    await session.send("Emulation.setCPUThrottlingRate", { rate: SLOWDOWN });
  }
  const errors = [];
  const requests = [];
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(String(error)));
  page.on("request", (request) => requests.push(request.url()));
  page.on("websocket", (socket) => requests.push(socket.url()));
  return { page, errors, requests };
}
