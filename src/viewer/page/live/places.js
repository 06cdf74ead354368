/** @import { Film } from "../film/film.js" */
/** @import { Place, SentPlace } from "./types.js" */

/**
 * Gives a problem or an influence the text that its place is in. A place in no known text is left out.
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
