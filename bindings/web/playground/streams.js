// The browser's compression streams, for whole arrays.

/**
 * @param {Uint8Array<ArrayBuffer>} bytes
 * @param {CompressionFormat} format
 */
export function deflated(bytes, format) {
  return collected(new Blob([bytes]).stream().pipeThrough(new CompressionStream(format)));
}

/**
 * @param {Uint8Array<ArrayBuffer>} bytes
 * @param {CompressionFormat} format
 * @param {number} [limit] It fails as soon as there are more bytes than this.
 */
export function inflated(bytes, format, limit = Infinity) {
  let size = 0;
  const bounded = new TransformStream({
    transform(chunk, controller) {
      if ((size += chunk.length) > limit) throw new RangeError("the data is too long");
      controller.enqueue(chunk);
    },
  });
  return collected(new Blob([bytes]).stream().pipeThrough(new DecompressionStream(format)).pipeThrough(bounded));
}

/** @param {ReadableStream} stream */
async function collected(stream) {
  return new Uint8Array(await new Response(stream).arrayBuffer());
}
