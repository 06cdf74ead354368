// The README, followed as a user would. `../check` runs its first commands.

import assert from "node:assert/strict";
import { execFileSync, execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { folder, root } from "./support.js";

const readme = readFileSync(join(folder, "README.md"), "utf8");
const blocks = (language) => [...readme.matchAll(new RegExp(`^\`{3}${language}\n(.*?)^\`{3}$`, "gms"))].map(([, code]) => code);
const [, install, start] = blocks("sh");

test("the package installs in a new project, where the examples run and have types", (t) => {
  const cwd = mkdtempSync(join(tmpdir(), "jounce-"));
  t.after(() => rmSync(cwd, { recursive: true, force: true }));
  writeFileSync(join(cwd, "package.json"), '{"type": "module"}');
  execSync(install.replace("path/to/jounce", JSON.stringify(root)), { cwd, stdio: "pipe" });

  for (const [i, code] of blocks("js").entries()) {
    for (const extension of ["js", "ts"]) writeFileSync(join(cwd, `${i}.${extension}`), code);
    const printed = execFileSync(process.execPath, [`${i}.js`], { cwd, encoding: "utf8" }).split("\n");
    const promised = [...code.matchAll(/\/\/ prints: (.*)/g)].map(([, line]) => line);
    assert.deepEqual(printed.slice(0, promised.length), promised);
  }
  const misuse = 'import { Scene } from "jounce";\n// @ts-expect-error\n(await Scene.load("rocket")).step("1");';
  writeFileSync(join(cwd, "misuse.ts"), misuse);
  writeFileSync(join(cwd, "tsconfig.json"), JSON.stringify({ compilerOptions: { strict: true, noEmit: true, module: "nodenext" } }));
  execFileSync(join(folder, "node_modules/.bin/tsc"), { cwd, stdio: ["ignore", "inherit", "inherit"] });
});

test("the server has the pages that are listed", async (t) => {
  // A free port stands in for 8000.
  const server = spawn(`${start.trim()} -- --serve=127.0.0.1:0`, { cwd: folder, shell: true, detached: true });
  t.after(() => process.kill(-server.pid));
  let [log, origin] = ["", undefined];
  while (!(origin = log.match(/http:\/\/127\.0\.0\.1:\d+\//)?.[0])) log += await once(server.stderr, "data");
  const paths = [...readme.matchAll(/^\| \[`(\/.*?)`\]/gm)].map(([, path]) => path);
  assert.equal(paths.length, 3);
  for (const path of paths) assert.match(await (await fetch(new URL(path, origin))).text(), /src="main.js"/);
});
