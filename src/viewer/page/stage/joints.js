// Draws joints as small gizmos.

import { UNTURNED, UP, add, affine, apply, distance, sub, turnTo } from "./math.js";
import { BALL, BOX, CYLINDER } from "./primitives.js";
import { spanning, tube } from "./shapes.js";

/** @import { Frame } from "../film/types.js" */
/** @import { Vec } from "./math.js" */
/** @import { Mesh } from "./mesh.js" */
/** @import { Picture } from "./picture.js" */
/** @import { Solid } from "./shapes.js" */
/** @import { Theme } from "./theme.js" */

const COILS = 9;
const SEGMENTS = 10 * COILS;

/** @type {(mesh: Mesh, at: Vec, size: number) => Solid} */
const stud = (mesh, at, size) => ({ mesh, transform: affine(at, UNTURNED, [size, size, size]) });

/** @type {(a: Vec, b: Vec, size: number) => Solid[]} */
function coil(a, b, size) {
  const frame = affine(a, turnTo(sub(b, a)), [2.5 * size, distance(a, b), 2.5 * size]);
  const turns = Array.from({ length: SEGMENTS + 1 }, (_, i) => {
    const angle = (2 * Math.PI * COILS * i) / SEGMENTS;
    return apply(frame, [Math.cos(angle), 0.08 + (0.84 * i) / SEGMENTS, Math.sin(angle)]);
  });
  return [...turns, b].map((point, i) => tube(turns[i - 1] ?? a, point, 0.35 * size));
}

/** @type {(picture: Picture, frame: Frame, theme: Theme, reach: number) => void} `reach` is the view's radius. */
export function addJoints(picture, frame, theme, reach) {
  const size = 0.011 * reach;
  const paint = { color: theme.joint };
  for (const { kind, a, b, axis } of frame.joints) {
    const along = axis ?? UP;
    if (kind === "hinge") {
      picture.markers.add(spanning(CYLINDER, add(a, along, -2.5 * size), add(a, along, 2.5 * size), 0.7 * size), paint);
    } else if (kind === "slider") {
      for (const end of [a, b]) picture.add(tube(add(end, along, -12 * size), add(end, along, 12 * size), 0.3 * size), paint);
      picture.add(tube(a, b, 0.3 * size), paint);
    } else if (kind === "joint") {
      picture.markers.add(stud(BALL, b, 0.8 * size), paint);
    } else if (kind === "weld" || kind === "ball") {
      picture.markers.add(stud(kind === "weld" ? BOX : BALL, a, 0.8 * size), paint);
    } else {
      const line = kind === "spring" ? coil(a, b, size) : [tube(a, b, 0.3 * size)];
      for (const solid of [...line, stud(BALL, a, size), stud(BALL, b, size)]) picture.add(solid, paint);
    }
  }
}
