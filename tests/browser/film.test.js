// The page's decoder, on films that the binary exports. No browser is needed.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Film } from "../../src/viewer/page/film/film.js";
import { csvRows, jounce } from "./support.js";

const run = (script, ...flags) => jounce(["run", "-", ...flags], { input: script });
const base64 = (page) => /<script id="film"[^>]*>([^<]*)</.exec(page)[1];
const filmOf = (script, ...flags) => Film.fromBase64(base64(run(script, "--html", "-", ...flags)));
const names = (frame) => frame.bodies.map(({ name }) => name);

function poseOf(frame, name) {
  const index = names(frame).indexOf(name);
  return index < 0 ? null : [...frame.poses.subarray(7 * index, 7 * index + 7)];
}

function assertNear(actual, expected, tolerance = 2e-5) {
  const isNear = expected.every((number, i) => Math.abs(actual[i] - number) <= tolerance);
  assert(isNear, `${actual} is not ${expected}`);
}

test("every frame has the positions that --csv gives, through births and deaths", async () => {
  const script = `(scene :for 5s)
    (ground)
    (body "Die" (box [0.3 0.2 0.1]) :at [0 2 0] :angular-velocity [7 3 5] :restitution 0.7)
    (body "Far" (ball 0.1) :at [-90000 500 90000] :velocity [30 0 -1])
    (after 1s (body "Brief" (ball 0.1) :at [2 3 0]) (wait 1.5s) (remove "Brief"))`;
  const [film, rows] = [await filmOf(script), csvRows(run(script, "--csv", "-"))];
  assert.deepEqual([film.first, film.last, film.columns], [0, 600, []]);
  assert.equal(rows.filter((row) => !Number.isNaN(row["Brief.x"])).length, 180);
  // A position is rounded twice: to fixed point in the film, and to 32 bits in the page.
  const stored = (metres) => Math.fround(Math.round(metres * 65536) / 65536);
  rows.forEach((row, step) => {
    for (const name of ["Die", "Far", "Brief"]) {
      const [pose, expected] = [poseOf(film.frame(step), name), [..."xyz"].map((axis) => row[`${name}.${axis}`])];
      if (Number.isNaN(expected[0])) assert.equal(pose, null);
      else assertNear(pose, expected.map(stored), 0);
    }
  });
  assert.equal(film.frame(1).bodies, film.frame(599).bodies);
  assert.equal(film.geometries.length, 3);
  assert.equal(film.frame(0).looks[0], -1);
});

test("between frames a body moves and turns, but neither a jump nor a birth is smeared", async () => {
  const film = await filmOf(`(scene :gravity [0 0 0] :for 1s :rate 10)
    (body "Puck" (ball 0.1) :velocity [2 0 0] :angular-velocity [0 1 0])
    (after 0.55s (bind "Puck" (set-body :at [50 0 0])) (body "New" (ball 1) :at [0 9 0]))`);
  assertNear(poseOf(film.sample(0.25), "Puck"), [0.5, 0, 0, 0, Math.sin(0.125), 0, Math.cos(0.125)], 1e-4);
  assertNear(poseOf(film.sample(0.59), "Puck"), [1, 0, 0]);
  assert.deepEqual(names(film.sample(0.59)), ["Puck"]);
  assertNear(poseOf(film.sample(0.65), "Puck"), [50.3, 0, 0]);
  assertNear(poseOf(film.sample(0.65), "New"), [0, 9, 0]);
  assert.deepEqual([film.sample(-1).step, film.sample(99).step], [0, 10]);
});

test("cloth and rope have the vertices that the script reads", async () => {
  const script = `(scene :for 0.5s)
    (cloth "Flag" :at [0 2 0] :size [2 1] :pin :top-left)
    (rope "Line" :from [0 5 0] :to [3 5 0] :segments 6 :pin :from)
    (record "flag" (last (vertices "Flag")))
    (record "line" (last (vertices "Line")))`;
  const film = await filmOf(script);
  csvRows(run(script, "--csv", "-")).forEach((row, step) => {
    const [flag, line] = film.frame(step).softs;
    assertNear(flag.positions.slice(-3), [row["flag.x"], row["flag.y"], row["flag.z"]]);
    assertNear(line.positions.slice(-3), [row["line.x"], row["line.y"], row["line.z"]]);
    assert.equal(Math.max(...flag.indices) + 1, flag.positions.length / 3);
  });
});

