// `--gltf`, judged by the Khronos validator and by the same run's CSV.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import validator from "gltf-validator";
import { Glb, distance, dot } from "./glb.js";
import { csvRows, jounce, root, tempFolder } from "./support.js";

const MILLIMETRE = 0.001;

/** Runs a file, or `script` from standard input, and checks that its export is valid. */
async function exported(t, args, script) {
  const [file, table] = ["a.glb", "a.csv"].map((name) => join(tempFolder(t), name));
  jounce(["run", ...args, "--gltf", file, "--csv", table], { input: script });
  const bytes = readFileSync(file);
  const { issues } = await validator.validateBytes(new Uint8Array(bytes));
  assert.deepEqual(issues.messages.filter(({ severity }) => severity <= 1), []);
  return { glb: new Glb(bytes), rows: csvRows(readFileSync(table, "utf8")), size: bytes.length };
}

const vector = (row, name) => ["x", "y", "z"].map((axis) => row[`${name}.${axis}`]);

/** Checks that `place(time)` follows the recorded vector `name`, wherever that has a value. */
function assertFollows(t, rows, name, place) {
  const known = rows.filter((row) => !Number.isNaN(row[`${name}.x`]));
  const worst = Math.max(...known.map((row) => distance(place(row.t), vector(row, name))));
  t.diagnostic(`${name}: within ${(worst * 1000).toFixed(3)} mm in ${known.length} rows`);
  assert(known.length > 1 && worst < MILLIMETRE, `${name} is ${worst} m off`);
}

for (const file of readdirSync(join(root, "examples")).filter((name) => name.endsWith(".jnc"))) {
  test(`${file} is valid glTF`, async (t) => {
    const { glb, size } = await exported(t, [join(root, "examples", file), "--for", "1.5s"]);
    t.diagnostic(`${file}: ${size} bytes`);
    assert(glb.json.meshes.length > 0);
  });
}

test("a scene with nothing in it is valid", (t) => exported(t, ["-"], ""));

test("poses match the table's, through tumbles and bounces", async (t) => {
  const script = `(ground)
    (body "Die" (box [0.4 0.4 0.4]) :at [0 2 0] :velocity [1 0 0] :angular-velocity [9 14 5] :restitution 0.5)
    (body "Ball" (ball 0.2) :at [0 3 2] :restitution 0.8)
    (record "die" (position "Die")) (record "ball" (position "Ball"))
    (record "tip" (+ (position "Die") (to-world "Die" [1 1 1])))`;
  const { glb, rows } = await exported(t, ["-", "--for", "4s"], script);
  const [die, ball] = [glb.find("Die"), glb.find("Ball")];
  assertFollows(t, rows, "die", (time) => glb.place(die, [0, 0, 0], time));
  assertFollows(t, rows, "ball", (time) => glb.place(ball, [0, 0, 0], time));
  assertFollows(t, rows, "tip", (time) => glb.place(die, [1, 1, 1], time));
  const turns = glb.items(glb.tracks.get(`${die} rotation`).output);
  assert(turns.slice(1).every((turn, i) => dot(turn, turns[i]) > 0.9));
});

test("equal bodies share a mesh, and steady motion costs two keys", async (t) => {
  const script = `(scene :gravity [0 0 0])
    (body "</script><b>" (ball 0.1) :velocity [0.5 0 0] :color "#ff8000" :opacity 0.5)
    (body "Still" (ball 0.1) :at [0 1 0] :color "#ff8000" :opacity 0.5)`;
  const { glb } = await exported(t, ["-", "--for", "2s"], script);
  const moving = `${glb.find("</script><b>")} translation`;
  assert.deepEqual([...glb.tracks.keys()], [moving]);
  assert.deepEqual(glb.items(glb.tracks.get(moving).input), [[0], [2]]);
  assert.equal(glb.json.meshes.length, 1);
  const [{ alphaMode, pbrMetallicRoughness }] = glb.json.materials;
  assert.equal(alphaMode, "BLEND");
  // The sRGB level 128 is 21.59% of full light.
  assert(distance(pbrMetallicRoughness.baseColorFactor, [1, 0.2159, 0, 0.5]) < 1e-4);
});

test("a shape's colour takes the place of its body's", async (t) => {
  const script = `(body (ball 0.1 :color :red) (ball 0.1 :at [1 0 0]) :color :blue :opacity 0.5)`;
  const { glb } = await exported(t, ["-", "--for", "0.1s"], script);
  const colors = glb.json.materials.map(({ pbrMetallicRoughness }) => pbrMetallicRoughness.baseColorFactor);
  assert.deepEqual(colors, [[1, 0, 0, 0.5], [0, 0, 1, 0.5]]);
});

