// Rows of numbers that change from step to step, as `output/film/series.rs` writes them.

/** @import { Coding, Reader } from "./blocks.js" */

/** The linear predictors, numbered from 1. Each is the weights of the last three rows. */
const PREDICTORS = [
  [1, 0, 0],
  [2, -1, 0],
  [3, -3, 1],
];

const bits = new Uint32Array(1);
const float = new Float32Array(bits.buffer);

/** @param {number} integer */
function floatOf(integer) {
  bits[0] = Math.abs(integer);
  return integer < 0 ? -float[0] : float[0];
}

/** @type {Record<Coding, (integer: number) => number>} */
const DECODERS = {
  fixed: (integer) => integer / 65536,
  float: floatOf,
  rough: (integer) => floatOf(integer * 8192),
};

/** Holds a row only for the steps in which it changed. */
export class Series {
  /** The rows, one after another. */
  values = new Float32Array(0);
  #steps = new Uint32Array(0);
  #count = 0;
  #decode;
  /** The last three integers of each column, newest first. @type {Float64Array | null} */
  #past = null;

  /**
   * @param {Coding} coding
   * @param {number} width
   */
  constructor(coding, width) {
    this.#decode = DECODERS[coding];
    this.width = width;
  }

  /**
   * Adds a block's rows.
   * @param {Reader} reader
   * @param {number} first The block's first step.
   */
  read(reader, first) {
    const { width } = this;
    const start = this.#count;
    const end = start + reader.unsigned();
    if (end > this.#steps.length) this.#move(0, Math.max(end, Math.ceil(1.25 * start)));
    for (let row = start, next = first; row < end; next = this.#steps[row++] + 1) {
      this.#steps[row] = next + reader.unsigned();
    }
    const isNew = this.#past === null;
    const past = (this.#past ??= new Float64Array(3 * width));
    for (let column = 0; column < width; column++) {
      const predictor = reader.unsigned();
      const [u, v, w] = PREDICTORS[Math.max(predictor - 1, 0)];
      let [a, b, c] = [past[3 * column], past[3 * column + 1], past[3 * column + 2]];
      for (let row = start; row < end; row++) {
        const integer = u * a + v * b + w * c + (predictor === 0 ? 0 : reader.signed());
        if (isNew && row === start) a = b = integer;
        c = b;
        b = a;
        a = integer;
        this.values[row * width + column] = this.#decode(integer);
      }
      past.set([a, b, c], 3 * column);
    }
    this.#count = end;
  }

  /**
   * Where in `values` the row for a step starts.
   * @param {number} step
   */
  offset(step) {
    return this.#rowAt(step) * this.width;
  }

  /**
   * Drops the rows after a step. The predictor's history is reset.
   * @param {number} step
   */
  cut(step) {
    this.#count = Math.min(this.#count, this.#rowAt(step) + 1);
    this.#past = null;
  }

  /**
   * Frees the rows that are only needed before this step, once there are enough to justify a copy.
   * @param {number} step
   */
  forgetBefore(step) {
    const row = this.#rowAt(step);
    if (4 * row > this.#count) this.#move(row, this.#count);
  }

  /** @param {number} step */
  #rowAt(step) {
    let low = 0;
    for (let high = this.#count; high - low > 1; ) {
      const middle = (low + high) >>> 1;
      if (this.#steps[middle] <= step) low = middle;
      else high = middle;
    }
    return low;
  }

  /**
   * Copies the rows from `row` onwards into new arrays with a capacity of `room` rows.
   * @param {number} row
   * @param {number} room
   */
  #move(row, room) {
    const [steps, values] = [new Uint32Array(room), new Float32Array(room * this.width)];
    steps.set(this.#steps.subarray(row, this.#count));
    values.set(this.values.subarray(row * this.width, this.#count * this.width));
    [this.#steps, this.values] = [steps, values];
    this.#count -= row;
  }
}
