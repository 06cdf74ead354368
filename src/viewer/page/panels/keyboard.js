/** @import { Playback } from "./playback.js" */

/**
 * Sends each key to one place: the focused control if it needs it, else the scene if its `controls`
 * use it, else the timeline.
 * @param {Playback} playback
 * @param {(event: KeyboardEvent, isDown: boolean) => boolean} offerToScene
 * @param {() => void} deselect
 */
export function listenToKeys(playback, offerToScene, deselect) {
  /** @type {Record<string, ((steps: number) => void) | undefined>} */
  const shortcuts = {
    " ": () => playback.toggle(),
    ArrowLeft: (steps) => playback.stepBy(-steps),
    ArrowRight: (steps) => playback.stepBy(steps),
    ",": () => playback.stepBy(-1),
    ".": () => playback.stepBy(1),
    Home: () => playback.rewind(),
    End: () => playback.seek(playback.end),
    Escape: deselect,
  };

  // A button that was reached by Tab is pressed by Space. One that was merely clicked is not.
  let tabbing = false;
  addEventListener("pointerdown", () => (tabbing = false), { capture: true });

  addEventListener("keydown", (event) => {
    tabbing ||= event.key === "Tab";
    if (focusNeeds(event, tabbing)) return;
    if (offerToScene(event, true)) return event.preventDefault();
    const shortcut = shortcuts[event.key];
    if (!shortcut || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (!(event.repeat && event.key === " ")) shortcut(event.shiftKey ? 10 : 1);
  });

  // The scene hears every release, so that a key cannot stick when the focus moves.
  addEventListener("keyup", (event) => {
    offerToScene(event, false);
    if (event.key === " " && !focusNeeds(event, tabbing)) event.preventDefault();
  });
}

/**
 * @param {KeyboardEvent} event
 * @param {boolean} tabbing
 */
function focusNeeds({ target, key }, tabbing) {
  const isCheckbox = target instanceof HTMLInputElement && target.type === "checkbox";
  if (target instanceof HTMLInputElement && target.type !== "range" && !isCheckbox) return true;
  if (target instanceof HTMLButtonElement || isCheckbox) return tabbing && (key === " " || key === "Enter");
  if (target instanceof HTMLSelectElement) return tabbing;
  const isSlider = target instanceof HTMLInputElement;
  return isSlider && tabbing && /^(Arrow|Page|Home|End)/.test(key);
}
