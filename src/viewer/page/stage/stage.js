// The stage is the 3D view of a film. It draws only when told to, and asks for that through `onChange`.

import { Camera } from "./camera.js";
import { addCast, addGhost, addZones, levelAt } from "./cast.js";
import { Director } from "./director.js";
import { Gestures } from "./gestures.js";
import { addJoints } from "./joints.js";
import { addLoads } from "./loads.js";
import { clamp } from "./math.js";
import { pick } from "./picking.js";
import { Picture } from "./picture.js";
import { Renderer } from "./renderer.js";
import { THEMES } from "./theme.js";
import { Trails } from "./trails.js";

/** @import { Film } from "../film/film.js" */

/** @typedef {[number, number, number]} Point */

/**
 * @typedef {object} Handlers
 * @property {(bodyId: number | null) => void} [onPick]
 * @property {(bodyId: number, localPoint: Point, worldTarget: Point) => void} [onDrag] Without it, no body is dragged.
 * @property {() => void} [onRelease]
 * @property {() => void} [onChange] The stage wants to be drawn again.
 */

/** Finer pixels than this cost much and show little. */
const MAX_PIXEL_RATIO = 2;

/** @type {(joint: {kind: string}) => boolean} A cord or a spring is a thing to be seen. Other joints are only marked. */
const isVisible = ({ kind }) => ["tether", "spring", "pulley"].includes(kind);
/** @type {(film: Film) => boolean} */
const hasFrames = (film) => film.last >= film.first;
/** @type {(film: Film, time: number) => number} */
const within = (film, time) => clamp(time, film.first / film.rate, film.last / film.rate);

export class Stage {
  options = { loads: true, trails: true, joints: true, zones: true, colliders: false };
  /** Of the last draw. */
  stats = { drawCalls: 0, instances: 0 };

  #canvas;
  #gl;
  #renderer;
  #onChange;
  #camera = new Camera();
  #director = new Director(this.#camera);
  #trails = new Trails();
  #ghostTrails = new Trails();
  #theme = THEMES.light;
  /** @type {number | null} */
  #selected = null;
  /** @type {{film: Film, time: number} | null} */
  #shown = null;
  /** @type {[number, number] | null} In pixels, if it draws a video. */
  #videoSize = null;

