import { find } from "./dom.js";

/**
 * Follows the system's light or dark, until the switch says otherwise.
 * @param {(theme: "light" | "dark") => void} onChange also called at once
 */
export function watchTheme(onChange) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { dataset } = document.documentElement;
  /** @param {boolean} dark */
  const set = (dark) => onChange((dataset.theme = dark ? "dark" : "light"));
  system.onchange = () => set(system.matches);
  find("button", "theme").onclick = () => set(dataset.theme !== "dark");
  set(system.matches);
}
