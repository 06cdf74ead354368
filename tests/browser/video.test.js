// `--video`, with the real Chromium and ffmpeg. A frame is judged by where its ball is, against a pinhole camera.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { binary, jounce, tempFolder } from "./support.js";

/** A red ball crosses at 8 m/s, 10 m before a camera that sees 5 m from top to bottom there. */
const CROSSING = `(scene :gravity [0 0 0] :rate 20)
(body "Ball" (ball 30cm) :at [-2 1 0] :velocity [8 0 0] :color "#e02020")
(camera :at [0 0 10] :fov (* 2 (atan 0.25)))`;

/** Runs the binary in a new folder, which must be left with no temporary file. */
function film(t, source, args, env = {}) {
  const folder = tempFolder(t);
  const temporary = join(folder, "tmp");
  mkdirSync(temporary);
  writeFileSync(join(folder, "a.jnc"), source);
  const options = { cwd: folder, encoding: "utf8", env: { ...process.env, TMPDIR: temporary, ...env } };
  const { status, stderr } = spawnSync(binary, ["run", "a.jnc", ...args], options);
  assert.deepEqual(readdirSync(temporary), []);
  return { folder, status, stderr };
}

/** The stream's description, each frame's time, and each frame as RGB. */
function decode(path) {
  const run = (program, args) => execFileSync(program, ["-v", "error", "-i", `file:${path}`, ...args], { maxBuffer: 2 ** 28 });
  const { streams: [stream], frames } = JSON.parse(run("ffprobe", ["-show_streams", "-show_frames", "-of", "json"]));
  const bytes = run("ffmpeg", ["-fps_mode", "passthrough", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]);
  const size = 3 * stream.width * stream.height;
  assert.equal(bytes.length, size * frames.length);
  const pictures = frames.map((_, k) => bytes.subarray(k * size, (k + 1) * size));
  return { stream, times: frames.map((frame) => Number(frame.pts_time)), pictures };
}

/** The centre of what is red, in pixels from the picture's middle, with y up. */
function redSpot(picture, { width, height }) {
  let [x, y, count] = [0, 0, 0];
  for (let i = 0; i < width * height; i++) {
    if (picture[3 * i + 1] > 130 || picture[3 * i] < picture[3 * i + 1] + 30) continue;
    [x, y, count] = [x + (i % width) + 0.5, y + Math.floor(i / width) + 0.5, count + 1];
  }
  return [x / count - width / 2, height / 2 - y / count];
}

function assertSpot(video, k, metres) {
  const [found, expected] = [redSpot(video.pictures[k], video.stream), metres.map((part) => (part * video.stream.height) / 5)];
  assert(Math.hypot(found[0] - expected[0], found[1] - expected[1]) < 0.7, `frame ${k} has ${found}, not ${expected}`);
}

/** At 24 pixels a metre, a frame at the time of a neighbouring step would be up to 10 pixels off. */
function assertCrossing(video, fps, count, timing) {
  assert.equal(video.pictures.length, count);
  video.times.forEach((time, k) => {
    assert(Math.abs(time - k / fps) <= timing, `frame ${k} appears at ${time}`);
    assertSpot(video, k, [-2 + (8 * k) / fps, 1]);
  });
}

test("an MP4 at 29.97 has each frame at its time, in tagged colour, under any name", (t) => {
  const name = "-a:b %d.mp4";
  const { folder, status, stderr } = film(t, CROSSING, ["--for", "0.5s", "--video", name, "--fps", "29.97", "--size", "160x120"]);
  assert.deepEqual([status, stderr], [0, ""]);
  const video = decode(join(folder, name));
  assertCrossing(video, 29.97, 15, 1e-6);
  const { codec_name, pix_fmt, r_frame_rate, color_space, color_primaries, color_transfer, color_range } = video.stream;
  assert.deepEqual(
    [codec_name, pix_fmt, r_frame_rate, color_space, color_primaries, color_transfer, color_range],
    ["h264", "yuv420p", "2997/100", "bt709", "bt709", "iec61966-2-1", "tv"],
  );
  // The top of the sky is the theme's #dde6f0.
  [0xdd, 0xe6, 0xf0].forEach((part, i) => assert(Math.abs(video.pictures[0][i] - part) <= 3, `${video.pictures[0][i]}`));
});

