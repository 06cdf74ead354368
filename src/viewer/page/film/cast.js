// Builds frames from tracks. A `Cast` caches the set of tracks that exist over a range of steps, and is valid
// until one begins or ends.

/** @import { Anchor, Text } from "./blocks.js" */
/** @import { Series } from "./series.js" */
/** @import { Track, Tracks } from "./tracks.js" */
/** @import { Body, Frame, Soft, Vec3 } from "./types.js" */
import { POSE, blendPose, moved, turned } from "./poses.js";

const LOOK = 7;
/** A field of view, a distance of focus, and whether the camera is looked through. */
const LENS = 3;
const WORLD = [0, 0, 0, 0, 0, 0, 1];

/** @type {WeakMap<Track, Soft>} */
const softs = new WeakMap();

export class Cast {
  #version;
  #from = -Infinity;
  #until = Infinity;
  /** @type {{body: Body, series: Series[]}[]} */
  #actors = [];
  /** @type {Track[]} */
  #others = [];
  /** @type {Body[]} */
  #bodies;
  /** The index of each body, by its id. */
  #indices;
  #poses;
  #looks;

  /**
   * @param {Tracks} tracks
   * @param {number} step
   * @param {Cast} [previous] Its array of bodies is kept if they are the same.
   */
  constructor(tracks, step, previous) {
    this.#version = tracks.version;
    for (const track of tracks.all) {
      const { about, from, until, series } = track;
      this.#narrow(from, step);
      this.#narrow(until, step);
      if (step < from || step >= until) continue;
      if (about.body) this.#actors.push({ body: about.body, series });
      else this.#others.push(track);
    }
    const bodies = this.#actors.sort((a, b) => a.body.id - b.body.id).map(({ body }) => body);
    const before = previous ? previous.#bodies : [];
    this.#bodies = before.length === bodies.length && before.every((body, i) => body === bodies[i]) ? before : bodies;
    this.#indices = new Map(bodies.map(({ id }, index) => [id, index]));
    this.#poses = new Float32Array(POSE * bodies.length);
    this.#looks = new Float32Array(LOOK * bodies.length);
  }

  /**
   * @param {Tracks} tracks
   * @param {number} step
   */
  holdsFor(tracks, step) {
    return tracks.version === this.#version && this.#from <= step && step < this.#until;
  }

  /**
   * The frame interpolated between a step and the next. A series has no row beyond its track's end, so
   * whatever is about to vanish stays where it is.
   * @param {number} step
   * @param {number} share
   * @param {number} rate
   * @param {Text[]} sources
   */
  frame(step, share, rate, sources) {
    const [bodies, poses, looks, time] = [this.#bodies, this.#poses, this.#looks, (step + share) / rate];
    this.#actors.forEach(({ series: [pose, look] }, index) => {
      blendPose(pose, step, share, poses, POSE * index);
      blendGradual(look, step, share, looks, LOOK * index);
    });
    /** @type {Frame} */
    const frame = {
      ...{ step, time, bodies, poses, looks, sources, plane: null, camera: null },
      ...{ softs: [], joints: [], zones: [], media: [], loads: [], running: [], params: [] },
    };
    for (const track of this.#others) this.#add(track, frame, share, sources);
    return frame;
  }

