import { find } from "./dom.js";

/** Which panels there are, and which one a narrow screen shows. A wide one shows them all. */
export class Tabs {
  #tabs = [...find("nav", "tabs").querySelectorAll("button")].map((button) => ({
    button,
    panel: find("section", button.getAttribute("aria-controls") ?? ""),
  }));

  constructor() {
    for (const { button, panel } of this.#tabs) {
      button.hidden = panel.hidden;
      // A second tap closes the panel, and leaves the screen to the stage.
      button.onclick = () => this.open(panel.classList.contains("open") ? null : panel.id);
    }
    this.open("source");
  }

  /** @param {string | null} id */
  open(id) {
    for (const { button, panel } of this.#tabs) {
      button.setAttribute("aria-expanded", String(panel.classList.toggle("open", panel.id === id)));
    }
  }

  /**
   * @param {string} id
   * @param {boolean} hasContent
   */
  offer(id, hasContent) {
    const tab = this.#tabs.find(({ panel }) => panel.id === id);
    if (tab && tab.panel.hidden === hasContent) tab.button.hidden = tab.panel.hidden = !hasContent;
  }
}
