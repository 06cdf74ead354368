// Forces as arrows, and torques as curled ones.

import { add, affine, distance, length, turnTo, unit } from "./math.js";
import { CONE, CURLED_ARROW, CYLINDER } from "./primitives.js";
import { bodyBounds, positionOf, spanning } from "./shapes.js";

/** @import { Film } from "../film/film.js" */
/** @import { Frame } from "../film/types.js" */
/** @import { Bounds, Vec } from "./math.js" */
/** @import { Picture } from "./picture.js" */
/** @import { Survey } from "./survey.js" */
/** @import { Theme } from "./theme.js" */

// Loads are drawn relative to the run's 90th percentile. A spike is clamped, and a negligible load is skipped.
const MAX_SCALE = 2;
const LEAST = 0.02;
// Beyond this many, arrows shrink as the room between the bodies of a crowd does.
const MAX_AT_FULL_SIZE = 8;

/** @type {(bounds: Bounds, from: Vec, direction: Vec) => number} The distance at which a ray exits the bounds. */
function wayOut({ low, high }, from, direction) {
  const ways = [0, 1, 2].map((k) => ((direction[k] < 0 ? low : high)[k] - from[k]) / direction[k]);
  const shortest = Math.min(...ways.filter((way) => way >= 0));
  return Number.isFinite(shortest) ? shortest : 0;
}

/** @type {(picture: Picture, film: Film, frame: Frame, theme: Theme, reach: number, survey: Survey) => void} */
export function addLoads(picture, film, frame, theme, sceneReach, survey) {
  if (frame.loads.length === 0) return;
  const reach = sceneReach * Math.min(1, Math.sqrt(MAX_AT_FULL_SIZE / frame.loads.length));
  const indices = new Map(frame.bodies.map((body, index) => [body.id, index]));
  for (const { body, point, force, torque } of frame.loads) {
    const index = indices.get(body);
    if (index === undefined) continue;
    const centre = positionOf(frame, index);
    const bounds = bodyBounds(film, frame, index);

    const push = Math.min(length(force) / survey.force, MAX_SCALE);
    if (push > LEAST) {
      const [direction, size] = [unit(force), 0.3 * reach * push];
      // A force near the centre starts where its line leaves the body, or a short arrow would be lost inside.
      const at = point ?? centre;
      const start = distance(at, centre) < 0.2 * bounds.radius ? add(at, direction, wayOut(bounds, at, direction)) : at;
      const head = Math.min(0.06 * reach, size / 2);
      const [neck, tip] = [add(start, direction, size - head), add(start, direction, size)];
      picture.markers.add(spanning(CYLINDER, start, neck, 0.12 * head), { color: theme.force });
      picture.markers.add(spanning(CONE, neck, tip, 0.36 * head), { color: theme.force });
    }

    // The torque of a force at a point is shown by where its arrow is.
    const twist = point ? 0 : Math.min(length(torque) / survey.torque, MAX_SCALE);
    if (twist > LEAST) {
      // The arc's enclosed area is proportional to the torque. A strong one goes around a compact body, not inside it.
      const radius = Math.min(0.2 * reach, Math.max(0.85 * bounds.radius, 0.04 * reach)) * Math.sqrt(twist);
      const transform = affine(centre, turnTo(torque), [radius, radius, radius]);
      picture.markers.add({ mesh: CURLED_ARROW, transform }, { color: theme.torque });
    }
  }
}
