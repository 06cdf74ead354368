// Each thing in a film, such as a body, a load or a parameter, is a track: a description, the range of steps in
// which it exists, and series of numbers that change over those steps.

/** @import { About, Header, PackedGeometry, Reader } from "./blocks.js" */
/** @import { Geometry } from "./types.js" */
import { Attachments } from "./attachments.js";
import { Series } from "./series.js";

/**
 * @typedef {object} Track
 * @property {About} about
 * @property {number} from Its first step.
 * @property {number} until The first step that lacks it, or Infinity.
 * @property {Series[]} series
 */

export class Tracks {
  /** @type {Track[]} */
  all = [];
  /** @type {Geometry[]} */
  geometries = [];
  attachments = new Attachments();
  /** Incremented whenever a track begins, ends or is dropped. */
  version = 0;
  /** Each geometry's index by its JSON, to share equal ones. @type {Map<string, number>} */
  #geometryIndices = new Map();
  /** The index of each geometry that has come since the last fresh block. @type {number[]} */
  #sentGeometries = [];
  /** The tracks that later blocks may extend, by the ids that blocks use. @type {Map<number, Track>} */
  #open = new Map();

  /**
   * @param {Header} header
   * @param {Reader} rows
   */
  read(header, rows) {
    const interrupted = header.fresh ? this.#interrupt(header.first) : null;
    for (const geometry of header.geometries) this.#sentGeometries.push(this.#share(geometry, rows));
    for (const { id, step, about, series } of header.begun) {
      for (const shape of [...(about.body?.shapes ?? []), about.zone, about.medium?.shape]) {
        if (shape) shape.geometry = this.#sentGeometries[shape.geometry];
      }
      // What is the same on both sides of a cut stays one track, and so moves smoothly across it.
      let track = step === header.first ? interrupted?.get(JSON.stringify(about))?.shift() : undefined;
      if (!track) {
        track = { about, from: step, until: step, series: series.map((layout) => new Series(...layout)) };
        this.all.push(track);
      }
      track.until = Infinity;
      this.#open.set(id, track);
    }
    for (let id = 0; !rows.isDone; ) {
      id += rows.unsigned();
      this.#opened(id).series[rows.unsigned()].read(rows, header.first);
    }
    for (const [id, step] of header.ended) {
      this.#opened(id).until = step;
      this.#open.delete(id);
    }
    if (header.begun.length + header.ended.length > 0) this.version++;
  }

  /**
   * Drops all that comes after a step.
   * @param {number} step
   */
  cut(step) {
    this.all = this.all.filter((track) => track.from <= step);
    for (const track of this.all.filter(({ until }) => until > step)) {
      track.until = step + 1;
      for (const series of track.series) series.cut(step);
    }
    this.#open.clear();
    this.#sentGeometries = [];
    this.version++;
  }

  /** @param {number} step */
  forgetBefore(step) {
    this.all = this.all.filter((track) => track.until > step);
    for (const track of this.all) for (const series of track.series) series.forgetBefore(step);
  }

  /**
   * Ends every track before a step, and returns those that were still running, by the JSON of their descriptions.
   * @param {number} step
   */
  #interrupt(step) {
    this.cut(step - 1);
    /** @type {Map<string, Track[]>} */
    const interrupted = new Map();
    for (const track of this.all.filter(({ until }) => until === step)) {
      const key = JSON.stringify(track.about);
      interrupted.set(key, [...(interrupted.get(key) ?? []), track]);
    }
    return interrupted;
  }

  /** @param {number} id */
  #opened(id) {
    const track = this.#open.get(id);
    if (!track) throw new Error("the film is damaged");
    return track;
  }

  /** @type {(packed: PackedGeometry, rows: Reader) => Geometry} */
  #unpack(packed, rows) {
    if (packed.kind === "primitive") return this.attachments.readPrimitive(packed, rows);
    if (packed.kind !== "mesh") return packed;
    const { positions, triangles } = packed;
    return { kind: "mesh", positions: new Float32Array(positions.flat()), indices: new Uint32Array(triangles.flat()) };
  }

  /** @type {(packed: PackedGeometry, rows: Reader) => number} */
  #share(packed, rows) {
    const [key, geometry] = [JSON.stringify(packed), this.#unpack(packed, rows)];
    const index = this.#geometryIndices.get(key) ?? this.geometries.push(geometry) - 1;
    this.#geometryIndices.set(key, index);
    return index;
  }
}
