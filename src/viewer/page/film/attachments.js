// The vertices and images of mesh files, which follow a block's header as `output/film/attachments.rs` writes them.

/** @import { Header, PackedPrimitive, Reader } from "./blocks.js" */
/** @import { Primitive } from "./types.js" */

/** A larger image is scaled down, since some graphics cards would refuse it. */
const MAX_SIDE = 4096;
/** @type {ImageBitmapOptions} */
const AS_STORED = { premultiplyAlpha: "none", colorSpaceConversion: "none" };

/** @type {(bytes: Uint8Array<ArrayBuffer>) => Promise<ImageBitmap>} */
async function decode(bytes) {
  const image = await createImageBitmap(new Blob([bytes]), AS_STORED);
  if (Math.max(image.width, image.height) <= MAX_SIDE) return image;
  const [resizeWidth, resizeHeight] = [image.width, image.height].map((side) => Math.min(side, MAX_SIDE));
  return createImageBitmap(image, { ...AS_STORED, resizeWidth, resizeHeight, resizeQuality: "high" });
}

export class Attachments {
  /** By their ids. One that is damaged is null. @type {Map<string, ImageBitmap | null>} */
  #images = new Map();

  /** @type {(header: Header, rows: Reader) => Promise<void>} */
  async readImages(header, rows) {
    for (const { id, length } of header.images) {
      const bytes = rows.take(length);
      if (!this.#images.has(id)) this.#images.set(id, await decode(bytes).catch(() => null));
    }
  }

  /** @type {(packed: PackedPrimitive, rows: Reader) => Primitive} */
  readPrimitive({ vertices, triangles, texture, ...has }, rows) {
    /** @param {number} width */
    const floats = (width) => new Float32Array(rows.take(4 * width * vertices).buffer);
    const [positions, normals, colors] = [floats(3), has.normals ? floats(3) : undefined, has.colors ? floats(3) : undefined];
    const uvs = texture ? floats(2) : undefined;
    const indices = new Uint32Array(rows.take(12 * triangles).buffer);
    const image = texture && this.#images.get(texture.image);
    return { kind: "primitive", positions, normals, colors, uvs, indices, texture: image ? { ...texture, image } : undefined };
  }
}
