/** @import { Param } from "../live/types.js" */
import { fillTrack, find, make } from "./dom.js";
import { brief, roundStep } from "./numbers.js";

/** A slider for each `param` with a range, and a field for each without. */
export class Params {
  #panel = find("div", "params");
  #declared = "";
  /** @type {((value: number) => void)[]} */
  #setters = [];
  #onChange;

  /** @param {(name: string, value: number) => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  /** @param {Param[]} params */
  show(params) {
    // Rows are kept while only values change, since one may be in the user's hand.
    const declared = JSON.stringify(params.map(({ name, range, unit, doc }) => [name, range, unit, doc]));
    if (declared !== this.#declared) {
      this.#declared = declared;
      this.#panel.replaceChildren();
      this.#setters = params.map((param) => this.#addRow(param));
    }
    params.forEach(({ value }, i) => this.#setters[i](value));
  }

  /**
   * Gives a function that shows a value.
   * @param {Param} param
   */
  #addRow({ name, range, unit, doc }) {
    const input = make("input", { type: range ? "range" : "number", step: "any", required: true, ariaLabel: name });
    const readout = make("span", { className: "number" }, unit);
    this.#panel.append(make("label", { className: "param", title: doc }, make("span", {}, name), input, readout));

    /** @param {number} value */
    const describe = (value) => {
      if (!range) return;
      readout.textContent = input.ariaValueText = `${brief(value)} ${unit}`.trim();
      fillTrack(input);
    };
    if (range) {
      const [min, max] = range;
      Object.assign(input, { min, max });
      if (max > min) input.step = sliderStep(min, max);
    }
    input.addEventListener(range ? "input" : "change", () => {
      if (!Number.isFinite(input.valueAsNumber)) return;
      describe(input.valueAsNumber);
      this.#onChange(name, input.valueAsNumber);
    });
    return (/** @type {number} */ value) => {
      if (input.matches(range ? ":active" : ":focus")) return;
      input.valueAsNumber = value;
      describe(value);
    };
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
