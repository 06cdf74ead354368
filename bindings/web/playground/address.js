// Keeps the script in the page's address, so that a reload and the Back button return to it.

import { readLink, scriptLink } from "./link.js";

/** Milliseconds. Browsers refuse to change the address many times in a second. */
const WRITE_INTERVAL = 400;

export class Address {
  /** @type {string | null} That of the script on show. If the page has another, it has moved on in its history. */
  #fragment = null;
  /** @type {string | null} An edit that the address does not hold yet. */
  #unsaved = null;
  #writing = Promise.resolve();
  #isQueued = false;
  #writtenAt = -Infinity;
  #onFailure;

  /** @param {() => void} onFailure Called when the address cannot hold an edit. */
  constructor(onFailure) {
    this.#onFailure = onFailure;
  }

  get isBehind() {
    return this.#unsaved !== null;
  }

  /** What the address leads to, as `readLink` gives it. */
  async read() {
    for (;;) {
      const fragment = location.hash;
      const link = await readLink(fragment);
      if (fragment !== location.hash) continue;
      [this.#fragment, this.#unsaved] = [fragment, null];
      return link;
    }
  }

  /** @param {string} script */
  save(script) {
    this.#unsaved = script;
    if (this.#isQueued) return;
    this.#isQueued = true;
    this.#writing = this.#writing.then(() => this.#write()).catch(this.#onFailure);
  }

  /** Resolves once each edit so far has been written, or has failed to be. */
  settled() {
    return this.#writing;
  }

  async #write() {
    const delay = this.#writtenAt + WRITE_INTERVAL - performance.now();
    if (delay > 0) await new Promise((resolve) => setTimeout(resolve, delay));
    this.#isQueued = false;
    const [script, fragment] = [this.#unsaved, this.#fragment];
    if (script === null) return;
    const link = await scriptLink(script);
    if (fragment !== location.hash) return;
    history.replaceState(null, "", link);
    [this.#fragment, this.#writtenAt] = [location.hash, performance.now()];
    if (this.#unsaved === script) this.#unsaved = null;
  }
}
