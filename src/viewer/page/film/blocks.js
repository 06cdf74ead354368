// Decodes a chunk of film into blocks, each a header and rows of numbers for a range of steps,
// as `output/film/encoder.rs` writes them.

/** @import { Body, Geometry, Joint, Medium, Param, ScenePlane, Soft, Source, Texture, Vec3 } from "./types.js" */

/** @typedef {"fixed" | "float" | "rough"} Coding */
/** @typedef {{body: number | null, at: Vec3}} Anchor */

/**
 * What a track describes. Exactly one of these properties is set.
 * @typedef {object} About
 * @property {Body} [body]
 * @property {Pick<Soft, "name" | "kind" | "radius" | "color"> & {triangles: Vec3[]}} [soft]
 * @property {{kind: Joint["kind"], anchors: [Anchor, Anchor], axis: Vec3 | null}} [joint]
 * @property {{name: string, geometry: number}} [zone]
 * @property {Medium} [medium]
 * @property {{name: string}} [camera]
 * @property {ScenePlane} [plane]
 * @property {{body: number, pointed: boolean}} [load]
 * @property {{digest: number, start: number, end: number}} [form]
 * @property {{name: string, unit: string}} [column]
 * @property {Param} [param]
 */

/**
 * @typedef {object} PackedPrimitive
 * @property {"primitive"} kind
 * @property {number} vertices
 * @property {number} triangles
 * @property {boolean} normals
 * @property {boolean} colors
 * @property {(Omit<Texture, "image"> & {image: string}) | null} texture
 */

/**
 * @typedef {Exclude<Geometry, {kind: "mesh" | "primitive"}>
 *   | {kind: "mesh", positions: Vec3[], triangles: Vec3[]}
 *   | PackedPrimitive} PackedGeometry
 */
/** @typedef {Source & {digest: number}} Text */

/**
 * @typedef {object} Header
 * @property {boolean} fresh Whether the block can be decoded without earlier ones, like a video's keyframe.
 * @property {number} rate
 * @property {number} first
 * @property {number} last
 * @property {PackedGeometry[]} geometries
 * @property {{id: string, length: number}[]} images
 * @property {Text[] | null} sources
 * @property {{id: number, step: number, about: About, series: [Coding, number][]}[]} begun
 * @property {[number, number][]} ended
 */

const NEWLINE = 10;

/** Reads varints: seven bits to a byte, the lowest first. */
export class Reader {
  #bytes;
  #at = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
  }

  get isDone() {
    return this.#at >= this.#bytes.length;
  }

  /** @param {number} length Gives a copy, which is aligned for any typed array. */
  take(length) {
    if (length > this.#bytes.length - this.#at) throw new Error("the film is damaged");
    return this.#bytes.slice(this.#at, (this.#at += length));
  }

  unsigned() {
    // Shifts would wrap at 32 bits.
    for (let number = 0, weight = 1; !this.isDone; weight *= 128) {
      const byte = this.#bytes[this.#at++];
      number += (byte & 127) * weight;
      if (byte < 128) return number;
    }
    throw new Error("the film is damaged");
  }

  signed() {
    const zigzag = this.unsigned();
    return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2;
  }
}

/**
 * @param {Uint8Array} chunk
 * @returns {AsyncGenerator<{header: Header, rows: Reader}>}
 */
export async function* blocksOf(chunk) {
  const view = new DataView(chunk.buffer, chunk.byteOffset, chunk.byteLength);
  for (let end = 0; end < chunk.length; ) {
    const start = end + 4;
    end = start + view.getUint32(end, true);
    const bytes = await inflate(chunk.slice(start, end));
    const split = bytes.indexOf(NEWLINE);
    const header = JSON.parse(new TextDecoder().decode(bytes.subarray(0, split)));
    yield { header, rows: new Reader(bytes.subarray(split + 1)) };
  }
}

/** @param {Uint8Array<ArrayBuffer>} bytes */
async function inflate(bytes) {
  const packed = new ReadableStream({
    start(controller) {
      controller.enqueue(bytes);
      controller.close();
    },
  });
  return new Uint8Array(await new Response(packed.pipeThrough(new DecompressionStream("deflate"))).arrayBuffer());
}
