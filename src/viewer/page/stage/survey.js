// Samples a whole run, to find the bounds that the camera should frame and the scale at which to draw loads.

import { Bounds, distance, length, quantile } from "./math.js";
import { boundsOf } from "./mesh.js";
import { bodyBounds, positionOf, solidBounds, solidOf } from "./shapes.js";

/** @import { Film } from "../film/film.js" */
/** @import { Frame } from "../film/types.js" */

/**
 * @typedef {object} Survey
 * @property {Bounds} bounds What the camera should frame.
 * @property {Bounds[]} parts What is in those bounds, for a closer fit.
 * @property {number | null} escort The radius to show around the moving bodies, if they go too far to frame.
 * @property {boolean} flat Whether everything keeps close to one x-y plane.
 * @property {Frame["plane"]} plane The scene's, at the end of the run.
 * @property {number} force The 90th percentile of the run's forces.
 * @property {number} torque The same for its torques.
 */

const MAX_FRAMES = 48;
/** Crowded scenes are sampled in fewer frames, to keep to about this many bounding boxes. */
const MAX_SAMPLES = 6000;
/** A body is an outlier once it is this many times the first frame's radius from that frame's centre. */
const STRAY = 5;
/** The camera follows the bodies if their path's radius is over this many metres, and over three times their own. */
const JOURNEY = 8;

/** @type {(film: Film, frame: Frame) => Map<number | string, Bounds>} */
export function moversOf(film, frame) {
  /** @type {Map<number | string, Bounds>} */
  const movers = new Map(frame.softs.map((soft, index) => [`soft ${index}`, boundsOf(soft.positions)]));
  frame.bodies.forEach((body, index) => body.type === "fixed" || movers.set(body.id, bodyBounds(film, frame, index)));
  return movers;
}

/** @type {(film: Film, frame: Frame) => Bounds[]} */
function sceneryOf(film, frame) {
  const fixed = frame.bodies.flatMap((body, index) => (body.type === "fixed" ? [bodyBounds(film, frame, index)] : []));
  const regions = [...frame.zones, ...frame.media].flatMap(({ shape }) => (shape && solidOf(film, shape)) ?? []);
  const anchors = frame.joints.map(({ a, b }) => new Bounds().hold(a).hold(b));
  return [...fixed, ...regions.map(solidBounds), ...anchors].filter((part) => !part.empty);
}

/** @type {(film: Film, frame: Frame) => number} The height of the lowest infinite plane, or Infinity. */
function groundOf(film, frame) {
  const levels = frame.bodies.flatMap(({ shapes }, index) =>
    shapes.some(({ geometry }) => film.geometries[geometry].kind === "plane") ? [positionOf(frame, index)[1]] : [],
  );
  return Math.min(...levels);
}

/** @type {(film: Film) => Survey} The film must have a frame. */
export function survey(film) {
  const opening = film.frame(film.first);
  const scenery = sceneryOf(film, opening);
  const home = Bounds.around([...scenery, ...moversOf(film, opening).values()]);
  const bottom = Math.min(home.low[1], groundOf(film, opening));
  const { moments, forces, torques } = sampleRun(film);

  const { sightings, travels } = withoutStrays(moments, home, bottom);
  const action = Bounds.around(sightings);
  const size = quantile(moments.map((movers) => Bounds.around(movers.values()).radius), 0.5);
  // A vast floor or a distant wall would make the moving bodies look small.
  const near = scenery.filter((part) => action.empty || Bounds.around([part, action]).radius < 4 * Math.max(action.radius, 0.5));
  const parts = [...sightings, ...near];
  if (parts.length === 0) parts.push(new Bounds().hold([-1, 0, -1]).hold([1, 1, 1]));
  const bounds = Bounds.around(parts);
  return {
    bounds,
    parts,
    escort: travels && action.radius > Math.max(JOURNEY, 3 * size) ? Math.max(2 * size, action.radius / 12) : null,
    flat: bounds.size[2] < 0.2 * Math.max(bounds.size[0], bounds.size[1]),
    plane: film.frame(film.last).plane,
    force: quantile(forces, 0.9) || Infinity,
    torque: quantile(torques, 0.9) || Infinity,
  };
}

/** @param {Film} film */
function sampleRun(film) {
  const steps = film.last - film.first;
  const crowd = film.frame(film.last).bodies.length;
  const count = Math.min(steps + 1, MAX_FRAMES, Math.max(6, Math.floor(MAX_SAMPLES / crowd)));
  const [moments, forces, torques] = /** @type {[ReturnType<typeof moversOf>[], number[], number[]]} */ ([[], [], []]);
  for (let i = 0; i < count; i++) {
    const frame = film.frame(film.first + Math.round((steps * i) / Math.max(count - 1, 1)));
    moments.push(moversOf(film, frame));
    for (const { point, force, torque } of frame.loads) {
      if (length(force) > 1e-9) forces.push(length(force));
      if (!point && length(torque) > 1e-9) torques.push(length(torque));
    }
  }
  return { moments, forces, torques };
}

/**
 * Leaves out what falls off the world, and the few that fly far away. If most go far, they are all kept.
 * @param {ReturnType<typeof moversOf>[]} moments
 * @param {Bounds} home
 * @param {number} bottom The height at which the world ends.
 */
function withoutStrays(moments, home, bottom) {
  const reach = Math.max(home.radius, 0.5);
  /** @type {(bounds: Bounds) => boolean} */
  const strayed = (bounds) => !home.empty && distance(bounds.centre, home.centre) > STRAY * reach;
  const all = moments.flatMap((movers) => [...movers]).filter(([, bounds]) => !bounds.empty);
  const fallen = new Set(all.filter(([, bounds]) => strayed(bounds) && bounds.high[1] < bottom - 3 * reach).map(([id]) => id));
  const strays = new Set(all.filter(([, bounds]) => strayed(bounds)).map(([id]) => id));
  const travels = strays.size - fallen.size > new Set(all.map(([id]) => id)).size / 2;
  const kept = all.filter(([id, bounds]) => travels || !strays.has(id) || distance(bounds.centre, home.centre) < 2.5 * reach);
  return { sightings: kept.map(([, bounds]) => bounds), travels };
}
