/** @import { Film } from "../film/film.js" */
import { make, setText } from "./dom.js";
import { brief, reading, ticks } from "./numbers.js";

/** Room around the curves for the axes' labels, in CSS pixels. */
const MARGIN = { left: 40, right: 4, top: 6, bottom: 16 };

/** @typedef {{ time: number, value: number }} Point */

/** One record against time: a curve, or one for each part of a vector. */
export class Chart {
  #canvas = make("canvas");
  #playhead = make("div", { className: "playhead" });
  #series;
  #unit;
  #start = 0;
  #end = 1;
  #scale = 1;
  #width = 0;

  /**
   * @param {string} title
   * @param {string} unit
   * @param {string[]} names its columns
   * @param {(time: number) => void} onSeek
   */
  constructor(title, unit, names, onSeek) {
    this.#unit = unit ? ` ${unit}` : "";
    this.#series = names.map((name, i) => {
      const readout = make("span", { className: "number" });
      readout.style.color = `var(--series-${i % 4})`;
      return { name, readout, label: name === title ? "" : `${name.slice(title.length + 1)} ` };
    });
    const area = make("div", { className: "chart", role: "img" }, this.#canvas, this.#playhead);
    area.ariaLabel = `${title} against time`;
    /** @param {PointerEvent} event */
    const seek = ({ offsetX }) =>
      onSeek(this.#start + ((offsetX - MARGIN.left) / this.#width) * (this.#end - this.#start));
    area.onpointerdown = (event) => area.setPointerCapture(event.pointerId);
    area.onpointermove = area.onpointerup = (event) => {
      if (area.hasPointerCapture(event.pointerId)) seek(event);
    };
    const readouts = this.#series.map(({ readout }) => readout);
    this.element = make("figure", {}, make("figcaption", {}, make("b", { title }, title), ...readouts), area);
  }

  /**
   * Moves the playhead, and shows the values under it.
   * @param {Film} film
   * @param {number} step
   */
  mark(film, step) {
    this.#playhead.style.translate = `${this.#x(step / film.rate)}px`;
    for (const [i, { name, label, readout }] of this.#series.entries()) {
      const value = reading(valuesOf(film, name)[step - film.first], this.#scale);
      setText(readout, label + value + (i === this.#series.length - 1 ? this.#unit : ""));
    }
  }

  /**
   * @param {Film} film
   * @param {Film | null} ghost
   */
  draw(film, ghost) {
    const { clientWidth, clientHeight } = this.#canvas;
    const pen = this.#canvas.getContext("2d");
    this.#width = clientWidth - MARGIN.left - MARGIN.right;
    if (!pen || this.#width <= 0) return;
    this.#canvas.width = Math.round(clientWidth * devicePixelRatio);
    this.#canvas.height = Math.round(clientHeight * devicePixelRatio);
    pen.scale(devicePixelRatio, devicePixelRatio);

    const runs = ghost ? [ghost, film] : [film];
    this.#start = Math.min(...runs.map((run) => run.first / run.rate));
    this.#end = Math.max(this.#start + 1 / film.rate, ...runs.map((run) => run.last / run.rate));
    const curves = runs.flatMap((run) =>
      this.#series.map(({ name, readout }) => ({
        points: outline(run, name, this.#width * devicePixelRatio),
        color: getComputedStyle(readout).color,
        isGhost: run === ghost,
      })),
    );
    const [low, high] = extent(curves.flatMap(({ points }) => points));
    this.#scale = Math.max(-low, high);
    const height = clientHeight - MARGIN.top - MARGIN.bottom;
    /** @param {number} value */
    const y = (value) => MARGIN.top + ((high - value) / (high - low)) * height;

    const style = getComputedStyle(this.#canvas);
    pen.font = `10px ${style.fontFamily}`;
    pen.textAlign = "right";
    pen.textBaseline = "middle";
    for (const value of ticks(low, high, Math.max(3, height / 20))) {
      pen.fillStyle = style.borderTopColor;
      pen.fillRect(MARGIN.left, Math.round(y(value)), this.#width, 1);
      pen.fillStyle = style.color;
      pen.fillText(brief(value), MARGIN.left - 6, y(value), MARGIN.left - 6);
    }
    for (const time of ticks(this.#start, this.#end, this.#width / 50)) {
      pen.textAlign = this.#x(time) > clientWidth - 20 ? "right" : "center";
      pen.fillText(`${brief(time)} s`, this.#x(time), clientHeight - 6);
    }

    pen.lineJoin = "round";
    pen.lineWidth = 1.5;
    for (const { points, color, isGhost } of curves) {
      pen.strokeStyle = color;
      pen.globalAlpha = isGhost ? 0.45 : 1;
      pen.setLineDash(isGhost ? [4, 3] : []);
      pen.beginPath();
      let joined = false;
      for (const { time, value } of points) {
        pen[joined ? "lineTo" : "moveTo"](this.#x(time), y(value));
        joined = Number.isFinite(value);
      }
      pen.stroke();
    }
  }

  /** @param {number} time */
  #x(time) {
    return MARGIN.left + ((time - this.#start) / (this.#end - this.#start)) * this.#width;
  }
}

/**
 * @param {Film} film
 * @param {string} name
 * @returns {ArrayLike<number>}
 */
function valuesOf(film, name) {
  return film.columns.find((column) => column.name === name)?.values ?? [];
}

/**
 * A column decimated to its least and greatest value in each pixel, so that no spike is lost.
 * A pixel with no value gives NaN.
 * @param {Film} film
 * @param {string} name
 * @param {number} pixels
 */
function outline(film, name, pixels) {
  const values = valuesOf(film, name);
  const count = Math.min(values.length, film.last - film.first + 1);
  const stride = Math.ceil(count / pixels);
  /** @type {Point[]} */
  const points = [];
  for (let from = 0; from < count; from += stride) {
    let least = from;
    let most = from;
    for (let i = from + 1, to = Math.min(from + stride, count); i < to; i++) {
      if (Number.isNaN(values[least])) least = most = i;
      else if (values[i] < values[least]) least = i;
      else if (values[i] > values[most]) most = i;
    }
    for (const i of new Set([Math.min(least, most), Math.max(least, most)])) {
      points.push({ time: (film.first + i) / film.rate, value: values[i] });
    }
  }
  return points;
}

/**
 * A range that holds the points with a little to spare, and is never empty.
 * @param {Point[]} points
 */
function extent(points) {
  let low = Infinity;
  let high = -Infinity;
  for (const { value } of points) {
    if (!Number.isFinite(value)) continue;
    low = Math.min(low, value);
    high = Math.max(high, value);
  }
  if (low > high) return [-1, 1];
  // Rounding noise on a constant should look flat.
  const spare = Math.max((high - low) * 0.05, Math.abs(high) * 1e-3) || 1;
  return [low - spare, high + spare];
}
