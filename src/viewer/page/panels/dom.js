// DOM helpers. Text is only ever inserted as text nodes, never as HTML.

/**
 * The element of index.html with this id.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} id
 */
export function find(tag, id) {
  const found = document.querySelector(`${tag}#${id}`);
  if (!found) throw new Error(`the page has no ${tag}#${id}`);
  return /** @type {HTMLElementTagNameMap[Tag]} */ (found);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/**
 * Leaves equal text alone, which avoids a reflow and keeps the user's selection.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Makes a button turn something on and off, and gives a function that does so from code.
 * @param {HTMLButtonElement} button
 * @param {boolean} initial
 * @param {(on: boolean) => void} onChange
 */
export function toggle(button, initial, onChange) {
  /** @param {boolean} on */
  const set = (on) => {
    button.setAttribute("aria-pressed", String(on));
    onChange(on);
  };
  button.setAttribute("aria-pressed", String(initial));
  button.onclick = () => set(button.getAttribute("aria-pressed") !== "true");
  return set;
}

/**
 * Colours a slider's track as far as its thumb.
 * @param {HTMLInputElement} slider
 */
export function fillTrack(slider) {
  const min = Number(slider.min);
  const share = (slider.valueAsNumber - min) / (Number(slider.max) - min) || 0;
  slider.style.setProperty("--filled", `${share * 100}%`);
}

/**
 * A file's name as the page shows it.
 * @param {string} path
 */
export function baseName(path) {
  return path.replace(/^.*[/\\]/, "");
}
