/** @import { Control } from "./types.js" */

/** Which of a scene's keys are down, and the input values that follow from that. */
export class Keys {
  /**
   * By physical key, since Shift may change a key's name between its press and its release.
   * @type {Map<string, string>}
   */
  #down = new Map();

  /**
   * Notes a press or a release.
   * @param {KeyboardEvent} event
   * @param {boolean} isDown
   * @param {Control[]} controls
   * @returns {[string, number][] | null} The inputs to set, or null if the scene has no use for the key.
   */
  change(event, isDown, controls) {
    const physical = event.code || event.key;
    const held = this.#down.get(physical);
    const name = held ?? nameOf(event);
    const affected = controls.filter((control) => control.keys.includes(name));
    if (held === undefined && (affected.length === 0 || isShortcut(event, controls))) return null;
    if (isDown === (held !== undefined)) return [];
    if (isDown) this.#down.set(physical, name);
    else this.#down.delete(physical);
    return affected.map((control) => [control.input, this.#valueOf(control)]);
  }

  /**
   * Releases every key.
   * @param {Control[]} controls
   * @returns {string[]} The inputs that go back to 0.
   */
  releaseAll(controls) {
    const active = controls.filter((control) => this.#valueOf(control) !== 0);
    this.#down.clear();
    return active.map((control) => control.input);
  }

  /** @param {Control} control */
  #valueOf({ keys }) {
    const down = [...this.#down.values()];
    const [first, second] = keys.map((key) => Number(down.includes(key)));
    return second === undefined ? (first ?? 0) : second - (first ?? 0);
  }
}

/**
 * A key as `controls` spells it.
 * @param {KeyboardEvent} event
 */
function nameOf({ key }) {
  return key === " " ? "space" : key.toLowerCase().replace(/^arrow/, "");
}

/**
 * Whether a press is a browser shortcut: it has a modifier that is not one of the scene's own keys.
 * @param {KeyboardEvent} event
 * @param {Control[]} controls
 */
function isShortcut(event, controls) {
  const uses = (/** @type {string} */ key) => controls.some((control) => control.keys.includes(key));
  return event.metaKey || (event.ctrlKey && !uses("control")) || (event.altKey && !uses("alt"));
}
