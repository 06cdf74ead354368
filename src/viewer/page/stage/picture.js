// Everything that one draw shows, grouped so that each mesh is drawn once in each layer.

import { column, distance } from "./math.js";

/** @import { Affine, Vec } from "./math.js" */
/** @import { Mesh } from "./mesh.js" */
/** @import { Solid } from "./shapes.js" */

/** @typedef {{color: Vec, opacity?: number, selected?: boolean}} Paint */
/** @typedef {{solid: Solid, paint: Paint}} Instance */
/** @typedef {{kind: "floor" | "grid" | "water", transform: Affine, color: Vec}} Plane It is y = 0, transformed. */

/** Instances by their mesh. */
export class Layer {
  /** @type {Map<Mesh, Instance[]>} */
  batches = new Map();

  /** @type {(solid: Solid, paint: Paint) => void} */
  add(solid, paint) {
    const batch = this.batches.get(solid.mesh);
    if (batch) batch.push({ solid, paint });
    else this.batches.set(solid.mesh, [{ solid, paint }]);
  }

  /**
   * Puts the farthest first, within each batch and among them. An exact order would break the batches up.
   * @param {Vec} eye
   */
  sortFrom(eye) {
    /** @type {(instance: Instance) => number} */
    const depth = ({ solid }) => distance(column(solid.transform, 3), eye);
    for (const batch of this.batches.values()) batch.sort((a, b) => depth(b) - depth(a));
    this.batches = new Map([...this.batches].sort(([, a], [, b]) => depth(b[0]) - depth(a[0])));
  }
}

export class Picture {
  opaque = new Layer();
  translucent = new Layer();
  /** Zones and ghosts: clear in the middle and stronger at the outline, with no shadow. */
  veils = new Layer();
  /** Arrows and joints, which show faintly through whatever hides them. */
  markers = new Layer();
  /** @type {Plane[]} */
  planes = [];
  /** @type {number[]} For each segment: its start and opacity, its end and opacity, its colour and width. */
  lines = [];

  /** @type {(solid: Solid, paint: Paint) => void} */
  add(solid, paint) {
    const { opacity = 1 } = paint;
    if (opacity > 0) (opacity < 1 ? this.translucent : this.opaque).add(solid, paint);
  }
}
