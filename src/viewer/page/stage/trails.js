// Fading lines behind moving bodies.

import { colorOf } from "./cast.js";
import { distance } from "./math.js";
import { positionOf } from "./shapes.js";

/** @import { Film } from "../film/film.js" */
/** @import { Frame } from "../film/types.js" */
/** @import { Vec } from "./math.js" */
/** @import { Picture } from "./picture.js" */

const SECONDS = 4;
const SAMPLES_A_SECOND = 60;
/** With more named moving bodies than this, only the selected one has a trail. */
const MAX_TRAILS = 7;

/** @typedef {Map<number, number[]>} Places Positions by body id. */

/** @type {(frame: Frame, selected: number | null) => Places} */
function trailedPlaces(frame, selected) {
  const all = [...frame.bodies.entries()];
  const named = all.filter(([, body]) => body.named && body.type !== "fixed");
  const chosen = [...(named.length > MAX_TRAILS ? [] : named), ...all.filter(([, body]) => body.id === selected)];
  return new Map(chosen.map(([index, body]) => [body.id, positionOf(frame, index)]));
}

/** The recent past of one film, kept between draws so that playing reads only the new frames. */
export class Trails {
  /** @type {Map<number, Places>} By step, oldest first. */
  #samples = new Map();
  /** @type {Film | null} */
  #film = null;
  /** @type {number | null} */
  #selected = null;

  /**
   * Reads the frames up to a time. Call it before sampling the film, since frames share their buffers.
   * @type {(film: Film, time: number, selected: number | null) => void}
   */
  gather(film, time, selected) {
    const known = this.#holdsFor(film, selected) ? this.#samples : new Map();
    [this.#film, this.#selected, this.#samples] = [film, selected, new Map()];
    const stride = Math.ceil(film.rate / SAMPLES_A_SECOND);
    const start = Math.ceil(Math.max(film.first, (time - SECONDS) * film.rate) / stride) * stride;
    for (let step = start; step <= Math.min(time * film.rate, film.last); step += stride) {
      this.#samples.set(step, known.get(step) ?? trailedPlaces(film.frame(step), selected));
    }
  }

  /** @type {(film: Film, selected: number | null) => boolean} Whether the cache is valid, which a cut may undo. */
  #holdsFor(film, selected) {
    const [step, places] = [...this.#samples].at(-1) ?? [];
    if (film !== this.#film || selected !== this.#selected) return false;
    if (step === undefined || !places || step < film.first || step > film.last) return false;
    return String([...places]) === String([...trailedPlaces(film.frame(step), selected)]);
  }

  /** @type {(picture: Picture, frame: Frame, color: Vec, ghostly: boolean) => void} `color` is for bodies with none. */
  addTo(picture, frame, color, ghostly) {
    const rate = this.#film?.rate ?? 1;
    const past = [...this.#samples].reverse();
    const heads = trailedPlaces(frame, this.#selected);
    frame.bodies.forEach((body, index) => {
      let head = heads.get(body.id);
      if (!head) return;
      const ink = Array.from(ghostly ? color : (colorOf(frame, index) ?? color));
      const width = body.id === this.#selected ? 3 : 2;
      const strongest = ghostly ? 0.55 : 0.85 * frame.looks[7 * index + 3];
      let opacity = strongest;
      for (const [step, places] of past) {
        const tail = places.get(body.id);
        if (!tail) break;
        const faded = strongest * (1 - (frame.time - step / rate) / SECONDS);
        if (distance(head, tail) > 1e-5) picture.lines.push(...head, opacity, ...tail, faded, ...ink, width);
        [head, opacity] = [tail, faded];
      }
    });
  }
}
