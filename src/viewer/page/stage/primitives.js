// Unit meshes, which every shape of a kind shares whatever its size.

import { add, cross, times, unit } from "./math.js";
import { closedMesh } from "./mesh.js";

/** @import { Mesh } from "./mesh.js" */

/**
 * A surface of revolution about y.
 * @param {number[][]} outline From bottom to top: a radius, a height, and the normal's two components.
 * @param {number} sides
 */
function lathe(outline, sides) {
  return sheet(outline.length, sides + 1, (row, side) => {
    const [radius, y, outward, upward] = outline[row];
    const [sin, cos] = [Math.sin((2 * Math.PI * side) / sides), Math.cos((2 * Math.PI * side) / sides)];
    return [radius * sin, y, radius * cos, outward * sin, upward, outward * cos];
  });
}

/** @type {(rows: number, columns: number, vertex: (row: number, column: number) => number[]) => Mesh} */
function sheet(rows, columns, vertex) {
  const [positions, normals, indices] = /** @type {number[][]} */ ([[], [], []]);
  for (let i = 0; i < rows * columns; i++) {
    const numbers = vertex(Math.floor(i / columns), i % columns);
    positions.push(...numbers.slice(0, 3));
    normals.push(...numbers.slice(3));
    if (i >= columns && i % columns > 0) indices.push(i - columns - 1, i - columns, i, i - columns - 1, i, i - 1);
  }
  return closedMesh(positions, normals, indices);
}

/**
 * A ball of radius 1. Its equator is doubled, so that pulling the halves apart makes a capsule.
 * @param {number} rings In each half.
 */
function ball(rings) {
  const north = Array.from({ length: rings + 1 }, (_, ring) => {
    const latitude = Math.max((ring / rings) * (Math.PI / 2), 1e-5);
    return [Math.cos(latitude), Math.sin(latitude)];
  });
  const south = north.map(([radius, y]) => [radius, -y]).reverse();
  return lathe([...south, ...north].map((point) => [...point, ...point]), 4 * rings);
}

function box() {
  const [positions, normals, indices] = /** @type {number[][]} */ ([[], [], []]);
  for (let face = 0; face < 6; face++) {
    const normal = [0, 1, 2].map((k) => (k !== face % 3 ? 0 : face < 3 ? 1 : -1));
    const across = [normal[2], normal[0], normal[1]];
    for (const [u, v] of [[-1, -1], [1, -1], [1, 1], [-1, 1]]) {
      positions.push(...add(add(normal, across, u), cross(normal, across), v));
      normals.push(...normal);
    }
    indices.push(...[0, 1, 2, 0, 2, 3].map((corner) => 4 * face + corner));
  }
  return closedMesh(positions, normals, indices);
}

/** Three quarters of a ring of radius 1, which turns about y by the right hand and ends in a point. */
function curledArrow() {
  const shaft = Array.from({ length: 25 }, (_, i) => [(i / 24) * 4.4, 0.045]);
  const path = [[0, 0], ...shaft, [4.4, 0.14], [4.6, 0.07], [4.8, 0]];
  return sheet(path.length, 11, (row, side) => {
    const [angle, thickness] = path[row];
    const centre = [Math.sin(angle), 0, Math.cos(angle)];
    const around = (2 * Math.PI * side) / 10;
    const normal = unit(add(times(centre, Math.cos(around)), [0, -1, 0], -Math.sin(around)));
    return [...add(centre, normal, thickness), ...normal];
  });
}

const BASE = [[0, -1, 0, -1], [1, -1, 0, -1]];

// Each solid reaches from -1 to 1 along every axis.
export const BALL = ball(9);
export const COARSE_BALL = ball(3);
export const BOX = box();
export const CYLINDER = lathe([...BASE, [1, -1, 1, 0], [1, 1, 1, 0], [1, 1, 0, 1], [0, 1, 0, 1]], 40);
// A zero normal at the tip leaves the shading to the rim, which avoids facets.
export const CONE = lathe([...BASE, [1, -1, 2, 1], [0, 1, 0, 0]], 40);
export const CURLED_ARROW = curledArrow();
