// Triangle meshes, and their normals.

import { Bounds, add, cross, dot, sub, triple, unit } from "./math.js";

/**
 * @typedef {object} Mesh
 * @property {Float32Array} positions
 * @property {Float32Array} normals
 * @property {Uint32Array} indices
 * @property {Bounds} bounds
 * @property {boolean} twoSided
 * @property {boolean} [deforms] It is made afresh for each draw.
 */

/** Faces that meet at more than 35° keep their edge. */
const CREASE = Math.cos((35 * Math.PI) / 180);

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

/** @type {(positions: Float32Array, indices: Uint32Array) => number[][]} Each is as long as twice its face's area. */
function faceNormals(positions, indices) {
  return Array.from({ length: indices.length / 3 }, (_, face) => {
    const [a, b, c] = triple(indices, 3 * face).map((vertex) => triple(positions, 3 * vertex));
    return cross(sub(b, a), sub(c, a));
  });
}

/** @type {(positions: Float32Array, indices: Uint32Array) => Mesh} A two-sided mesh that is smooth everywhere. */
export function smoothMesh(positions, indices) {
  const faces = faceNormals(positions, indices);
  const normals = new Float32Array(positions.length);
  indices.forEach((vertex, corner) => {
    for (let k = 0; k < 3; k++) normals[3 * vertex + k] += faces[Math.floor(corner / 3)][k];
  });
  return { positions, normals, indices, bounds: boundsOf(positions), twoSided: true };
}

/** @type {(positions: Float32Array, indices: Uint32Array) => Mesh} A two-sided mesh that is smooth but for creases. */
export function creasedMesh(positions, indices) {
  const faces = faceNormals(positions, indices);
  const directions = faces.map(unit);
  /** @type {number[][]} */
  const facesAt = Array.from({ length: positions.length / 3 }, () => []);
  indices.forEach((vertex, corner) => facesAt[vertex].push(Math.floor(corner / 3)));

  const corners = new Float32Array(3 * indices.length);
  const normals = new Float32Array(3 * indices.length);
  indices.forEach((vertex, corner) => {
    const own = directions[Math.floor(corner / 3)];
    const alike = facesAt[vertex].filter((face) => dot(directions[face], own) > CREASE);
    corners.set(triple(positions, 3 * vertex), 3 * corner);
    normals.set(unit(alike.reduce((sum, face) => add(sum, faces[face]), [0, 0, 0])), 3 * corner);
  });
  return { positions: corners, normals, indices: indices.map((_, i) => i), bounds: boundsOf(positions), twoSided: true };
}
