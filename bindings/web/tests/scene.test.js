import assert from "node:assert/strict";
import { test } from "node:test";
import { JounceError, POSE_SIZE, Scene, init } from "jounce";
import { stl, urdf } from "./flap.js";

const near = (found, wanted, tolerance = 1e-6) => assert(Math.abs(found - wanted) <= tolerance, `${found} is not ${wanted}`);
const FALLING = '(body "Ball" (ball 10cm) :at [1 20 3] :rotation (rot [0 0 1] 90deg) :color "#ff0000")';

/** Matches a `JounceError` with a message, on a line. */
const errorAt = (line, message) => (error) => {
  assert(error instanceof JounceError, error);
  assert.match(error.message, message);
  assert.equal(error.place.line, line);
  return true;
};

test("the module loads from a file's URL in a string, after a try that failed", async () => {
  await assert.rejects(init(import.meta.resolve("./missing.wasm")), { code: "ENOENT" });
  await init(import.meta.resolve("jounce/jounce.wasm"));
});

test("a ball falls by ½gt², and its pose is in a typed array", async () => {
  const scene = await Scene.create(FALLING);
  scene.step(120);
  assert.equal(scene.time, 1);
  const poses = scene.poses();
  assert(poses instanceof Float64Array && poses.length === POSE_SIZE);
  [1, 20 - 9.81 / 2, 3, 0, 0, Math.SQRT1_2, Math.SQRT1_2].forEach((wanted, i) => near(poses[i], wanted));
  near(scene.eval('(speed "Ball")'), 9.81);
  const [{ id, name, kind, color, shapes }] = scene.bodies();
  assert.deepEqual([id, name, kind, color], [scene.ids()[0], "Ball", "dynamic", [1, 0, 0]]);
  assert.deepEqual([shapes[0].type, shapes[0].radius], ["ball", 0.1]);
});

test("advance interpolates, one step behind", async () => {
  const scene = await Scene.create("(scene :gravity [0 0 0]) (body (ball 1) :velocity [120 0 0])");
  scene.advance(10.5 / 120);
  near(scene.poses()[0], 9.5);
});

test("values cross both ways", async () => {
  const scene = await Scene.create("(var got nil) (on :give [e] (set! got (:value e)))");
  const given = (value) => (scene.emit("give", { value }), scene.step(), scene.eval("got"));
  const value = { a: [1, -Infinity, "é😀"], b: new Set([true, null]), c: new Map([[1, 2]]) };
  assert.deepEqual(given(value), value);
  assert.deepEqual(given(new Float32Array([1, 2, 3])), [1, 2, 3]);
  assert.equal(given(Symbol.for("trot")), "trot");
  assert.equal(scene.eval("(= got :trot)"), true);
  assert.deepEqual(Object.keys(scene.eval("{:__proto__ {:x 1}}")), ["__proto__"]);
  const circular = [];
  circular.push(circular);
  for (const bad of [circular, () => 1, 1n, Symbol("x"), new Date(), new DataView(new ArrayBuffer(1)), Promise.resolve()]) {
    assert.throws(() => given(bad), TypeError);
  }
  assert.equal(given(7), 7);
});

test("a getter that throws, or that reads the scene, leaves the scene usable", async () => {
  const scene = await Scene.create("(param a 1) (var got nil) (on :give [e] (set! got (:value e)))");
  const bad = { get value() { throw new Error("from the getter"); } };
  assert.throws(() => scene.emit("give", bad), /from the getter/);
  assert.throws(() => scene.setParam("a", [bad]), /from the getter/);
  assert.throws(() => scene.setInput("a", new Set([bad])), /from the getter/);
  assert.throws(() => scene.run("1", { params: { b: new Map([[1, bad]]) } }), /from the getter/);
  scene.emit("give", { get value() { return scene.rate; } });
  scene.step();
  assert.equal(scene.eval("got"), 120);
});

test("a report has the output and the events, and steps stop at a halt", async () => {
  const scene = await Scene.create('(println "go") (after 0.5s (emit :done {:n 2}) (halt))');
  const { output, events, halted } = scene.step(1000);
  assert.deepEqual([output, halted, scene.time], ["go\n", true, 0.5]);
  assert.deepEqual(events, [{ type: "done", time: 0.5, data: { type: "done", n: 2 } }]);
});

test("programs, inputs and parameters drive a body", async () => {
  const scene = await Scene.create('(scene :gravity [0 0 0]) (param gain 1N) (body "Puck" (ball 1) :mass 2kg)');
  scene.setParam("gain", "4N");
  scene.setInput("throttle", 0.5);
  scene.run('(during 1s (force [(* gain level (input "throttle")) 0 0]))', { target: "Puck", params: { level: 3 } });
  scene.step(240);
  near(scene.eval('(speed "Puck")'), 3);
  assert.throws(() => scene.setParam("gian", 1), /did you mean `gain`/);
  assert.throws(() => scene.setParam("gain", "1s"), /is a force/);
});

test("an error has its place and its hint", async () => {
  await assert.rejects(Scene.create('"😀"\n(wiat 1s)'), (error) => {
    assert.deepEqual(error.place, { ...error.place, file: "scene.jnc", line: 2, column: 2, from: 6, to: 10 });
    return /`wait`/.test(error.hint);
  });
  await assert.rejects(Scene.load("rockte"), /rocket/);
});

