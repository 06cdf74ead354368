// A camera that orbits a target, or takes the view of a script's.

import { ORIGIN, add, affine, clamp, column, cross, dot, sub, times, unit } from "./math.js";

/** @import { Shot } from "../film/types.js" */
/** @import { Vec } from "./math.js" */

/** @typedef {{origin: Vec, direction: Vec}} Ray */
/** @typedef {{target: number[], distance: number, yaw: number, pitch: number}} Aim */

/** The tangent of half the field of view, across the canvas's shorter side. */
export const SPREAD = 0.3;

/** @type {(aim: {yaw: number, pitch: number}) => {right: number[], up: number[], back: number[]}} */
export function axesOf({ yaw, pitch }) {
  const back = [Math.sin(yaw) * Math.cos(pitch), Math.sin(pitch), Math.cos(yaw) * Math.cos(pitch)];
  const right = [Math.cos(yaw), 0, -Math.sin(yaw)];
  return { right, up: cross(back, right), back };
}

export class Camera {
  /** @type {Aim} */
  aim = { target: [0, 0.5, 0], distance: 8, yaw: 0.55, pitch: 0.38 };
  /** @type {number[]} The point that the target is measured from: a followed body, or the origin. */
  anchor = ORIGIN;
  /** The canvas, in CSS pixels. */
  width = 1;
  height = 1;
  /** How much of its top the toolbar covers. */
  covered = 0;
  /** @type {ReturnType<typeof axesOf> | null} Those of a script's camera, which may roll or look straight down. */
  shotAxes = null;
  /** @type {number | null} The tangent of half a script's field of view. It stays when the user orbits away. */
  lens = null;

  get axes() {
    return this.shotAxes ?? axesOf(this.aim);
  }

  /** @type {(shot: Shot, distance: number) => void} The target is put at this distance ahead. */
  lookThrough({ pose, fov }, distance) {
    const transform = affine(pose, pose.subarray(3));
    const [right, up, back, eye] = [0, 1, 2, 3].map((k) => column(transform, k));
    const [yaw, pitch] = [Math.atan2(-right[2], right[0]), Math.asin(clamp(back[1], -1, 1))];
    this.aim = { target: add(eye, back, -distance), distance, yaw, pitch };
    [this.anchor, this.shotAxes, this.lens] = [ORIGIN, { right, up, back }, Math.tan(fov / 2)];
  }

  get target() {
    return add(this.anchor, this.aim.target);
  }

  get eye() {
    return add(this.target, this.axes.back, this.aim.distance);
  }

  /** The radius of a ball at the target that just fits the view. */
  get reach() {
    return this.aim.distance * Math.min(...this.spreads);
  }

  /** The tangents of half the field of view, horizontal and vertical. */
  get spreads() {
    if (this.lens !== null) return [(this.lens * this.width) / this.height, this.lens];
    return [this.width, this.height].map((side) => (SPREAD * side) / Math.min(this.width, this.height));
  }

  /** The tangents of the angles to the edges of what is not covered: right and left, then up and down. */
  get clearSpreads() {
    const [across, upward] = this.spreads;
    return [
      [across, across],
      [upward * Math.max(0.1, 1 - (2 * this.covered) / this.height), upward],
    ];
  }

  /** From the world to clip space, by rows. There is no far plane. */
  get matrix() {
    const { right, up, back } = this.axes;
    const [eye, [across, upward]] = [this.eye, this.spreads];
    // A script's camera may pass close by things on the way to what it looks at.
    const near = this.aim.distance / (this.shotAxes ? 500 : 50);
    /** @type {(axis: Vec, k: number, shift?: number) => number[]} */
    const row = (axis, k, shift = 0) => [...times(axis, k), shift - k * dot(axis, eye)];
    return [...row(right, 1 / across), ...row(up, 1 / upward), ...row(back, -1, -2 * near), ...row(back, -1)];
  }

  /** @type {(point: Vec) => [number, number]} */
  project(point) {
    const matrix = this.matrix;
    const [x, y, w] = [0, 4, 12].map((row) => dot(matrix.slice(row), point) + matrix[row + 3]);
    return [((1 + x / w) * this.width) / 2, ((1 - y / w) * this.height) / 2];
  }

  /** @type {(x: number, y: number) => Ray} */
  rayThrough(x, y) {
    const { right, up, back } = this.axes;
    const [across, upward] = this.spreads;
    const sideways = times(right, ((2 * x) / this.width - 1) * across);
    return { origin: this.eye, direction: unit(sub(add(sideways, up, (1 - (2 * y) / this.height) * upward), back)) };
  }

  /** @type {(x: number, y: number, point: Vec) => number[]} Unprojects a pixel to the depth of `point`. */
  beside(x, y, point) {
    const { origin, direction } = this.rayThrough(x, y);
    const { back } = this.axes;
    return add(origin, direction, dot(sub(point, origin), back) / dot(direction, back));
  }

  /** @type {(dx: number, dy: number) => void} */
  orbit(dx, dy) {
    this.aim.yaw -= dx * 0.006;
    this.aim.pitch = clamp(this.aim.pitch + dy * 0.006, -1.55, 1.55);
  }

  /** @type {(dx: number, dy: number) => void} */
  pan(dx, dy) {
    const { right, up } = this.axes;
    const pixel = (2 * this.reach) / Math.min(this.width, this.height);
    this.aim.target = add(add(this.aim.target, right, -dx * pixel), up, dy * pixel);
  }

  /** @param {number} factor Above 1 moves away. */
  zoom(factor) {
    this.aim.distance = clamp(this.aim.distance * factor, 0.01, 1e6);
  }
}
