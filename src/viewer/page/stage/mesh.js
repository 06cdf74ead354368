// Triangle meshes, and their normals.

import { Bounds, triple } from "./math.js";

/** @import { Primitive, Texture } from "../film/types.js" */

/**
 * @typedef {object} Mesh
 * @property {Float32Array} positions
 * @property {Float32Array} normals
 * @property {Float32Array} [colors] In linear light.
 * @property {Float32Array} [uvs]
 * @property {Texture} [texture]
 * @property {Uint32Array} indices
 * @property {Bounds} bounds
 * @property {boolean} twoSided
 * @property {boolean} [deforms] It is made afresh for each draw.
 */

/** Faces that meet at more than 35° keep their edge. */
const CREASE = Math.cos((35 * Math.PI) / 180);
/** Where more faces than this meet, each stays flat, since comparing them all would take too long. */
const MAX_VALENCE = 256;

/** @type {(positions: ArrayLike<number>) => Bounds} */
export function boundsOf(positions) {
  const bounds = new Bounds();
  for (let i = 0; i < positions.length; i += 3) bounds.hold(triple(positions, i));
  return bounds;
}

/** @type {(positions: ArrayLike<number>, normals: ArrayLike<number>, indices: ArrayLike<number>) => Mesh} */
export const closedMesh = (positions, normals, indices) => ({
  positions: Float32Array.from(positions),
  normals: Float32Array.from(normals),
  indices: Uint32Array.from(indices),
  bounds: boundsOf(positions),
  twoSided: false,
});

/** @type {(positions: Float32Array, indices: Uint32Array) => Float64Array} Each is as long as twice its face's area. */
function faceNormals(positions, indices) {
  const normals = new Float64Array(indices.length);
  for (let i = 0; i < indices.length; i += 3) {
    const [a, b, c] = [3 * indices[i], 3 * indices[i + 1], 3 * indices[i + 2]];
    for (let k = 0; k < 3; k++) {
      const u = (k + 1) % 3;
      const v = (k + 2) % 3;
      normals[i + k] =
        (positions[b + u] - positions[a + u]) * (positions[c + v] - positions[a + v]) -
        (positions[b + v] - positions[a + v]) * (positions[c + u] - positions[a + u]);
    }
  }
  return normals;
}

/** @type {(positions: Float32Array, indices: Uint32Array) => Mesh} A two-sided mesh that is smooth everywhere. */
export function smoothMesh(positions, indices) {
  const faces = faceNormals(positions, indices);
  const normals = new Float32Array(positions.length);
  indices.forEach((vertex, corner) => {
    for (let k = 0; k < 3; k++) normals[3 * vertex + k] += faces[corner - (corner % 3) + k];
  });
  return { positions, normals, indices, bounds: boundsOf(positions), twoSided: true };
}

/** @type {(vectors: Float32Array | Float64Array) => void} */
function normalize(vectors) {
  for (let i = 0; i < vectors.length; i += 3) {
    const length = Math.sqrt(vectors[i] ** 2 + vectors[i + 1] ** 2 + vectors[i + 2] ** 2) || 1;
    for (let k = 0; k < 3; k++) vectors[i + k] /= length;
  }
}

/** @type {(positions: Float32Array, indices: Uint32Array) => Float32Array} One for each corner of each face. */
function creasedNormals(positions, indices) {
  const faces = faceNormals(positions, indices);
  const directions = faces.slice();
  normalize(directions);
  // A counting sort groups the faces by their vertices.
  const starts = new Uint32Array(positions.length / 3 + 1);
  for (const vertex of indices) starts[vertex]++;
  for (let i = 1; i < starts.length; i++) starts[i] += starts[i - 1];
  const around = new Uint32Array(indices.length);
  indices.forEach((vertex, corner) => (around[--starts[vertex]] = corner - (corner % 3)));

  const normals = new Float32Array(3 * indices.length);
  indices.forEach((vertex, corner) => {
    const own = corner - (corner % 3);
    const count = starts[vertex + 1] - starts[vertex];
    let x = 0;
    let y = 0;
    let z = 0;
    for (let i = 0; i < (count > MAX_VALENCE ? 1 : count); i++) {
      const face = count > MAX_VALENCE ? own : around[starts[vertex] + i];
      const cosine =
        directions[face] * directions[own] + directions[face + 1] * directions[own + 1] + directions[face + 2] * directions[own + 2];
      if (cosine <= CREASE) continue;
      x += faces[face];
      y += faces[face + 1];
      z += faces[face + 2];
    }
    normals[3 * corner] = x;
    normals[3 * corner + 1] = y;
    normals[3 * corner + 2] = z;
  });
  normalize(normals);
  return normals;
}

/** @type {(geometry: Omit<Primitive, "kind">) => Mesh} A two-sided mesh. With no normals, it is smooth but for creases. */
export function meshOf({ positions, normals, colors, uvs, indices, texture }) {
  const common = { texture, bounds: boundsOf(positions), twoSided: true };
  if (normals) return { ...common, positions, normals, colors, uvs, indices };
  /** @type {(numbers: Float32Array, width: number) => Float32Array} */
  const byCorner = (numbers, width) => {
    const corners = new Float32Array(width * indices.length);
    indices.forEach((vertex, corner) => {
      for (let k = 0; k < width; k++) corners[width * corner + k] = numbers[width * vertex + k];
    });
    return corners;
  };
  return {
    ...common,
    positions: byCorner(positions, 3),
    normals: creasedNormals(positions, indices),
    colors: colors && byCorner(colors, 3),
    uvs: uvs && byCorner(uvs, 2),
    indices: indices.map((_, i) => i),
  };
}
