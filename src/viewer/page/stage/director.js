// Moves the camera automatically: it looks through the script's, frames the run or follows a body, until
// the user takes over.

import { turned } from "../film/poses.js";
import { SPREAD, axesOf } from "./camera.js";
import { Bounds, ORIGIN, add, distance, dot, mix, quantile, sub } from "./math.js";
import { bodyBounds, indexOf, positionOf } from "./shapes.js";
import { moversOf, survey } from "./survey.js";

/** @import { Film } from "../film/film.js" */
/** @import { Frame, Shot } from "../film/types.js" */
/** @import { Aim, Camera } from "./camera.js" */
/** @import { Survey } from "./survey.js" */

const FROM_THE_FRONT = { yaw: 0.2, pitch: 0.2 };
const FROM_A_CORNER = { yaw: 0.58, pitch: 0.4 };
const SQUARE_ON = { xy: { yaw: 0, pitch: 0 }, xz: { yaw: 0, pitch: Math.PI / 2 }, yz: { yaw: Math.PI / 2, pitch: 0 } };
const MARGIN = 1.15;
/** The time constant of the camera's moves, in milliseconds. */
const EASE = 220;

/** @type {(survey: Survey, spreads: number[][]) => Aim} The closest aim that shows every part. */
function fit({ bounds, parts, flat, plane }, spreads) {
  const angles = plane ? SQUARE_ON[plane] : flat ? FROM_THE_FRONT : FROM_A_CORNER;
  const { right, up, back } = axesOf(angles);
  const centre = bounds.centre;
  const corners = parts.flatMap((part) => part.corners).map((corner) => sub(corner, centre));
  let [target, away] = [centre, Math.max(1.5 * bounds.radius, 0.05)];
  [right, up].forEach((axis, k) => {
    // Slide the view's two opposite sides in until each touches a corner. The eye is where they meet.
    const slopes = spreads[k].map((spread) => spread / MARGIN);
    const [ahead, behind] = [1, -1].map((side, i) =>
      corners.reduce((most, corner) => Math.max(most, side * dot(corner, axis) + slopes[i] * dot(corner, back)), -Infinity),
    );
    const needed = (ahead + behind) / (slopes[0] + slopes[1]);
    target = add(target, axis, ahead - slopes[0] * needed);
    away = Math.max(away, needed);
  });
  // The axis with room to spare is now off centre, as near corners loom larger than far ones.
  [right, up].forEach((axis, k) => {
    const offset = sub(target, centre);
    const seen = corners.map((corner) => dot(sub(corner, offset), axis) / (away - dot(corner, back)));
    const middle = (spreads[k][0] - spreads[k][1]) / MARGIN / 2;
    target = add(target, axis, away * ((quantile(seen, 0) + quantile(seen, 1)) / 2 - middle));
  });
  return { target, distance: away, ...angles };
}

/** @type {(shot: Shot, survey: Survey) => number} How far ahead to centre the shadows and the floor, and to orbit. */
function depthOf({ pose, focus }, { bounds }) {
  if (focus > 0) return Math.max(focus, 0.01);
  const ahead = dot(sub(bounds.centre, pose), turned(pose, [0, 0, -1]));
  return Math.max(ahead, bounds.radius / 2, 0.01);
}

export class Director {
  /** @type {Survey | null} */
  survey = null;
  /** While a body is dragged the camera stands still, or its motion would feed back into the drag. */
  held = false;
  /** Whether it glides to a new aim. In a video, a frame must not depend on how long the last took to draw. */
  eases = true;

  #camera;
  /** @type {{film: Film, last: number} | null} */
  #surveyed = null;
  /** @type {{survey: Survey, shape: string, aim: Aim} | null} */
  #fitted = null;
  /** @type {number | null} */
  #followed = null;
  /** @type {number | "movers" | null} What the camera's anchor is on. */
  #anchoredTo = null;
  /** @type {number | null} */
  #followFrom = null;
  #automatic = true;
  /** Whether to look through the script's camera, in the frames that have one. */
  #usesShot = true;
  #escorting = false;
  /** @type {number | null} When the camera was last aimed. */
  #aimedAt = null;

  /** @param {Camera} camera */
  constructor(camera) {
    this.#camera = camera;
  }