test("a WebM of a take keeps an odd size, at three frames to a step", (t) => {
  const take = join(tempFolder(t), "take.json");
  jounce(["run", "-", "--for", "0.2s", "--save", take], { input: CROSSING });
  jounce(["run", take, "--video", `${take}.webm`, "--fps", "60", "--size", "161x121"]);
  const video = decode(`${take}.webm`);
  assert.deepEqual([video.stream.width, video.stream.height], [161, 121]);
  assertCrossing(video, 60, 12, 0.00051);
});

test("a GIF's delays add up to its rate, and it says that they are uneven", (t) => {
  const { folder, status, stderr } = film(t, CROSSING, ["--for", "0.46s", "--video", "a.gif", "--fps", "30", "--size", "160x120"]);
  assert.equal(status, 0);
  assert.match(stderr, /whole hundredths/);
  assertCrossing(decode(join(folder, "a.gif")), 30, 14, 0.0051);
});

test("a cut and a zoom are in the frames that they should be, at an odd size", (t) => {
  const scene = `(scene :gravity [0 0 0] :for 0.5s)
    (body "Ball" (ball 20cm) :at [1 0 0] :color "#e02020") (zone (box [9 9 9]))
    (camera "Front" :at [0 0 10] :fov (* 2 (atan 0.25)))
    (camera "Above" :at [0 10 0] :up [1 0 0] :fov 0.5)
    (after 0.15s (cut-to "Above"))
    (keyframes "Above" [[0.5s {:fov 0.25}]])`;
  const { folder, stderr } = film(t, scene, ["--video", "a.mp4", "--fps", "10", "--size", "161x121"]);
  assert.match(stderr, /4:4:4/);
  const video = decode(join(folder, "a.mp4"));
  assert.equal(video.pictures.length, 5);
  for (const k of [0, 1]) assertSpot(video, k, [1, 0]);
  for (const k of [2, 3, 4]) assertSpot(video, k, [0, 0.25 / Math.tan((0.5 - 0.05 * k) / 2)]);
});

test("with no camera, the whole of a throw is in the picture", (t) => {
  const scene = '(scene :for 1s) (ground) (body (ball 30cm) :at [20 1 0] :velocity [5 5 0] :color "#e02020")';
  const { folder } = film(t, scene, ["--video", "a.mp4", "--fps", "5", "--size", "160x90"]);
  const { pictures, stream } = decode(join(folder, "a.mp4"));
  const spots = pictures.map((picture) => redSpot(picture, stream));
  assert(spots.every(([x, y]) => Math.abs(x) < 75 && Math.abs(y) < 40) && spots[4][0] - spots[0][0] > 70, `${spots}`);
});

test("an ffmpeg that dies in the middle leaves the earlier file", (t) => {
  const folder = tempFolder(t);
  const [mock, file] = [join(folder, "ffmpeg"), join(folder, "a.mp4")];
  writeFileSync(mock, '#!/bin/sh\ncase "$*" in *-encoders*) echo " V libx264"; exit;; esac\nhead -c 99999 >/dev/null; echo disk full >&2; exit 1\n');
  chmodSync(mock, 0o755);
  writeFileSync(file, "old");
  const { status, stderr } = film(t, CROSSING, ["--for", "9s", "--video", file, "--size", "160x120"], { FFMPEG: mock });
  assert.equal(status, 1);
  assert.match(stderr, /ffmpeg failed.*disk full/s);
  assert.equal(readFileSync(file, "utf8"), "old");
});
