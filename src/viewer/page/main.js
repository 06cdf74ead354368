// The entry point. An exported page plays the film (the recorded run) that is embedded in it. Any other page
// connects to the server that sent it, and shows a live scene or draws a video.

/** @import { SentProblem } from "./live/types.js" */
import { Film, bytesOf } from "./film/film.js";
import { Live } from "./live/live.js";
import { located } from "./live/places.js";
import { find } from "./panels/dom.js";
import { showFailure } from "./panels/problems.js";
import { serveVideo } from "./video.js";
import { Viewer } from "./viewer.js";

async function show() {
  const embedded = document.getElementById("film")?.textContent;
  const live = typeof embedded === "string" ? null : new Live();
  const viewer = new Viewer(live?.film ?? (await Film.fromBase64(embedded ?? "")), live);
  const { playback, stage } = viewer;
  if (!live) {
    /** @type {SentProblem[]} */
    const problems = JSON.parse(new TextDecoder().decode(bytesOf(find("script", "film-problems").textContent)));
    viewer.showProblems(problems.map((problem) => located(problem, playback.film)));
  }

  // For tests, and for the browser's console.
  const jounce = {
    film: () => playback.film,
    ghost: () => live?.ghost ?? null,
    time: () => playback.time,
    seek: (/** @type {number} */ time) => playback.seek(time),
    stage,
    live,
  };
  Object.assign(window, { jounce });
}

try {
  if (document.getElementById("video")) serveVideo();
  else await show();
} catch (error) {
  showFailure(`This run cannot be shown: ${error instanceof Error ? error.message : error}`);
  throw error;
}
