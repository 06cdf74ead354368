/** @import { Playback } from "./playback.js" */
import { fillTrack, find, setText, toggle } from "./dom.js";

/** The buttons and the scrubber under the stage. */
export class Timeline {
  #playback;
  #play = find("button", "play");
  #scrub = find("input", "scrub");
  #now = find("b", "now");
  #end = find("span", "end");

  /** @param {Playback} playback */
  constructor(playback) {
    this.#playback = playback;
    this.#play.onclick = () => playback.toggle();
    find("button", "start").onclick = () => playback.rewind();
    find("button", "restart").onclick = () => playback.restart();
    find("button", "back").onclick = () => playback.stepBy(-1);
    find("button", "forward").onclick = () => playback.stepBy(1);
    this.#scrub.oninput = () => playback.seek(this.#scrub.valueAsNumber / playback.film.rate);
    const speed = find("select", "speed");
    speed.onchange = () => (playback.speed = Number(speed.value));
    toggle(find("button", "loop"), playback.loop, (on) => (playback.loop = on));
  }

  update() {
    const { film, playing, step, time, end } = this.#playback;
    this.#play.classList.toggle("playing", playing);
    this.#play.ariaLabel = playing ? "Pause" : "Play";
    Object.assign(this.#scrub, { min: film.first, max: film.last, value: step });
    fillTrack(this.#scrub);
    // Enough decimals to tell one step from the next.
    const decimals = Math.max(2, Math.ceil(Math.log10(film.rate)));
    this.#scrub.ariaValueText = `${time.toFixed(decimals)} seconds`;
    setText(this.#now, time.toFixed(decimals));
    setText(this.#end, end.toFixed(decimals));
  }
}
