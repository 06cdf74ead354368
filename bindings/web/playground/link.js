// A link holds its script in its fragment, which a browser sends to no server.

/** Bytes. A short link could otherwise inflate to more than a page can hold. */
const LONGEST_SCRIPT = 4 << 20;
/** Characters. Firefox takes no address beyond 1 MiB. */
const LONGEST_LINK = 1e6;

/** @param {string} name */
export function exampleLink(name) {
  return `#${new URLSearchParams({ example: name })}`;
}

/**
 * The script in zlib's format, whose checksum tells a link that was cut short, and in URL-safe Base64.
 * @param {string} script
 * @throws If the link could not be opened.
 */
export async function scriptLink(script) {
  const deflating = new Blob([script]).stream().pipeThrough(atMost(LONGEST_SCRIPT)).pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(deflating).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  if (base64.length > LONGEST_LINK) throw new RangeError("the script is too long");
  return `#script=${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/**
 * @param {string} fragment With its `#`.
 * @returns {Promise<{script?: string, example?: string} | null>} Null if it is damaged.
 */
export async function readLink(fragment) {
  const fields = new URLSearchParams(fragment.slice(1));
  const base64 = fields.get("script");
  if (base64 === null) return { example: fields.get("example") ?? undefined };
  try {
    const bytes = Uint8Array.from(atob(base64.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
    const inflating = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return { script: await new Response(inflating.pipeThrough(atMost(LONGEST_SCRIPT))).text() };
  } catch {
    return null;
  }
}

/** @param {number} bytes The stream fails as soon as more than these have passed. */
function atMost(bytes) {
  return new TransformStream({
    transform(chunk, controller) {
      if ((bytes -= chunk.length) < 0) throw new RangeError("the script is too long");
      controller.enqueue(chunk);
    },
  });
}