  /**
   * @param {Track} track
   * @param {Frame} frame
   * @param {number} share
   * @param {Text[]} sources
   */
  #add(track, frame, share, sources) {
    const { soft, joint, zone, medium, camera, plane, load, form, param } = track.about;
    const { step } = frame;
    if (soft) {
      const { name, kind, radius, color, triangles } = soft;
      const [series] = track.series;
      const shown = softs.get(track) ?? {
        ...{ name, kind, radius, color, opacity: 1 },
        indices: new Uint32Array(triangles.flat()),
        positions: new Float32Array(series.width),
      };
      softs.set(track, shown);
      blend(series, step, share, shown.positions);
      frame.softs.push(shown);
    } else if (joint) {
      const [a, b] = joint.anchors.map((anchor) => this.#place(anchor));
      const axis = joint.axis && turned(this.#poseOf(joint.anchors[1].body), joint.axis);
      frame.joints.push({ kind: joint.kind, a, b, axis });
    } else if (zone) {
      const pose = new Float32Array(POSE);
      blendPose(track.series[0], step, share, pose, 0);
      const [x, y, z, i, j, k, w] = pose;
      frame.zones.push({ name: zone.name, shape: { geometry: zone.geometry, at: [x, y, z], rotation: [i, j, k, w] } });
    } else if (medium) {
      frame.media.push(medium);
    } else if (camera) {
      const [[poses, lenses], pose, lens] = [track.series, new Float32Array(POSE), new Float32Array(LENS)];
      blendPose(poses, step, share, pose, 0);
      blendGradual(lenses, step, share, lens, 0);
      const isActive = lenses.values[lenses.offset(step) + LENS - 1] === 1;
      if (isActive) frame.camera = { name: camera.name, pose, fov: lens[0], focus: lens[1] };
    } else if (plane) {
      frame.plane = plane;
    } else if (load) {
      const [force, torque, arm] = track.series.map((series) => vectorAt(series, step));
      const point = load.pointed ? moved(this.#poseOf(load.body), arm) : null;
      frame.loads.push({ body: load.body, point, force, torque });
    } else if (form) {
      const source = sources.findIndex(({ digest }) => digest === form.digest);
      if (source >= 0) frame.running.push({ source, start: form.start, end: form.end });
    } else if (param) {
      frame.params.push(param);
    }
  }

  /**
   * @param {number} change A step at which a track begins or ends.
   * @param {number} step
   */
  #narrow(change, step) {
    if (change <= step) this.#from = Math.max(this.#from, change);
    else this.#until = Math.min(this.#until, change);
  }

  /** @param {number | null} id */
  #poseOf(id) {
    const index = id === null ? undefined : this.#indices.get(id);
    return index === undefined ? WORLD : this.#poses.subarray(POSE * index, POSE * (index + 1));
  }

  /** @param {Anchor} anchor */
  #place({ body, at }) {
    const pose = this.#poseOf(body);
    return moved(pose, turned(pose, at));
  }
}

/**
 * @param {Series} series
 * @param {number} step
 * @param {number} share
 * @param {Float32Array} out
 */
function blend(series, step, share, out) {
  const [{ values }, from, to] = [series, series.offset(step), series.offset(step + 1)];
  for (let i = 0; i < out.length; i++) out[i] = values[from + i] + share * (values[to + i] - values[from + i]);
}

/**
 * Interpolates only the numbers that change in a neighbouring step too. One that changes once has been set, and jumps.
 * @param {Series} series
 * @param {number} step
 * @param {number} share
 * @param {Float32Array} out
 * @param {number} at
 */
function blendGradual(series, step, share, out, at) {
  const { values, width } = series;
  const from = series.offset(step);
  for (let i = 0; i < width; i++) out[at + i] = values[from + i];
  const to = share > 0 ? series.offset(step + 1) : from;
  if (to === from) return;
  const [before, after] = [series.offset(step - 1), series.offset(step + 2)];
  for (let i = 0; i < width; i++) {
    const isGradual = values[before + i] !== values[from + i] || values[after + i] !== values[to + i];
    // A negative number is a mark, such as that of the neutral colour.
    if (isGradual && Math.min(values[from + i], values[to + i]) >= 0) out[at + i] += share * (values[to + i] - values[from + i]);
  }
}

/**
 * @param {Series} series
 * @param {number} step
 * @returns {Vec3}
 */
function vectorAt(series, step) {
  const [{ values }, at] = [series, series.offset(step)];
  return [values[at], values[at + 1], values[at + 2]];
}
