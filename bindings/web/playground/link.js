// A link holds its script in its fragment, which a browser sends to no server.

import { deflated, inflated } from "./streams.js";

/** Bytes. A short link could otherwise inflate to more than a page can hold. */
const LONGEST_SCRIPT = 4 << 20;

/** @param {string} name */
export function exampleLink(name) {
  return `#${new URLSearchParams({ example: name })}`;
}

/**
 * The script in zlib's format, whose checksum tells a link that was cut short, and in URL-safe Base64.
 * @param {string} script
 */
export async function scriptLink(script) {
  const bytes = await deflated(new TextEncoder().encode(script), "deflate");
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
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
    return { script: new TextDecoder().decode(await inflated(bytes, "deflate", LONGEST_SCRIPT)) };
  } catch {
    return null;
  }
}
