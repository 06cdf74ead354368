// Where a film's shapes are, as transforms of shared meshes.

import { Bounds, ORIGIN, UNTURNED, affine, compose, distance, mix, sub, triple, turnTo } from "./math.js";
import { meshOf } from "./mesh.js";
import { BALL, BOX, COARSE_BALL, CONE, CYLINDER } from "./primitives.js";

/** @import { Film } from "../film/film.js" */
/** @import { Frame, Geometry } from "../film/types.js" */
/** @import { Affine, Vec } from "./math.js" */
/** @import { Mesh } from "./mesh.js" */

/**
 * A mesh in its place.
 * @typedef {object} Solid
 * @property {Mesh} mesh
 * @property {Affine} transform
 * @property {number} [stretch] How far each half of the mesh moves along y, before the transform.
 * @property {number} [marking] One of `MARKING`.
 * @property {Vec} [color] That of its shape, in place of its body's.
 * @property {number} [opacity] That of its shape, which multiplies its body's.
 */

/** @typedef {{geometry: number, at: Vec, rotation: Vec, color?: Vec, opacity?: number}} Shape */

/** What is painted on a surface, to show its edges or its spin. */
export const MARKING = { none: 0, edges: 1, quarters: 2, stripe: 3 };

/** @type {WeakMap<Shape, Solid | null>} */
const placed = new WeakMap();
/** @type {WeakMap<Geometry, Solid | null>} */
const centred = new WeakMap();

/** @type {(geometry: Geometry) => Solid | null} */
function centredSolid(geometry) {
  /** @type {(mesh: Mesh, scale: Vec, marking: number, stretch?: number) => Solid} */
  const solid = (mesh, scale, marking, stretch) => ({ mesh, transform: affine(ORIGIN, UNTURNED, scale), marking, stretch });
  switch (geometry.kind) {
    case "box":
      return solid(BOX, Array.from(geometry.size, (side) => side / 2), MARKING.edges);
    case "ball":
      return solid(BALL, Array(3).fill(geometry.radius), MARKING.quarters);
    case "capsule":
      return solid(BALL, Array(3).fill(geometry.radius), MARKING.stripe, geometry.height / 2 / geometry.radius - 1);
    case "cylinder":
    case "cone": {
      const { kind, radius, height } = geometry;
      return solid(kind === "cone" ? CONE : CYLINDER, [radius, height / 2, radius], MARKING.stripe);
    }
    case "mesh":
    case "primitive":
      return solid(meshOf(geometry), [1, 1, 1], MARKING.none);
    default:
      return null;
  }
}

/** @type {(solid: Solid, transform: Affine) => Solid} */
export const moved = (solid, transform) => ({ ...solid, transform: compose(transform, solid.transform) });

/** @type {(film: Film, shape: Shape) => Solid | null} A plane has no solid. */
export function solidOf(film, shape) {
  if (!placed.has(shape)) {
    const geometry = film.geometries[shape.geometry];
    if (!centred.has(geometry)) centred.set(geometry, centredSolid(geometry));
    const solid = centred.get(geometry);
    const { at, rotation, color, opacity } = shape;
    placed.set(shape, solid ? { ...moved(solid, affine(at, rotation)), color, opacity } : null);
  }
  return placed.get(shape) ?? null;
}

/** @type {(frame: Frame, index: number) => number[]} */
export const positionOf = (frame, index) => triple(frame.poses, 7 * index);

/** @type {(frame: Frame, index: number, scale?: Vec) => Affine} */
export const poseOf = (frame, index, scale) =>
  affine(positionOf(frame, index), frame.poses.subarray(7 * index + 3, 7 * index + 7), scale);

/** @type {(frame: Frame, id: number | null) => number} -1 if the body is not in the frame. */
export const indexOf = (frame, id) => (id === null ? -1 : frame.bodies.findIndex((body) => body.id === id));

/**
 * A body's solids, in the world: by default those that are drawn.
 * @type {(film: Film, frame: Frame, index: number, isWanted?: (role?: string) => boolean) => Solid[]}
 */
export function solidsOf(film, frame, index, isWanted = (/** @type {string | undefined} */ role) => role !== "collision") {
  const pose = poseOf(frame, index, triple(frame.looks, 7 * index + 4));
  const solids = [];
  for (const shape of frame.bodies[index].shapes) {
    const solid = isWanted(shape.role) && solidOf(film, shape);
    if (solid) solids.push(moved(solid, pose));
  }
  return solids;
}

/** @type {(solid: Solid) => Bounds} */
export function solidBounds({ mesh, transform, stretch }) {
  const local = stretch ? new Bounds().hold([-1, -1 - stretch, -1]).hold([1, 1 + stretch, 1]) : mesh.bounds;
  return local.transformed(transform);
}

/** @type {(film: Film, frame: Frame, index: number) => Bounds} */
export const bodyBounds = (film, frame, index) => Bounds.around(solidsOf(film, frame, index).map(solidBounds));

/** @type {(mesh: Mesh, from: Vec, to: Vec, radius: number) => Solid} A cylinder or cone between two points. */
export const spanning = (mesh, from, to, radius) => ({
  mesh,
  transform: affine(mix(from, to, 0.5), turnTo(sub(to, from)), [radius, distance(from, to) / 2, radius]),
});

/** @type {(from: Vec, to: Vec, radius: number) => Solid} Its ends are round, so that a row of them has no gaps. */
export const tube = (from, to, radius) => ({
  mesh: COARSE_BALL,
  transform: affine(mix(from, to, 0.5), turnTo(sub(to, from)), [radius, radius, radius]),
  stretch: distance(from, to) / 2 / radius,
});