  /**
   * @param {HTMLCanvasElement} canvas Its size must be set by CSS.
   * @param {Handlers} handlers
   */
  constructor(canvas, { onPick, onDrag, onRelease, onChange = () => {} } = {}) {
    const gl = canvas.getContext("webgl2", { alpha: false });
    if (!gl) throw new Error("this browser has no WebGL2");
    this.#canvas = canvas;
    this.#gl = gl;
    this.#renderer = new Renderer(gl);
    this.#onChange = onChange;

    // The browser restores a lost context only if the event is cancelled.
    canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    canvas.addEventListener("webglcontextrestored", () => {
      this.#renderer = new Renderer(gl);
      onChange();
    });
    new ResizeObserver(() => onChange()).observe(canvas);
    this.#watchPixelRatio();

    new Gestures(canvas, this.#camera, {
      hitAt: (x, y) => this.#hitAt(x, y),
      pick: (id) => onPick?.(id),
      drag: onDrag
        ? ({ id, local }, [x, y, z]) => {
            this.#director.held = true;
            onDrag(id, [local[0], local[1], local[2]], [x, y, z]);
          }
        : null,
      release: () => {
        this.#director.held = false;
        onRelease?.();
        onChange();
      },
      cameraMoved: () => {
        this.#director.giveWay();
        onChange();
      },
    });
  }

  /** @param {"light" | "dark"} name */
  setTheme(name) {
    this.#theme = THEMES[name];
    this.#onChange();
  }

  /** @param {Film} film The camera frames the whole run, and goes on doing so as it grows until the user moves it. */
  frameScene(film) {
    this.#director.frameScene(film);
    this.#onChange();
  }

  /** Whether it looks through the script's camera, where there is one. Moving the view turns this off. */
  get usesShot() {
    return this.#director.usesShot;
  }

  /** @param {boolean} on */
  useShot(on) {
    this.#director.useShot(on);
    this.#onChange();
  }

  /** @type {(width: number, height: number) => void} From now on it draws at this size, with no overlays. */
  prepareForVideo(width, height) {
    this.#videoSize = [width, height];
    this.#director.eases = false;
    Object.assign(this.options, { loads: false, trails: false, joints: false, zones: false });
  }

  /** @param {number} pixels How much of the top of the canvas is covered, and so left out when framing a run. */
  keepClear(pixels) {
    this.#camera.covered = pixels;
    this.#onChange();
  }

  /** @param {number | null} bodyId */
  follow(bodyId) {
    this.#director.follow(bodyId);
    this.#onChange();
  }

  /** @param {number | null} bodyId */
  select(bodyId) {
    this.#selected = bodyId;
    this.#onChange();
  }

  /** @param {ArrayLike<number>} point Gives its place on the canvas, in CSS pixels. */
  project(point) {
    return this.#camera.project(point);
  }

  /** @type {(film: Film, time: number, ghost?: Film | null) => void} */
  draw(film, time, ghost = null) {
    if (this.#gl.isContextLost() || !this.#resize()) return;
    this.#shown = { film, time };
    const picture = new Picture();
    if (hasFrames(film)) this.#addFilm(picture, film, within(film, time));
    if (ghost && hasFrames(ghost)) this.#addGhost(picture, ghost, within(ghost, time));
    // Seen from the side, a grid would make a pit look like floor.
    const isSideOn = ["xy", "yz"].includes(this.#director.survey?.plane ?? "");
    if (picture.planes.length === 0 && !isSideOn) {
      const level = Math.min(0, this.#director.survey?.bounds.low[1] ?? 0);
      picture.planes.push({ kind: "grid", transform: levelAt(level), color: this.#theme.floor });
    }
    this.stats = this.#renderer.render(picture, this.#camera, this.#theme);
  }

  /** @type {(picture: Picture, film: Film, time: number) => void} */
  #addFilm(picture, film, time) {
    const [theme, director, { loads, trails, joints, zones }] = [this.#theme, this.#director, this.options];
    director.watch(film);
    if (trails) this.#trails.gather(film, time, this.#selected);
    const frame = film.sample(time);
    if (director.aim(film, frame)) this.#onChange();

    addCast(picture, film, frame, theme, this.#selected, this.options.colliders);
    if (zones) addZones(picture, film, frame, theme);
    if (joints) addJoints(picture, frame, theme, this.#camera.reach);
    else if (this.#videoSize) addJoints(picture, { ...frame, joints: frame.joints.filter(isVisible) }, theme, this.#camera.reach);
    if (loads && director.survey) addLoads(picture, film, frame, theme, this.#camera.reach, director.survey);
    if (trails) this.#trails.addTo(picture, frame, theme.neutral, false);
  }

  /** @type {(picture: Picture, ghost: Film, time: number) => void} */
  #addGhost(picture, ghost, time) {
    if (this.options.trails) this.#ghostTrails.gather(ghost, time, null);
    const frame = ghost.sample(time);
    addGhost(picture, ghost, frame, this.#theme);
    if (this.options.trails) this.#ghostTrails.addTo(picture, frame, this.#theme.ghost, true);
  }

  /** @type {(x: number, y: number) => ReturnType<typeof pick>} */
  #hitAt(x, y) {
    if (!this.#shown || !hasFrames(this.#shown.film)) return null;
    const { film, time } = this.#shown;
    return pick(film, film.sample(within(film, time)), this.#camera.rayThrough(x, y));
  }

  /** Matches the canvas's pixels to its size on the page, and tells whether it has any. */
  #resize() {
    const canvas = this.#canvas;
    const [clientWidth, clientHeight] = this.#videoSize ?? [canvas.clientWidth, canvas.clientHeight];
    if (clientWidth === 0 || clientHeight === 0) return false;
    [this.#camera.width, this.#camera.height] = [clientWidth, clientHeight];
    const ratio = this.#videoSize ? 1 : Math.min(devicePixelRatio, MAX_PIXEL_RATIO);
    const [width, height] = [Math.ceil(clientWidth * ratio), Math.ceil(clientHeight * ratio)];
    if (canvas.width !== width || canvas.height !== height) [canvas.width, canvas.height] = [width, height];
    return true;
  }

  /** A move to another screen changes the ratio and not the size. */
  #watchPixelRatio() {
    const changed = () => {
      this.#watchPixelRatio();
      this.#onChange();
    };
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", changed, { once: true });
  }
}