test("a program that fails ends the steps, and the scene can go on", async () => {
  const scene = await Scene.create(`${FALLING}\n(after 0.245s (println "last words") (throw "no"))`);
  assert.throws(() => scene.step(120), (error) => errorAt(2, /no/)(error) && error.report.output === "last words\n");
  assert.equal(scene.time, 0.25);
  scene.step(90);
  near(scene.poses()[1], 20 - 9.81 / 2);
});

test("arguments that would be rounded or ignored are refused", async () => {
  for (const seed of [-1, 0.5, NaN, "1", 2 ** 60]) await assert.rejects(Scene.create("", { seed }), RangeError);
  await assert.rejects(Scene.create("", { sead: 1 }), /no option `sead`/);
  await assert.rejects(Scene.create("", { limits: { nesting: 1 } }), /no limit/);
  await assert.rejects(Scene.create(undefined), TypeError);
  await assert.rejects(Scene.load("rocket", 7), /options must be a plain object/);
  for (const option of ["params", "files", "limits"]) {
    await assert.rejects(Scene.create("", { [option]: new Map([["tasks", 1]]) }), /must be a plain object/);
  }
  const scene = await Scene.create("");
  assert.throws(() => scene.emit("give", 5), /data must be a plain object/);
  for (const count of [-1, 1.5, Infinity]) assert.throws(() => scene.step(count), RangeError);
  assert.throws(() => scene.eval(1), TypeError);
  scene.free();
  assert.throws(() => scene.step(), /freed/);
});

test("a file is read as it was saved", async () => {
  const saved = `\uFEFF;; é\r\n${FALLING}\r\n`;
  const clean = (await Scene.create(`;; é\n${FALLING}\n`)).hash();
  for (const source of [saved, Buffer.from(saved), Buffer.from(saved, "utf16le")]) {
    assert.equal((await Scene.create(source)).hash(), clean);
  }
});

test("a script reads the files that it is given, and no others", async () => {
  const scene = await Scene.create('(use "lib/a.jnc")', { files: { "lib/a.jnc": "(def a 7)" } });
  assert.equal(scene.eval("a"), 7);
  await Scene.create('(use "./a.jnc")', { files: { "./a.jnc": "" } });
  await assert.rejects(Scene.create('(use "examples/springs/tiles.jnc")'), errorAt(1, /tiles\.jnc/));
});

test("a model finds its meshes among the files", async () => {
  const source = '(model "Flap" "kit/urdf/flap.urdf") (torque "Flap/swing" 1Nm)';
  const files = { "kit/urdf/flap.urdf": urdf("package://kit/meshes/corner.stl") };
  await assert.rejects(Scene.create(source, { files }), errorAt(5, /corner\.stl/));
  const scene = await Scene.create(source, { files: { ...files, "kit/meshes/corner.stl": stl } });
  scene.step(scene.rate);
  assert(Math.abs(scene.eval('(angle "Flap/swing")') - 0.5) < 1e-3);
});

const nested = (open, close, depth) => `${open.repeat(depth)}1${close.repeat(depth)}`;
const RUNAWAYS = {
  "an endless loop": ["(while true 1)", /instructions/],
  "an endless macro": ["(defmacro m [] (while true 1)) (m)", /instructions/],
  "a macro that expands for ever": ["(defmacro m [] '(+ 1 (m))) (m)", /nesting/],
  "a macro that expands itself": ["(defmacro m [] (macroexpand '(m))) (m)", /nesting/],
  "endless recursion": ["(defn f [n] (+ 1 (f n))) (f 1)", /calls in progress/],
  "recursion through a built-in word": ["(defn f [n] (first (sort-by f [1 2]))) (f 1)", /limit/],
  "deep source": [nested("(+ 1 ", ")", 100_000), /nesting/],
  "deep data": ["(println (reduce (fn [v _] [v]) [] (range 100000)))", /nesting/],
  "endless allocation": ["(loop [s \"x\"] (recur (str s s)))", /memory|instructions/],
};
for (const [what, [source, message]] of Object.entries(RUNAWAYS)) {
  test(`${what} is an error with a place`, async () => {
    const limits = { instructions: 20e6, memory: 64 << 20 };
    await assert.rejects(Scene.create(`\n${source}`, { limits }), errorAt(2, message));
  });
}

test("source and data can nest nearly to the limit", async () => {
  const scene = await Scene.create("");
  const forms = [["(+ 0 ", ")"], ["(let [a 1] ", ")"], ["(if true ", " 2)"], ["(do ", ")"], ["(try ", " (catch e 2))"]];
  for (const [open, close] of forms) assert.equal(scene.eval(nested(open, close, 90)), 1, open);
  assert.equal(scene.eval(nested("[", "]", 90)).flat(Infinity)[0], 1);
  assert.equal(scene.eval(`(= ${nested("{:a ", "}", 90)} ${nested("{:a ", "}", 90)})`), true);
  await Scene.create(nested("(during 1s ", ")", 90));
});

test("a keyword and a string of the same text stay two keys", async () => {
  const scene = await Scene.create("");
  assert.deepEqual([...scene.eval('{:a 1 "a" 2}')], [[Symbol.for("a"), 1], ["a", 2]]);
  assert.deepEqual([...scene.eval('#{:a "a"}')], [Symbol.for("a"), "a"]);
});
