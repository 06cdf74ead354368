/** @import { Film } from "../film/film.js" */
/** @import { Place, SentPlace } from "./types.js" */

/**
 * Attaches the source text to the place of a problem or a load. Of a place in an unknown text, only the file and
 * the line are kept.
 * @template {{place: SentPlace | null}} Sent
 * @param {Sent} sent
 * @param {Film} film
 * @returns {Omit<Sent, "place"> & {place: Place | null, elsewhere?: {file: string, line: number}}}
 */
export function located(sent, film) {
  if (!sent.place) return { ...sent, place: null };
  const { file, digest, line, start, end, text } = sent.place;
  const source = text === undefined ? film.source(digest) : { name: file, text };
  if (!source) return { ...sent, place: null, elsewhere: { file, line } };
  return { ...sent, place: { source, line, start, end, isRefused: text !== undefined } };
}
