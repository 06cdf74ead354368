// A film is a recorded run, as frames: one for time 0, and one after each step. It arrives in compressed chunks,
// is stored as tracks, and builds a frame on demand.

/** @import { Header, Reader, Text } from "./blocks.js" */
/** @import { Frame, Source } from "./types.js" */
import { blocksOf } from "./blocks.js";
import { Cast } from "./cast.js";
import { Columns } from "./columns.js";
import { Tracks } from "./tracks.js";

/** A time within this fraction of a step of a frame snaps to that frame, which absorbs rounding errors. */
const SNAP = 1e-6;

/** @param {string} base64 */
export function bytesOf(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

export class Film {
  /** Steps in a second. */
  rate = 120;
  first = 0;
  /** Less than `first` while there are no frames. */
  last = -1;
  #tracks = new Tracks();
  #columns = new Columns();
  #cast = new Cast(this.#tracks, 0);
  /** Each version of the texts, with its first step. @type {{from: number, texts: Text[]}[]} */
  #versions = [];
  /** Every text by its digest, even one that a save replaced at its first step. @type {Map<number, Text>} */
  #known = new Map();
  /** Whether the next block may depend on earlier ones. After a cut, only a fresh block is accepted. */
  #isOpen = false;
  /** @type {Promise<unknown>} */
  #appended = Promise.resolve();

  /**
   * The whole film of an exported page.
   * @param {string} text
   */
  static async fromBase64(text) {
    const film = new Film();
    await film.append(bytesOf(text));
    return film;
  }

  /** The name of the scene's file, without its folder or ending. */
  get title() {
    return this.sources[0]?.name.replace(/^.*[/\\]|\.jnc$/g, "") ?? "";
  }

  get geometries() {
    return this.#tracks.geometries;
  }

  /**
   * The latest texts: a new array whenever one changes.
   * @returns {Text[]}
   */
  get sources() {
    return this.#versions.at(-1)?.texts ?? [];
  }

  /**
   * The first later step at which a saved file changed the source texts, if there is one.
   * @param {number} step
   */
  nextSave(step) {
    return this.#versions.find(({ from }) => from > step)?.from;
  }

  /**
   * Any version of a text.
   * @param {number} digest
   * @returns {Source | undefined}
   */
  source(digest) {
    return this.#known.get(digest);
  }

  get columns() {
    return this.#columns.all;
  }

  /**
   * Adds a chunk, after those of earlier calls.
   * @param {Uint8Array | ArrayBuffer} bytes
   */
  append(bytes) {
    const appended = this.#appended.then(async () => {
      const chunk = bytes instanceof Uint8Array ? bytes : new Uint8Array(bytes);
      for await (const { header, rows } of blocksOf(chunk)) {
        if (header.images.length > 0) await this.#tracks.attachments.readImages(header, rows);
        this.#read(header, rows);
      }
    });
    this.#appended = appended.catch(() => (this.#isOpen = false));
    return appended;
  }

  /**
   * Drops the frames after a step. Later chunks that depend on those frames are ignored.
   * @param {number} step
   */
  cut(step) {
    if (step >= this.last) return;
    this.last = Math.max(step, this.first - 1);
    this.#tracks.cut(step < this.first ? -1 : step);
    this.#versions = this.#versions.filter(({ from }) => from <= step);
    this.#columns.keep(this.#tracks.all, 0, this.last + 1 - this.first);
    this.#isOpen = false;
  }

  /**
   * Drops the frames before a step, but never the last.
   * @param {number} step
   */
  forgetBefore(step) {
    const first = Math.min(Math.floor(step), this.last);
    if (first <= this.first) return;
    this.#tracks.forgetBefore(first);
    this.#columns.keep(this.#tracks.all, first - this.first, this.last + 1 - this.first);
    this.first = first;
  }

  /**
   * The frame of a step, or the nearest that there is. The next call may overwrite its arrays.
   * @param {number} step
   * @returns {Frame}
   */
  frame(step) {
    return this.#between(this.#clamped(Math.round(step)), 0);
  }

  /**
   * The frame at any time, interpolated between two steps. It has the objects of the earlier step.
   * @param {number} time
   * @returns {Frame}
   */
  sample(time) {
    const steps = this.#clamped(time * this.rate);
    const step = Math.floor(steps + SNAP);
    return this.#between(step, steps - step < SNAP ? 0 : steps - step);
  }

  /** @param {number} step */
  #clamped(step) {
    return Math.max(this.first, Math.min(step || 0, this.last));
  }

  /**
   * @param {number} step
   * @param {number} share
   */
  #between(step, share) {
    if (!this.#cast.holdsFor(this.#tracks, step)) this.#cast = new Cast(this.#tracks, step, this.#cast);
    const version = this.#versions.findLast(({ from }) => from <= step);
    return this.#cast.frame(step, share, this.rate, version?.texts ?? []);
  }

  /**
   * @param {Header} header
   * @param {Reader} rows
   */
  #read(header, rows) {
    if (header.fresh) {
      const joinsOn = header.rate === this.rate && this.first < header.first && header.first <= this.last + 1;
      this.cut(joinsOn ? header.first - 1 : -1);
      if (!joinsOn) this.first = header.first;
      this.#isOpen = true;
    }
    if (!this.#isOpen) return;
    this.#tracks.read(header, rows);
    this.#columns.extend(this.#tracks.all, this.first, header.first, header.last);
    const digests = (/** @type {Text[]} */ texts) => texts.map(({ digest }) => digest).join();
    if (header.sources && digests(header.sources) !== digests(this.sources)) {
      this.#versions.push({ from: header.first, texts: header.sources });
      for (const text of header.sources) this.#known.set(text.digest, text);
    }
    this.rate = header.rate;
    this.last = header.last;
  }
}
