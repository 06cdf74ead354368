/** @import { Param, Setting } from "../film/types.js" */
/** @import { Answer } from "../live/types.js" */
import { fillTrack, find, make } from "./dom.js";
import { roundStep } from "./numbers.js";
import { explain } from "./problems.js";

/** @typedef {(name: string, value: Setting, unit: string) => Promise<Answer>} Setter */

/** The controls of the `param`s, which show their values at the playhead. */
export class Params {
  #panel = find("div", "params");
  #declared = "";
  /** @type {Row[]} */
  #rows = [];
  /** The latest value of each control that the scene has yet to answer. @type {Map<Row, Setting>} */
  #waiting = new Map();
  #set;
  #redraw;

  /**
   * @param {Setter | null} set Null if the run cannot be changed.
   * @param {() => void} redraw asks for another `update`
   */
  constructor(set, redraw) {
    this.#set = set;
    this.#redraw = redraw;
    for (const type of ["pointerup", "focusout"]) this.#panel.addEventListener(type, redraw);
  }

  /** @param {Param[]} unordered */
  update(unordered) {
    const params = unordered.toSorted((a, b) => a.order - b.order);
    // Rows are kept while only values change, since the user may be dragging one.
    const typesOf = (/** @type {Setting} */ value) => [value].flat().map((part) => typeof part);
    const declared = JSON.stringify(params.map((param) => ({ ...param, value: typesOf(param.value) })));
    if (declared !== this.#declared) {
      this.#declared = declared;
      this.#rows = params.map((param) => new Row(param, this.#set && ((row, value) => this.#change(row, value))));
      this.#panel.replaceChildren(...this.#rows.map((row) => row.element));
    }
    this.#rows.forEach((row, i) => this.#waiting.has(row) || row.show(params[i].value));
    this.#panel.ariaBusy = String(this.#waiting.size > 0);
  }

  /** @type {(row: Row, value: Setting) => void} */
  #change(row, value) {
    const isIdle = this.#waiting.size === 0;
    this.#waiting.set(row, value);
    this.#panel.ariaBusy = "true";
    if (isIdle) this.#send().catch(reportError);
  }

  /** Each value may cost a replay, so those that a slider passes meanwhile are skipped. */
  async #send() {
    while (this.#waiting.size > 0) {
      const [[row, value]] = this.#waiting;
      const answer = await this.#set?.(row.name, value, row.unit);
      for (const each of this.#rows) each.complain(each === row ? (answer?.problems ?? []) : []);
      if (this.#waiting.get(row) === value) this.#waiting.delete(row);
    }
    this.#redraw();
  }
}

/** A checkbox, or a field for each part of a value, and a slider if there is a range. */
class Row {
  #fields;
  /** @type {HTMLInputElement | null} */
  #slider = null;
  #complaint = make("p", { className: "refusal error", role: "alert", hidden: true });
  /** Whether a field holds what the user has yet to enter. */
  #isTyping = false;
  /** The latest value that the scene reported. */
  #value;

  /**
   * @param {Param} param
   * @param {((row: Row, value: Setting) => void) | null} onChange
   */
  constructor({ name, value, range, unit, isWhole, doc }, onChange) {
    this.name = name;
    this.unit = unit;
    const parts = [value].flat();
    const type = typeof value === "boolean" ? "checkbox" : typeof value === "string" ? "text" : "number";
    this.#fields = parts.map((_, i) => {
      const ariaLabel = Array.isArray(value) ? `${name} ${parts.length <= 3 ? "xyz"[i] : i}` : name;
      const field = make("input", { type, step: "any", ariaLabel, disabled: !onChange });
      field.oninput = () => (this.#isTyping = true);
      field.onblur = () => (this.#isTyping = false);
      field.onchange = () => {
        this.#isTyping = false;
        const numbers = this.#fields.map((field) => field.valueAsNumber);
        if (type !== "number") onChange?.(this, type === "text" ? field.value : field.checked);
        else if (numbers.every(Number.isFinite)) onChange?.(this, Array.isArray(value) ? numbers : numbers[0]);
        else this.#refuse(`\`${name}\` takes a number`);
      };
      return field;
    });
    if (range) {
      const [min, max] = range.map(String);
      const step = isWhole ? "1" : sliderStep(...range);
      const slider = make("input", { type: "range", min, max, step, ariaLabel: name, disabled: !onChange });
      slider.oninput = () => {
        this.#fill(slider.valueAsNumber);
        onChange?.(this, slider.valueAsNumber);
      };
      this.#slider = slider;
    }
    const control = make("span", { className: "row" }, this.#slider ?? "", ...this.#fields);
    const cells = [make("span", {}, name), control, make("span", { className: "unit" }, unit), this.#complaint];
    this.element = make("div", { className: "param", title: doc }, ...cells);
    this.#value = value;
  }

  /** @param {Setting} value */
  show(value) {
    this.#value = value;
    if (!this.#isTyping && !this.#slider?.matches(":active")) this.#fill(value);
  }

  /** @param {NonNullable<Answer["problems"]>} problems Why the last value was refused, if it was. */
  complain(problems) {
    const error = problems.find(({ severity }) => severity === "error");
    this.#complaint.hidden = !error;
    this.#complaint.replaceChildren(...(error ? explain(error) : []));
    if (error) this.#complaint.scrollIntoView({ block: "nearest" });
  }

  /** @param {string} message */
  #refuse(message) {
    this.complain([{ severity: "error", message, hint: null, place: null }]);
    this.#fill(this.#value);
  }

  /** @param {Setting} value */
  #fill(value) {
    const texts = [value].flat().map((part) => String(typeof part === "number" ? Number(part.toPrecision(15)) : part));
    this.#fields.forEach((field, i) => {
      if (typeof value === "boolean") field.checked = value;
      else if (field.value !== texts[i]) field.value = texts[i];
    });
    if (!this.#slider) return;
    Object.assign(this.#slider, { value: texts[0], ariaValueText: `${texts[0]} ${this.unit}`.trim() });
    fillTrack(this.#slider);
  }
}

/**
 * A step that gives round values if the ends are round, and reaches both ends in any case.
 * @param {number} min
 * @param {number} max
 */
function sliderStep(min, max) {
  const step = Number(roundStep((max - min) / 250).toPrecision(1));
  const count = (max - min) / step;
  return Math.abs(count - Math.round(count)) < 1e-9 ? String(step) : "any";
}
