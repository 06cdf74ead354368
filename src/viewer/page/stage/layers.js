// Keeps a layer's meshes on the GPU from one draw to the next.

import { Batch } from "./gl.js";

/** @import { Mesh } from "./mesh.js" */
/** @import { Instance, Layer } from "./picture.js" */

/** An instance is three rows of a transform, its colour and its style. */
const VECTORS = 5;

/** @param {Instance[]} instances */
function pack(instances) {
  const numbers = new Float32Array(4 * VECTORS * instances.length);
  instances.forEach(({ solid, paint }, index) => {
    const start = 4 * VECTORS * index;
    numbers.set(solid.transform, start);
    numbers.set(paint.color, start + 12);
    numbers.set([paint.opacity ?? 1, solid.stretch ?? 0, solid.marking ?? 0, paint.selected ? 1 : 0], start + 15);
  });
  return numbers;
}

export class LayerBuffers {
  #gl;
  /** @type {Map<Mesh, Batch>} */
  #batches = new Map();

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.#gl = gl;
  }

  /** @param {Layer} layer The buffers of meshes that have left it go to those that are new, or are freed. */
  load(layer) {
    const known = this.#batches;
    const spare = [...known].filter(([mesh]) => !layer.batches.has(mesh)).map(([, batch]) => batch);
    this.#batches = new Map();
    for (const [mesh, instances] of layer.batches) {
      const batch = known.get(mesh) ?? spare.pop() ?? new Batch(this.#gl, VECTORS);
      if (batch.mesh !== mesh) batch.setMesh(mesh);
      batch.setInstances(pack(instances));
      this.#batches.set(mesh, batch);
    }
    for (const batch of spare) batch.dispose();
    return [...this.#batches.values()];
  }
}
