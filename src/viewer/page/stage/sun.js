// The sun, and its shadow map.

import { UP, clamp, compose, cross, dot, times, unit } from "./math.js";
import { solidBounds } from "./shapes.js";

/** @import { Camera } from "./camera.js" */
/** @import { Picture } from "./picture.js" */

const SIZE = 2048;
/** How far the map reaches towards and away from the sun, in its own radii. */
const DEPTH = 6;

/** The map is divided into this many tiles each way. */
export const TILES = 64;
/** In texels: a little more than the radius over which the shaders soften a shadow. */
const BLUR = 5;
/** With more casters than this, finding their tiles would cost more than it saves. */
const MAX_TILED = 500;

const SUN = unit([-0.42, 0.85, 0.5]);
const ACROSS = unit(cross(UP, SUN));
const ALONG = cross(SUN, ACROSS);

/**
 * The uniforms of a shadow map that covers what a camera sees around its target.
 * @param {Camera} camera
 */
export function sunlightFor(camera) {
  // Shadows would shimmer as the camera moves, if the map did not grow by jumps and move by whole texels.
  const wanted = 1.5 * camera.aim.distance * Math.max(...camera.spreads);
  const radius = 1.25 ** Math.ceil(Math.log(wanted) / Math.log(1.25));
  const texel = (2 * radius) / SIZE;
  /** @type {(axis: number[], reach: number) => number[]} */
  const row = (axis, reach) => [...times(axis, 1 / reach), (-Math.round(dot(axis, camera.target) / texel) * texel) / reach];
  const toShadow = [...row(ACROSS, radius), ...row(ALONG, radius), ...row(SUN, -DEPTH * radius), 0, 0, 0, 1];
  return { sun: SUN, toShadow, shadowTexel: texel };
}

/**
 * A bit for each tile of the map that may hold a shadow, row by row. Elsewhere the shaders need not read the map,
 * which saves a third of the time where WebGL runs in software.
 * @param {Picture} picture
 * @param {number[]} toShadow
 */
export function shadedTiles({ opaque, translucent }, toShadow) {
  const batches = [...opaque.batches.values(), ...translucent.batches.values()];
  const bits = new Uint32Array((TILES * TILES) / 32);
  if (batches.reduce((count, batch) => count + batch.length, 0) > MAX_TILED) return bits.fill(~0);
  /** @type {(clip: number, texels: number) => number} */
  const tile = (clip, texels) => clamp(Math.floor(((clip + 1) / 2 + texels / SIZE) * TILES), 0, TILES - 1);
  for (const { solid } of batches.flat()) {
    const { low, high } = solidBounds({ ...solid, transform: compose(toShadow, solid.transform) });
    const [left, bottom, right, top] = [tile(low[0], -BLUR), tile(low[1], -BLUR), tile(high[0], BLUR), tile(high[1], BLUR)];
    for (let row = bottom; row <= top; row++) {
      for (let bit = row * TILES + left; bit <= row * TILES + right; bit++) bits[bit >> 5] |= 1 << (bit & 31);
    }
  }
  return bits;
}

export class ShadowMap {
  #gl;
  #framebuffer;

  /** @param {WebGL2RenderingContext} gl The map stays bound to texture unit 0. */
  constructor(gl) {
    this.#gl = gl;
    this.#framebuffer = gl.createFramebuffer();
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT24, SIZE, SIZE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#framebuffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, texture, 0);
  }

  /** @param {() => void} drawCasters */
  record(drawCasters) {
    const gl = this.#gl;
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#framebuffer);
    gl.viewport(0, 0, SIZE, SIZE);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    gl.polygonOffset(2, 8);
    drawCasters();
    gl.polygonOffset(0, 0);
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
  }
}
