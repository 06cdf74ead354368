// Vectors, quaternions and transforms, as plain arrays.

/** @typedef {ArrayLike<number>} Vec Three numbers, or four for a quaternion. */
/** @typedef {number[]} Affine The three rows of a transform, four numbers each. */

export const ORIGIN = [0, 0, 0];
export const UP = [0, 1, 0];
export const UNTURNED = [0, 0, 0, 1];

/** @type {(a: Vec, b: Vec, k?: number) => number[]} a + k·b */
export const add = (a, b, k = 1) => [a[0] + k * b[0], a[1] + k * b[1], a[2] + k * b[2]];
/** @type {(a: Vec, b: Vec) => number[]} */
export const sub = (a, b) => add(a, b, -1);
/** @type {(a: Vec, k: number) => number[]} */
export const times = (a, k) => [a[0] * k, a[1] * k, a[2] * k];
/** @type {(a: Vec, b: Vec) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(a: Vec, b: Vec) => number[]} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
/** @type {(a: Vec) => number} */
export const length = (a) => Math.sqrt(dot(a, a));
/** @type {(a: Vec, b: Vec) => number} */
export const distance = (a, b) => length(sub(a, b));
/** @type {(a: Vec) => number[]} Zero stays zero. */
export const unit = (a) => times(a, 1 / (length(a) || 1));
/** @type {(a: Vec, b: Vec, t: number) => number[]} */
export const mix = (a, b, t) => add(a, sub(b, a), t);
/** @type {(x: number, low: number, high: number) => number} */
export const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
/** @type {(numbers: Vec, start: number) => number[]} */
export const triple = (numbers, start) => [numbers[start], numbers[start + 1], numbers[start + 2]];

/** @type {(numbers: number[], share: number) => number} The quantile at a fraction, or 0 for no numbers. */
export const quantile = (numbers, share) =>
  Float64Array.from(numbers).sort()[Math.round(share * (numbers.length - 1))] ?? 0;

/** @type {(direction: Vec) => number[]} The rotation that takes y to a direction. */
export function turnTo(direction) {
  const [x, y, z] = unit(direction);
  const size = Math.hypot(z, x, 1 + y);
  return size < 1e-6 ? [1, 0, 0, 0] : [z / size, 0, -x / size, (1 + y) / size];
}

/** @type {(at: Vec, rotation: Vec, scale?: Vec) => Affine} Scales, then rotates, then moves. */
export function affine(at, rotation, scale = [1, 1, 1]) {
  const [x, y, z, w] = [rotation[0], rotation[1], rotation[2], rotation[3]];
  const [a, b, c] = [scale[0], scale[1], scale[2]];
  return [
    a * (1 - 2 * (y * y + z * z)), b * 2 * (x * y - z * w), c * 2 * (x * z + y * w), at[0],
    a * 2 * (x * y + z * w), b * (1 - 2 * (x * x + z * z)), c * 2 * (y * z - x * w), at[1],
    a * 2 * (x * z - y * w), b * 2 * (y * z + x * w), c * (1 - 2 * (x * x + y * y)), at[2],
  ];
}

/** @type {(outer: Affine, inner: Affine) => Affine} */
export function compose(outer, inner) {
  const result = [];
  for (let row = 0; row < 12; row += 4) {
    for (let k = 0; k < 4; k++) {
      const moved = k === 3 ? outer[row + 3] : 0;
      result.push(outer[row] * inner[k] + outer[row + 1] * inner[4 + k] + outer[row + 2] * inner[8 + k] + moved);
    }
  }
  return result;
}

/** @type {(m: Affine, k: number) => number[]} An axis of a transform; column 3 is its origin. */
export const column = (m, k) => [m[k], m[4 + k], m[8 + k]];

/** @type {(m: Affine, point: Vec) => number[]} */
export const apply = (m, point) => [0, 4, 8].map((row) => dot(triple(m, row), point) + m[row + 3]);

/** @type {(m: Affine) => Affine} */
export function invert(m) {
  const [x, y, z, at] = [0, 1, 2, 3].map((k) => column(m, k));
  const volume = dot(x, cross(y, z));
  return [cross(y, z), cross(z, x), cross(x, y)].flatMap((row) => [...times(row, 1 / volume), -dot(row, at) / volume]);
}

/** An axis-aligned bounding box (AABB), which grows to contain what it is given. */
export class Bounds {
  low = [Infinity, Infinity, Infinity];
  high = [-Infinity, -Infinity, -Infinity];

  /** @param {Iterable<Bounds>} parts */
  static around(parts) {
    const whole = new Bounds();
    for (const part of parts) whole.hold(part.low).hold(part.high);
    return whole;
  }

  /** @param {Vec} point Ignored unless it is finite. */
  hold(point) {
    if (!Number.isFinite(point[0] + point[1] + point[2])) return this;
    for (let k = 0; k < 3; k++) {
      this.low[k] = Math.min(this.low[k], point[k]);
      this.high[k] = Math.max(this.high[k], point[k]);
    }
    return this;
  }

  /** @param {Affine} m */
  transformed(m) {
    const [centre, half] = [apply(m, this.centre), times(this.size, 0.5)];
    const reach = [0, 4, 8].map((row) => dot(triple(m, row).map(Math.abs), half));
    return new Bounds().hold(sub(centre, reach)).hold(add(centre, reach));
  }

  get empty() {
    return this.low[0] > this.high[0];
  }

  get centre() {
    return this.empty ? ORIGIN : mix(this.low, this.high, 0.5);
  }

  get size() {
    return this.empty ? ORIGIN : sub(this.high, this.low);
  }

  get radius() {
    return length(this.size) / 2;
  }

  get corners() {
    return [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => [0, 1, 2].map((k) => ((bits >> k) & 1 ? this.high : this.low)[k]));
  }
}
