// A pose is seven numbers in an array: a position and a rotation.

/** @import { Series } from "./series.js" */
/** @import { Vec3 } from "./types.js" */

export const POSE = 7;

/**
 * Writes the pose interpolated between a step and the next. A teleport is not interpolated.
 * @param {Series} series Poses, each followed by a flag that marks a teleport.
 * @param {number} step
 * @param {number} share
 * @param {Float32Array} out
 * @param {number} at
 */
export function blendPose(series, step, share, out, at) {
  const { values } = series;
  const from = series.offset(step);
  const next = share > 0 ? series.offset(step + 1) : from;
  const to = values[next + POSE] ? from : next;
  let dot = 0;
  for (let i = 3; i < POSE; i++) dot += values[from + i] * values[to + i];
  for (let i = 0; i < POSE; i++) {
    // A quaternion and its negative are one rotation, and the nearer gives the short way round.
    const goal = i >= 3 && dot < 0 ? -values[to + i] : values[to + i];
    out[at + i] = values[from + i] + share * (goal - values[from + i]);
  }
  const length = Math.hypot(out[at + 3], out[at + 4], out[at + 5], out[at + 6]) || 1;
  for (let i = 3; i < POSE; i++) out[at + i] /= length;
}

/**
 * A vector rotated by a pose's rotation.
 * @param {ArrayLike<number>} pose
 * @param {Vec3} vector
 * @returns {Vec3}
 */
export function turned(pose, [x, y, z]) {
  const [i, j, k, w] = [pose[3], pose[4], pose[5], pose[6]];
  const [a, b, c] = [2 * (j * z - k * y), 2 * (k * x - i * z), 2 * (i * y - j * x)];
  return [x + w * a + j * c - k * b, y + w * b + k * a - i * c, z + w * c + i * b - j * a];
}

/**
 * A vector translated by a pose's position.
 * @param {ArrayLike<number>} pose
 * @param {Vec3} vector
 * @returns {Vec3}
 */
export function moved(pose, [x, y, z]) {
  return [pose[0] + x, pose[1] + y, pose[2] + z];
}
