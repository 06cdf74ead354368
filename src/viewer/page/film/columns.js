// The recorded columns, with a value for every step, for the plots.

/** @import { Track } from "./tracks.js" */
/** @import { Column } from "./types.js" */

export class Columns {
  /** A new array whenever a column comes or goes. @type {Column[]} */
  all = [];
  /** By name. Each column's values are the start of its buffer. @type {Map<string, {column: Column, buffer: Float32Array}>} */
  #stores = new Map();

  /**
   * Adds the steps from `from` to `last`.
   * @param {Track[]} tracks
   * @param {number} first The film's first step.
   * @param {number} from
   * @param {number} last
   */
  extend(tracks, first, from, last) {
    const length = last + 1 - first;
    for (const store of this.#stores.values()) {
      if (store.buffer.length < length) {
        store.buffer = new Float32Array(Math.ceil(1.25 * length));
        store.buffer.set(store.column.values);
      }
      store.column.values = store.buffer.subarray(0, length).fill(NaN, from - first);
    }
    for (const track of tracks) {
      if (!track.about.column || track.until <= from) continue;
      const { values } = this.#column(track.about.column, length);
      const [series] = track.series;
      for (let step = Math.max(from, track.from); step <= last && step < track.until; step++) {
        values[step - first] = series.values[series.offset(step)];
      }
    }
  }

  /**
   * Keeps only the values from one index up to another, and the columns that still have a track.
   * @param {Track[]} tracks
   * @param {number} start
   * @param {number} end
   */
  keep(tracks, start, end) {
    const names = new Set(tracks.map((track) => track.about.column?.name));
    for (const [name, store] of this.#stores) {
      store.buffer = store.buffer.subarray(start);
      store.column.values = store.buffer.subarray(0, end - start);
      if (!names.has(name)) this.#stores.delete(name);
    }
    if (this.#stores.size < this.all.length) this.all = this.all.filter(({ name }) => names.has(name));
  }

  /**
   * @param {{name: string, unit: string}} heading
   * @param {number} length
   */
  #column({ name, unit }, length) {
    let store = this.#stores.get(name);
    if (!store) {
      const buffer = new Float32Array(length).fill(NaN);
      store = { column: { name, unit, values: buffer }, buffer };
      this.#stores.set(name, store);
      this.all = [...this.all, store.column];
    }
    store.column.unit = unit;
    return store.column;
  }
}
