// Keeps meshes' images on the GPU.

/** @import { Texture } from "../film/types.js" */
/** @import { Uniforms } from "./gl.js" */

/** Unit 0 holds the shadow map. */
export const TEXTURE_UNIT = 1;
/** A texture that blends has holes below this alpha, so that what is clear hides nothing. */
const BLEND_CUTOFF = 0.02;
const MAX_ANISOTROPY = 8;

const PLAIN = { textured: 0, cutoff: 0, blends: 0 };

export class Textures {
  #gl;
  #anisotropy;
  /** The browser frees each with its image. @type {WeakMap<ImageBitmap, WebGLTexture>} */
  #uploaded = new WeakMap();

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.#gl = gl;
    this.#anisotropy = gl.getExtension("EXT_texture_filter_anisotropic");
    // Browsers warn of a sampler that has no texture, even if nothing reads it.
    gl.activeTexture(gl.TEXTURE0 + TEXTURE_UNIT);
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA8, 1, 1);
    gl.activeTexture(gl.TEXTURE0);
  }

  /** @type {(texture: Texture | undefined) => Uniforms} Gives the uniforms to draw it with. */
  bind(texture) {
    if (!texture) return PLAIN;
    const [gl, { image, wrap, pixelated, alpha }] = [this.#gl, texture];
    gl.activeTexture(gl.TEXTURE0 + TEXTURE_UNIT);
    gl.bindTexture(gl.TEXTURE_2D, this.#uploaded.get(image) ?? this.#upload(image));
    const wraps = { repeat: gl.REPEAT, mirror: gl.MIRRORED_REPEAT, clamp: gl.CLAMP_TO_EDGE };
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, wraps[wrap[0]]);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, wraps[wrap[1]]);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, pixelated ? gl.NEAREST : gl.LINEAR);
    // Anisotropic filtering would smooth the pixels again.
    if (this.#anisotropy) {
      gl.texParameterf(gl.TEXTURE_2D, this.#anisotropy.TEXTURE_MAX_ANISOTROPY_EXT, pixelated ? 1 : MAX_ANISOTROPY);
    }
    gl.activeTexture(gl.TEXTURE0);
    const cutoff = typeof alpha === "object" ? alpha.mask : { opaque: 0, blend: BLEND_CUTOFF }[alpha];
    return { textured: 1, cutoff, blends: Number(alpha === "blend") };
  }

  /** @param {ImageBitmap} image */
  #upload(image) {
    const gl = this.#gl;
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, image);
    gl.generateMipmap(gl.TEXTURE_2D);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
    this.#uploaded.set(image, texture);
    return texture;
  }
}
