// Puts a frame's bodies, soft bodies, zones and water into a picture.

import { UNTURNED, affine, compose, mix, triple } from "./math.js";
import { smoothMesh } from "./mesh.js";
import { poseOf, solidOf, solidsOf, tube } from "./shapes.js";

/** @import { Film } from "../film/film.js" */
/** @import { Frame } from "../film/types.js" */
/** @import { Picture } from "./picture.js" */
/** @import { Solid } from "./shapes.js" */
/** @import { Theme } from "./theme.js" */

/** How much of a ground's own colour shows. The rest is the theme's, so that it suits light and dark. */
const FLOOR_TINT = 0.4;

/** @type {(frame: Frame, index: number) => number[] | null} Null where the theme decides. */
export const colorOf = (frame, index) => (frame.looks[7 * index] < 0 ? null : triple(frame.looks, 7 * index));

/** @type {(y: number) => number[]} */
export const levelAt = (y) => affine([0, y, 0], UNTURNED);

/** @type {(soft: Frame["softs"][number]) => Solid[]} */
function softSolids({ kind, positions, indices, radius }) {
  if (kind !== "rope") return [{ mesh: { ...smoothMesh(positions, indices), deforms: true }, transform: levelAt(0) }];
  return Array.from({ length: positions.length / 3 - 1 }, (_, i) =>
    tube(triple(positions, 3 * i), triple(positions, 3 * i + 3), radius),
  );
}

/** @type {(picture: Picture, film: Film, frame: Frame, theme: Theme, selected: number | null, colliders: boolean) => void} */
export function addCast(picture, film, frame, theme, selected, colliders) {
  frame.bodies.forEach((body, index) => {
    const [color, opacity] = [colorOf(frame, index), frame.looks[7 * index + 3]];
    const paint = { color: color ?? theme.neutral, opacity, selected: body.id === selected };
    const hidden = colliders ? "visual" : "collision";
    for (const solid of solidsOf(film, frame, index, (role) => role !== hidden)) {
      picture.add(solid, { ...paint, color: solid.color ?? paint.color, opacity: opacity * (solid.opacity ?? 1) });
    }
    for (const solid of colliders && opacity > 0 ? solidsOf(film, frame, index, (role) => role === hidden) : []) {
      picture.veils.add(solid, { color: theme.ghost, opacity: 0.12 });
    }
    for (const { geometry, at, rotation, role } of body.shapes) {
      if (film.geometries[geometry].kind !== "plane" || role === hidden) continue;
      picture.planes.push({
        kind: opacity > 0 ? "floor" : "grid",
        transform: compose(poseOf(frame, index), affine(at, rotation)),
        color: mix(theme.floor, color ?? theme.floor, FLOOR_TINT),
      });
    }
  });
  for (const soft of frame.softs) {
    for (const solid of softSolids(soft)) picture.add(solid, soft);
  }
  for (const { level, shape } of frame.media) {
    const solid = shape && solidOf(film, shape);
    if (solid) picture.veils.add(solid, { color: theme.water, opacity: 0.55 });
    else if (level !== null) picture.planes.push({ kind: "water", transform: levelAt(level), color: theme.water });
  }
}

/** @type {(picture: Picture, film: Film, frame: Frame, theme: Theme) => void} */
export function addZones(picture, film, frame, theme) {
  for (const { shape } of frame.zones) {
    const solid = solidOf(film, shape);
    if (solid) picture.veils.add(solid, { color: theme.zone, opacity: 0.2 });
  }
}

/** @type {(picture: Picture, film: Film, frame: Frame, theme: Theme) => void} The previous run's moving bodies. */
export function addGhost(picture, film, frame, theme) {
  const paint = { color: theme.ghost, opacity: 0.35 };
  const bodies = frame.bodies.flatMap((body, index) => (body.type === "fixed" ? [] : solidsOf(film, frame, index)));
  for (const solid of [...bodies, ...frame.softs.flatMap(softSolids)]) picture.veils.add(solid, paint);
}
