// Finds the body under a ray, by the same triangles that are drawn.

import { add, apply, cross, dot, invert, length, sub, triple } from "./math.js";
import { poseOf, solidBounds, solidsOf } from "./shapes.js";

/** @import { Film } from "../film/film.js" */
/** @import { Frame } from "../film/types.js" */
/** @import { Ray } from "./camera.js" */
/** @import { Solid } from "./shapes.js" */

/** @typedef {{id: number, dynamic: boolean, point: number[], local: number[]}} Hit `local` is in the body's frame. */

/** @type {(ray: Ray, corners: number[][]) => number} How far along the ray, or Infinity. */
function toTriangle({ origin, direction }, [a, b, c]) {
  const [ab, ac, offset] = [sub(b, a), sub(c, a), sub(origin, a)];
  const [normal, swept] = [cross(ab, ac), cross(offset, direction)];
  const facing = -dot(direction, normal);
  const [u, v, along] = [dot(ac, swept) / facing, -dot(ab, swept) / facing, dot(offset, normal) / facing];
  return u >= -1e-6 && v >= -1e-6 && u + v <= 1 + 1e-6 && along > 0 ? along : Infinity;
}

/** @type {(ray: Ray, solid: Solid) => number} */
function toSolid(ray, solid) {
  const bounds = solidBounds(solid);
  if (length(cross(sub(bounds.centre, ray.origin), ray.direction)) > bounds.radius) return Infinity;

  const { mesh, transform, stretch = 0 } = solid;
  const inverse = invert(transform);
  const origin = apply(inverse, ray.origin);
  const local = { origin, direction: sub(apply(inverse, add(ray.origin, ray.direction)), origin) };
  /** @param {number} index */
  const vertex = (index) => {
    const [x, y, z] = triple(mesh.positions, 3 * index);
    return [x, y + Math.sign(y) * stretch, z];
  };
  let nearest = Infinity;
  for (let i = 0; i < mesh.indices.length; i += 3) {
    nearest = Math.min(nearest, toTriangle(local, triple(mesh.indices, i).map(vertex)));
  }
  return nearest;
}

/** @type {(film: Film, frame: Frame, ray: Ray) => Hit | null} Planes and invisible bodies are skipped. */
export function pick(film, frame, ray) {
  let [nearest, found] = [Infinity, -1];
  for (let index = 0; index < frame.bodies.length; index++) {
    if (frame.looks[7 * index + 3] === 0) continue;
    for (const solid of solidsOf(film, frame, index)) {
      const along = toSolid(ray, solid);
      if (along < nearest) [nearest, found] = [along, index];
    }
  }
  if (found < 0) return null;
  const { id, type } = frame.bodies[found];
  const point = add(ray.origin, ray.direction, nearest);
  return { id, dynamic: type === "dynamic", point, local: apply(invert(poseOf(frame, found)), point) };
}
