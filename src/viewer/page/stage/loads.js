// Forces as arrows, and torques as curled ones.

import { add, affine, length, turnTo, unit } from "./math.js";
import { CONE, CURLED_ARROW, CYLINDER } from "./primitives.js";
import { positionOf, spanning } from "./shapes.js";

/** @import { Frame } from "../film/types.js" */
/** @import { Picture } from "./picture.js" */
/** @import { Survey } from "./survey.js" */
/** @import { Theme } from "./theme.js" */

// Loads are drawn as shares of the run's strong ones: a spike is cut short, and a trace left out.
const MOST = 2;
const LEAST = 0.02;

/** @type {(picture: Picture, frame: Frame, theme: Theme, reach: number, survey: Survey) => void} */
export function addLoads(picture, frame, theme, reach, survey) {
  if (frame.loads.length === 0) return;
  const indices = new Map(frame.bodies.map((body, index) => [body.id, index]));
  for (const { body, point, force, torque } of frame.loads) {
    const index = indices.get(body);
    if (index === undefined) continue;
    const centre = positionOf(frame, index);

    const push = Math.min(length(force) / survey.force, MOST);
    if (push > LEAST) {
      const [start, direction, size] = [point ?? centre, unit(force), 0.36 * reach * push];
      const head = Math.min(0.06 * reach, size / 2);
      const [neck, tip] = [add(start, direction, size - head), add(start, direction, size)];
      picture.markers.add(spanning(CYLINDER, start, neck, 0.12 * head), { color: theme.force });
      picture.markers.add(spanning(CONE, neck, tip, 0.36 * head), { color: theme.force });
    }

    const twist = Math.min(length(torque) / survey.torque, MOST);
    if (twist > LEAST) {
      // The area that it encloses goes with the torque.
      const transform = affine(centre, turnTo(torque), Array(3).fill(0.2 * reach * Math.sqrt(twist)));
      picture.markers.add({ mesh: CURLED_ARROW, transform }, { color: theme.torque });
    }
  }
}
