/** @import { Film } from "../film/film.js" */
/** @import { Place, SentPlace } from "./types.js" */

/**
 * Attaches the source text to the place of a problem or a load. A place in an unknown text is dropped.
 * @template {{place: SentPlace | null}} Sent
 * @param {Sent} sent
 * @param {Film} film
 * @returns {Omit<Sent, "place"> & {place: Place | null}}
 */
export function located(sent, film) {
  if (!sent.place) return { ...sent, place: null };
  const { file, digest, line, start, end, text } = sent.place;
  const source = text === undefined ? film.source(digest) : { name: file, text };
  return { ...sent, place: source ? { source, line, start, end, isRefused: text !== undefined } : null };
}