test("a body has a size just while it exists", async (t) => {
  const script = `(body "Old" (ball 0.1))
    (after 0.5s (body "New" (ball 0.1) :at [1 0 0]))
    (after 1s (remove "Old"))`;
  const { glb, rows } = await exported(t, ["-", "--for", "1.5s"], script);
  for (const name of ["Old", "New"]) {
    const sizes = rows.map((row) => glb.at(glb.find(name), "scale", row.t)[0]);
    assert.deepEqual(sizes, rows.map((row) => (Number.isNaN(row[`${name}.x`]) ? 0 : 1)));
    assert.deepEqual(new Set(sizes), new Set([0, 1]));
    assertFollows(t, rows, name, (time) => glb.at(glb.find(name), "translation", time));
  }
});

test("the animation lasts as long as the run, though nothing moves at its end", async (t) => {
  for (const type of [":fixed", ":dynamic"]) {
    const script = `(body "Old" (ball 0.1) :type ${type}) (after 0.25s (remove "Old"))`;
    const { glb } = await exported(t, ["-", "--for", "2s"], script);
    assert.equal(Math.max(...[...glb.tracks.values()].map(({ input }) => glb.json.accessors[input].max[0])), 2);
    assert.deepEqual(glb.at(glb.find("Old"), "scale", 1), [0, 0, 0]);
  }
});

test("a body that is shown again has its whole size at once", async (t) => {
  const script = `(body "Lamp" (ball 0.1) :type :fixed)
    (seq (wait 1s) (set-body "Lamp" :opacity 0) (wait 1s) (set-body "Lamp" :opacity 1))`;
  const { glb } = await exported(t, ["-", "--for", "3s", "--rate", "10"], script);
  const sizes = Array.from({ length: 300 }, (_, i) => glb.at(glb.find("Lamp"), "scale", i / 100)[0]);
  assert.deepEqual(sizes.filter((size, i) => size !== sizes[i - 1]), [1, 0, 1]);
});

test("ropes, cloth and soft solids move with their vertices", async (t) => {
  const script = `(ground)
    (rope "Rope" :from [0 2 0] :to [1 2 0] :pin [:from] :radius 2cm)
    (cloth "Cloth" :at [3 2 0] :size [1 1] :cells [4 4] :rotation (rot [1 0 0] 90deg) :pin :left-edge)
    (soft "Jelly" (box [0.5 0.5 0.5]) :at [-2 1 0] :cells 2)
    (record "Rope" (last (vertices "Rope")))
    (record "Cloth" (last (vertices "Cloth")))
    (record "Jelly" (first (vertices "Jelly")))`;
  const { glb, rows } = await exported(t, ["-", "--for", "0.6s"], script);
  for (const name of ["Rope", "Cloth", "Jelly"]) {
    const [node, start] = [glb.find(name), vector(rows[0], name)];
    const vertex = glb.vertices(node, 0).findIndex((at) => distance(at, start) < MILLIMETRE);
    assert(rows.some((row) => distance(vector(row, name), start) > 0.1), `${name} moves`);
    assertFollows(t, rows, name, (time) => glb.vertices(node, time)[vertex]);
  }
});

test("the shot is one camera, which moves, zooms and jumps at a cut", async (t) => {
  const script = `(body "Ball" (ball 0.2) :at [0 5 0])
    (camera "Wide" :at [0 1 8] :look-at "Ball" :fov 0.8) (camera "Side" :at [6 0 0] :fov 0.3)
    (keyframes "Wide" [[0.5s {:at [4 1 8] :fov 0.4}]]) (after 0.6s (cut-to "Side"))`;
  const { glb } = await exported(t, ["-", "--for", "1s", "--gltf-zoom"], script);
  const shot = glb.find("Shot");
  assert.deepEqual([glb.json.cameras.length, glb.json.nodes[shot].camera, glb.find("Wide")], [1, 0, -1]);
  const views = [
    [0.25, [2, 1, 8], [0, 5 - 4.905 * 0.25 ** 2, 0], 0.6],
    [0.6, [4, 1, 8], [0, 5 - 4.905 * 0.6 ** 2, 0], 0.4],
    [0.61, [6, 0, 0], [0, 0, 0], 0.3],
  ];
  for (const [time, eye, target, fov] of views) {
    assert(distance(glb.at(shot, "translation", time), eye) < MILLIMETRE);
    assert(distance(glb.place(shot, [0, 0, -distance(eye, target)], time), target) < MILLIMETRE);
    assert(distance(glb.at(undefined, "pointer", time), [fov]) < 1e-4);
  }
  const { target } = glb.json.animations[0].channels.at(-1);
  assert.equal(target.extensions.KHR_animation_pointer.pointer, "/cameras/0/perspective/yfov");
});

test("by default a zoom uses no extension, and the camera keeps its widest view", async (t) => {
  const script = `(body (ball 0.2)) (camera :fov 0.25) (keyframes "camera" [[0.2s {:fov 0.5}] [0.4s {:fov 0.3}]])`;
  const { glb } = await exported(t, ["-", "--for", "0.5s"], script);
  assert.equal(glb.json.extensionsUsed, undefined);
  assert(glb.json.animations[0].channels.every(({ target }) => target.node !== undefined));
  assert.equal(glb.json.cameras[0].perspective.yfov, 0.5);
});
