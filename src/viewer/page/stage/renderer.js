// Draws a picture. It holds everything that lives on the GPU, so a lost context needs only a new renderer.

import { Batch, Program } from "./gl.js";
import { LayerBuffers } from "./layers.js";
import { apply, invert } from "./math.js";
import { FINISH, LINE, PLANE, SHADOW, SKY, SOLID } from "./shaders.js";
import { ShadowMap, shadedTiles, sunlightFor } from "./sun.js";
import { Textures } from "./textures.js";

/** @import { Camera } from "./camera.js" */
/** @import { Uniforms } from "./gl.js" */
/** @import { Picture, Plane } from "./picture.js" */
/** @import { Theme } from "./theme.js" */

const SURFACES = {
  floor: { opacity: 1, ruling: 0.32, ripple: 0 },
  grid: { opacity: 0, ruling: 0.28, ripple: 0 },
  water: { opacity: 0.68, ruling: 0.16, ripple: 0.05 },
};

/** @type {(plane: Plane, camera: Camera) => Uniforms & {opacity: number}} */
function planeUniforms({ kind, transform, color }, camera) {
  const inverse = invert(transform);
  const [x, height, z] = apply(inverse, camera.target);
  const range = camera.aim.distance + Math.abs(height);
  // Cells are a power of ten in metres, and the finest fade away as the camera draws back.
  const level = Math.log10(range / 10);
  const fromBelow = kind === "floor" && apply(inverse, camera.eye)[1] < 0;
  return {
    ...SURFACES[fromBelow ? "grid" : kind],
    toWorld: [...transform, 0, 0, 0, 1],
    centre: [x, z],
    radius: 2.2 * range + 2 * Math.abs(height),
    cell: 10 ** Math.floor(level),
    fineness: 1 - (level - Math.floor(level)),
    color,
  };
}

export class Renderer {
  #gl;
  #programs;
  #layers;
  #shadowMap;
  #textures;
  #quad;
  #lines;
  #drawCalls = 0;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.#gl = gl;
    const [shadow, sky, plane, solid, line] = [SHADOW, SKY, PLANE, SOLID, LINE].map((shader) => new Program(gl, shader));
    this.#programs = { shadow, sky, plane, solid, line };
    this.#layers = [0, 1, 2, 3].map(() => new LayerBuffers(gl));
    this.#shadowMap = new ShadowMap(gl);
    this.#textures = new Textures(gl);
    this.#lines = new Batch(gl, 3);
    this.#quad = new Batch(gl, 0);
    this.#quad.count = 1;
    for (const feature of [gl.DEPTH_TEST, gl.BLEND, gl.POLYGON_OFFSET_FILL]) gl.enable(feature);
    gl.blendFuncSeparate(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }

  /** @type {(picture: Picture, camera: Camera, theme: Theme) => {drawCalls: number, instances: number}} */
  render(picture, camera, theme) {
    const gl = this.#gl;
    const { shadow, sky, plane, solid, line } = this.#programs;
    const light = sunlightFor(camera);
    const view = { ...light, tiles: shadedTiles(picture, light.toShadow), toClip: camera.matrix, eye: camera.eye };
    picture.translucent.sortFrom(view.eye);
    picture.veils.sortFrom(view.eye);
    const layers = [picture.opaque, picture.translucent, picture.veils, picture.markers];
    const batches = layers.map((layer, i) => this.#layers[i].load(layer));
    const [opaque, translucent, veils, markers] = batches;
    // A texture that blends may be mostly opaque, so it writes depth, but what lies behind it must come first.
    opaque.sort((a, b) => Number(a.mesh?.texture?.alpha === "blend") - Number(b.mesh?.texture?.alpha === "blend"));
    const planes = picture.planes.map((each) => planeUniforms(each, camera));
    this.#lines.setInstances(Float32Array.from(picture.lines));
    this.#drawCalls = 0;

    gl.depthMask(true);
    this.#shadowMap.record(() => this.#draw(shadow, { toClip: light.toShadow }, [...opaque, ...translucent]));
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.depthMask(false);
    this.#draw(sky, { zenith: theme.zenith, horizon: theme.horizon }, [this.#quad]);

    // Floors, zones and ghosts get a depth offset, so that a coplanar surface wins without z-fighting.
    gl.depthMask(true);
    gl.polygonOffset(1, 2);
    plane.use({ ...view, ink: theme.grid });
    for (const floor of planes.filter(({ opacity }) => opacity === 1)) this.#draw(plane, floor, [this.#quad]);
    gl.polygonOffset(0, 0);
    this.#draw(solid, { ...view, accent: theme.accent, finish: FINISH.lit }, opaque);

    gl.depthMask(false);
    for (const clear of planes.filter(({ opacity }) => opacity < 1)) this.#draw(plane, clear, [this.#quad]);
    this.#draw(line, { ...view, canvas: [camera.width, camera.height] }, [this.#lines]);
    this.#draw(solid, {}, translucent);
    gl.polygonOffset(1, 4);
    this.#draw(solid, { finish: FINISH.veil }, veils);
    gl.polygonOffset(0, 0);

    gl.depthFunc(gl.GREATER);
    this.#draw(solid, { finish: FINISH.marker, strength: 0.3 }, markers);
    gl.depthFunc(gl.LESS);
    gl.depthMask(true);
    this.#draw(solid, { strength: 1 }, markers);

    return { drawCalls: this.#drawCalls, instances: batches.flat().reduce((sum, { count }) => sum + count, 0) };
  }

  /** @type {(program: Program, uniforms: Uniforms, batches: Batch[]) => void} */
  #draw(program, uniforms, batches) {
    program.use(uniforms);
    for (const batch of batches.filter(({ count }) => count > 0)) {
      if (batch.mesh) program.use({ ...this.#textures.bind(batch.mesh.texture), tinted: Number(Boolean(batch.mesh.colors)) });
      batch.draw();
      this.#drawCalls++;
    }
  }
}
