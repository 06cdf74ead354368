/** @import { Film } from "../film/film.js" */
/** @import { Live } from "../live/live.js" */
import { clamp } from "./numbers.js";

/** Seconds by which a live picture trails the newest frame, to hide jitter in their arrival. */
const LAG = 0.06;
/** A server that gets this many seconds ahead, as in slow motion, is told to wait. */
const LONGEST_LEAD = 0.3;
/** A longer gap between two pictures is a stall, and is not caught up. */
const LONGEST_GAP = 0.5;

/** The playhead: which time of the film is shown, and how it advances with the wall clock. */
export class Playback {
  time = 0;
  speed = 1;
  playing = false;
  /** @type {number | null} Where a loop turns back. A live film is run that far again after a change. */
  #loopEnd = null;
  /** @type {number | null} */
  #lastTick = null;
  /** Whether the server has been told to play. */
  #serving = false;
  /** Whether a play or pause is unacknowledged. Until it is, changes of state answer earlier requests. */
  #isAnswerDue = false;
  /** Whether the server has stopped by itself, as when the scene ends. */
  #runIsOver = false;
  #isRestartDue = false;
  #live;
  #redraw;

  /**
   * @param {Film} film
   * @param {Live | null} live
   * @param {() => void} redraw asks for another `tick`
   */
  constructor(film, live, redraw) {
    this.film = film;
    this.#live = live;
    this.#redraw = redraw;
    this.loop = !live;
    if (live) this.#follow(live);
    else this.#autoplay();
  }

  get start() {
    return this.film.first / this.film.rate;
  }

  get end() {
    return Math.max(this.film.first, this.film.last) / this.film.rate;
  }

  /** The step nearest to the playhead. */
  get step() {
    return clamp(Math.round(this.time * this.film.rate), this.film.first, this.film.last);
  }

  get loop() {
    return this.#loopEnd !== null;
  }

  set loop(on) {
    if (!on) this.#loopEnd = null;
    else this.#loopEnd = this.end > this.start ? this.end : Infinity;
  }

  /** Plays from the playhead. A live scene that has stopped there goes on. */
  resume() {
    if (this.playing) return;
    if (this.time >= this.end && !this.loop) this.#runIsOver = false;
    this.playing = true;
    this.#lastTick = null;
    this.#redraw();
  }

  pause() {
    this.seek(this.step / this.film.rate);
  }

  toggle() {
    if (this.playing) return this.pause();
    if (this.time >= this.end && !this.#live?.connected) this.time = this.start;
    this.resume();
  }

  /**
   * Stops at a time, or as near to it as the film goes.
   * @param {number} time
   */
  seek(time) {
    this.playing = false;
    this.#serve(false);
    this.time = clamp(time, this.start, this.end);
    this.#redraw();
  }

  rewind() {
    this.time = this.start;
    this.#redraw();
  }

  /** Runs a live scene afresh from time 0. */
  restart() {
    // The server must know the playhead's step, since the new run takes its parameters from there.
    this.#live?.at(this.step);
    this.#live?.restart();
    this.#isRestartDue = true;
  }

  /** @param {number} count */
  stepBy(count) {
    const isBeyond = this.step === this.film.last && count > 0;
    this.seek((this.step + count) / this.film.rate);
    if (isBeyond) this.#live?.step();
  }

  /** @param {number} now the wall clock, in milliseconds */
  tick(now) {
    const elapsed = Math.min((now - (this.#lastTick ?? now)) / 1000, LONGEST_GAP);
    this.#lastTick = now;
    this.time = clamp(this.time, this.start, this.end);
    if (!this.playing) return;

    const lead = this.end - this.time;
    const advance = elapsed * this.speed;
    const mayGrow = this.#canGrow && this.end < (this.#loopEnd ?? Infinity);
    this.#serve(mayGrow && lead - advance < (this.#serving ? LONGEST_LEAD : LAG));
    if (this.#serving) {
      // Easing towards the newest frame never reaches it, so the picture slows rather than stutters.
      const hurry = this.speed === 1 && lead - advance > 2 * LAG ? 1.1 : 1;
      this.time += Math.min(advance * hurry, -lead * Math.expm1(-elapsed / LAG));
    } else if (lead > 0) {
      this.time = Math.min(this.time + advance, this.end);
    } else if (this.loop && this.end > this.start) {
      this.time = this.start;
    } else {
      this.playing = false;
    }
    if (this.playing) this.#redraw();
  }

  /** Plays without being asked, unless the user prefers reduced motion. */
  #autoplay() {
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches) this.resume();
  }

  get #canGrow() {
    return Boolean(this.#live?.connected) && !this.#runIsOver;
  }

  /** @param {boolean} wanted */
  #serve(wanted) {
    if (wanted === this.#serving) return;
    this.#live?.[wanted ? "play" : "pause"]();
    this.#serving = wanted;
    this.#isAnswerDue = true;
  }

  /**
   * Follows the server's clock, which the scene's end, a REPL or another tab may also start or stop.
   * @param {Live} live
   */
  #follow(live) {
    let last = -1;
    live.addEventListener("frames", () => {
      // Paused at the end, the page keeps up with steps that are taken one by one.
      if (!this.playing && !live.playing && this.time === last / this.film.rate) this.time = this.end;
      last = this.film.last;
    });
    for (const type of ["film", "cut"]) {
      live.addEventListener(type, (event) => {
        const time = /** @type {CustomEvent<{ step: number }>} */ (event).detail.step / live.film.rate;
        this.film = live.film;
        this.time = type === "film" ? time : Math.min(this.time, time);
        this.#runIsOver = false;
        last = this.film.last;
        if (type === "film" && this.#isRestartDue) this.#autoplay();
        this.#isRestartDue &&= type !== "film";
      });
    }
    let wasPlaying = false;
    let stops = 0;
    live.addEventListener("state", () => {
      // A stop that the server made by itself always counts, even while a request is unacknowledged.
      const hasStopped = live.stops !== stops && !live.playing;
      stops = live.stops;
      if (hasStopped) this.#isAnswerDue = false;
      else if (live.playing === wasPlaying) return;
      wasPlaying = live.playing;
      if (this.#isAnswerDue) {
        this.#isAnswerDue = live.playing !== this.#serving;
        return;
      }
      this.#serving = live.playing;
      this.#runIsOver = !live.playing;
      if (live.playing) this.#autoplay();
      if (!this.playing) this.#serve(false);
    });
    // A hidden page gets no ticks, and nobody is watching.
    document.addEventListener("visibilitychange", () => {
      this.#serve(false);
      this.#lastTick = null;
    });
  }
}
