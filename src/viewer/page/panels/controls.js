/** @import { Control } from "../live/types.js" */
import { find, make } from "./dom.js";

/** @type {Map<string, string>} */
const ARROWS = new Map(Object.entries({ left: "←", right: "→", up: "↑", down: "↓" }));

/** The keys that the scene declared, as buttons that can be held by a finger. */
export class Controls {
  #panel = find("div", "controls");
  #declared = "";
  #onInput;

  /** @param {(input: string, value: number) => void} onInput */
  constructor(onInput) {
    this.#onInput = onInput;
  }

  /** @param {Control[]} controls */
  show(controls) {
    const declared = JSON.stringify(controls);
    if (declared === this.#declared) return;
    this.#declared = declared;
    this.#panel.replaceChildren(...controls.map((control) => this.#row(control)));
  }

  /** @param {Control} control */
  #row({ input, keys }) {
    let value = 0;
    const buttons = keys.map((key, i) => {
      const direction = keys.length > 1 && i === 0 ? -1 : 1;
      const button = make("button", { ariaLabel: `${input}: ${key}`, ariaPressed: "false" }, ARROWS.get(key) ?? key);
      /** @param {boolean} held */
      const hold = (held) => {
        if (button.ariaPressed === String(held)) return;
        button.ariaPressed = String(held);
        value += held ? direction : -direction;
        this.#onInput(input, value);
      };
      button.onpointerdown = ({ pointerId }) => {
        button.setPointerCapture(pointerId);
        hold(true);
      };
      button.onkeydown = (event) => {
        if (event.key === "Enter") hold(true);
      };
      button.onpointerup = button.onpointercancel = button.onkeyup = () => hold(false);
      button.oncontextmenu = (event) => event.preventDefault();
      return button;
    });
    return make("div", { className: "control row" }, make("span", {}, input), ...buttons);
  }
}