test("a rope that tears becomes two lengths, each in order", async () => {
  const film = await filmOf(`(scene :for 0.5s)
    (rope :from [0 5 0] :to [0 4 0] :segments 10 :pin :from :mass 1kg :tear 5N)`);
  const lengths = film.frame(film.last).softs.map(({ positions }) => positions.filter((_, i) => i % 3 === 1));
  assert(lengths.length > 1);
  for (const heights of lengths) assert(heights.slice(1).every((y, i) => Math.abs(y - heights[i]) < 0.12));
});

test("a film has the scene's plane while it holds, and the colours of single shapes", async () => {
  const film = await filmOf(`(scene :for 1s) (body (ball 1 :color :red) (ball 1)) (after 0.5s (scene :plane :xz))`);
  assert.deepEqual([film.frame(30).plane, film.frame(90).plane], [null, "xz"]);
  assert.deepEqual(film.frame(0).bodies[0].shapes.map(({ color }) => color), [[1, 0, 0], undefined]);
});

test("joints, zones, media, loads and meshes are in the world", async () => {
  const film = await filmOf(`(scene :gravity [0 0 0] :for 1s)
    (body "Arm" (hull [[0 0 0] [1 0 0] [0 1 0] [0 0 1] [0.1 0.1 0.1]]) :at [1 2 3])
    (hinge "Arm" :at [0 2 3] :axis [0 0 1])
    (zone "Goal" (box [1 1 1]) :at [9 0 0])
    (medium "Sea" :level -5)
    (bind "Arm" (during 0.5s (force [0 3 0])))`);
  const { joints, zones, media, loads, bodies } = film.frame(30);
  assertNear([...joints[0].a, ...joints[0].b, ...joints[0].axis], [0, 2, 3, 0, 2, 3, 0, 0, 1], 1e-3);
  assertNear(zones[0].shape.at, [9, 0, 0]);
  assert.deepEqual(film.geometries[zones[0].shape.geometry], { kind: "box", size: [1, 1, 1] });
  assert.deepEqual(media, [{ name: "Sea", level: -5, shape: null }]);
  assert.deepEqual([loads[0].body, loads[0].force], [bodies[0].id, [0, 3, 0]]);
  assertNear(film.frame(1).loads[0].point, [1.25, 2.25, 3.25], 1e-3);
  assert.deepEqual(film.frame(61).loads, []);
  assert.equal(film.geometries[bodies[0].shapes[0].geometry].indices.length, 4 * 3);
});

test("running forms are found in text with characters beyond the basic plane", async () => {
  const film = await filmOf(`; 🚀🚀 é\n(do (wait 0.5s) (str "🌍") (wait 1s))`, "--for", "2s");
  const lit = (time) => film.sample(time).running.map(({ source, start, end }) => film.sources[source].text.slice(start, end));
  assert.deepEqual([0.2, 1, 1.9].map(lit), [["(wait 0.5s)"], ["(wait 1s)"], []]);
});

test("columns have names, units and gaps, and follow a cut and a forgotten past", async () => {
  const script = `(scene :gravity [0 0 0] :for 4s) (body "B" (ball 1) :velocity [0 -2 0])
    (after 1s (during 1s (record "</script><b>" 1e-20)))`;
  const page = run(script, "--html", "-", "--record", 'h=(height "B")');
  const film = await Film.fromBase64(base64(page));
  const [height, brief] = film.columns;
  assert.deepEqual([height.name, height.unit, brief.name], ["h", "m", "</script><b>"]);
  assert.deepEqual([60, 180, 300].map((step) => brief.values[step]), [NaN, Math.fround(1e-20), NaN]);

  film.forgetBefore(300);
  film.cut(360);
  assert.deepEqual([film.first, film.last, height.values.length, film.columns.length], [300, 360, 61, 1]);
  assertNear([height.values[0], height.values[60], film.frame(300).poses[1], film.frame(999).poses[1]], [-5, -6, -5, -6], 1e-3);

  await film.append(Buffer.from(base64(page), "base64"));
  assert.deepEqual([film.first, film.last, film.columns[0].values.length], [0, 480, 481]);
  assertNear(film.frame(60).poses, [0, -1, 0], 1e-3);
});

test("a damaged film is refused", async () => {
  const text = base64(run("(body (ball 1))", "--html", "-", "--for", "1s"));
  await assert.rejects(Film.fromBase64(text.slice(0, -40)));
});