  /** @param {Film} film */
  frameScene(film) {
    [this.#automatic, this.#surveyed, this.#followed] = [true, null, null];
    this.watch(film);
  }

  get usesShot() {
    return this.#usesShot;
  }

  /** @param {boolean} on Turned off, it frames the run. */
  useShot(on) {
    [this.#usesShot, this.#automatic] = [on, true];
    this.#camera.shotAxes = this.#camera.lens = null;
  }

  /** @param {number | null} id */
  follow(id) {
    if (id === this.#followed) return;
    if (id !== null && this.#camera.lens !== null) this.useShot(false);
    [this.#automatic, this.#followed, this.#followFrom] = [true, id, null];
  }

  /** Leaves the aim to the user. A followed body is still followed. */
  giveWay() {
    this.#automatic = false;
    if (this.#camera.shotAxes) [this.#usesShot, this.#camera.shotAxes] = [false, null];
  }

  /** @param {Film} film Its bounds are measured again if it is new, or a quarter of a second longer or shorter. */
  watch(film) {
    if (film.last < film.first) return;
    const known = this.#surveyed;
    if (known?.film === film && (this.held || Math.abs(film.last - known.last) < film.rate / 4)) return;
    this.survey = survey(film);
    this.#surveyed = { film, last: film.last };
  }

  /** @type {(film: Film, frame: Frame) => boolean} Aims at a frame, and tells whether the camera is still on its way. */
  aim(film, frame) {
    if (!this.survey || this.held) return false;
    if (this.#usesShot && frame.camera) {
      this.#camera.lookThrough(frame.camera, depthOf(frame.camera, this.survey));
      [this.#anchoredTo, this.#escorting, this.#aimedAt] = [null, false, performance.now()];
      return false;
    }
    // The script's camera has gone.
    if (this.#camera.shotAxes) this.useShot(true);
    if (this.#automatic) this.#escorting = this.survey.escort !== null;
    const index = indexOf(frame, this.#followed);
    if (index >= 0) {
      this.#anchor(this.#followed, positionOf(frame, index));
      this.#followFrom ??= Math.min(this.#camera.aim.distance, (6 * bodyBounds(film, frame, index).radius) / SPREAD || Infinity);
    } else if (this.#escorting) {
      const movers = Bounds.around(moversOf(film, frame).values());
      if (!movers.empty) this.#anchor("movers", movers.centre);
    } else {
      this.#anchor(null, ORIGIN);
    }
    return this.#automatic && this.#approach(this.#goal(this.survey, index >= 0));
  }

  /** @type {(subject: number | "movers" | null, point: number[]) => void} Changes subject without a jump. */
  #anchor(subject, point) {
    const camera = this.#camera;
    if (subject !== this.#anchoredTo) camera.aim.target = sub(camera.target, point);
    [this.#anchoredTo, camera.anchor] = [subject, point];
  }

  /** @type {(survey: Survey, following: boolean) => Aim} */
  #goal(survey, following) {
    const { aim, clearSpreads: spreads } = this.#camera;
    if (following) return { ...aim, target: ORIGIN, distance: this.#followFrom ?? aim.distance };
    if (survey.escort !== null) {
      const angles = survey.plane ? SQUARE_ON[survey.plane] : FROM_A_CORNER;
      return { ...angles, target: ORIGIN, distance: survey.escort / Math.min(...spreads.flat()) };
    }
    const shape = String(spreads);
    if (this.#fitted?.survey !== survey || this.#fitted.shape !== shape) {
      this.#fitted = { survey, shape, aim: fit(survey, spreads) };
    }
    return this.#fitted.aim;
  }

  /** @param {Aim} goal */
  #approach(goal) {
    const [from, now] = [this.#camera.aim, performance.now()];
    const turn = Math.atan2(Math.sin(goal.yaw - from.yaw), Math.cos(goal.yaw - from.yaw));
    const [tilt, zoom] = [goal.pitch - from.pitch, Math.log(goal.distance / from.distance)];
    const gap = Math.hypot(turn, tilt, zoom, distance(goal.target, from.target) / goal.distance);
    const arrives = !this.eases || this.#aimedAt === null || gap < 1e-3 || matchMedia("(prefers-reduced-motion)").matches;
    // A pause between draws is not time spent moving.
    const share = arrives ? 1 : 1 - Math.exp(-Math.min(now - (this.#aimedAt ?? now), 100) / EASE);
    this.#aimedAt = now;
    this.#camera.aim = {
      target: mix(from.target, goal.target, share),
      distance: from.distance * Math.exp(zoom * share),
      yaw: from.yaw + turn * share,
      pitch: from.pitch + tilt * share,
    };
    return !arrives;
  }
}
