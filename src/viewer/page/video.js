// Draws the frames of a video for `--video`, and sends their pixels to the server. `viewer/video.rs` is the other end.
// It sends the film's chunks, then the job, and then a line for each frame that it has taken.

import { Film } from "./film/film.js";
import { Stage } from "./stage/stage.js";

/** @typedef {{width: number, height: number, fps: number, frames: number}} Job */

/** How many frames may be on their way to the server. */
const MAX_IN_FLIGHT = 2;

/** Serves until the socket closes. An error is sent as text. */
export function serveVideo() {
  const socket = new WebSocket(`ws://${location.host}/socket${location.search}`);
  socket.binaryType = "arraybuffer";
  // If the server is killed, the browser ends with its only page.
  socket.onclose = () => window.close();
  const film = new Film();
  /** @type {Promise<unknown>[]} */
  const chunks = [];
  let inFlight = 0;
  let wake = () => {};

  /** @param {Job} job */
  async function send(job) {
    await Promise.all(chunks);
    for await (const pixels of framesOf(film, job)) {
      while (inFlight >= MAX_IN_FLIGHT) await new Promise((resolve) => (wake = () => resolve(null)));
      inFlight++;
      socket.send(pixels);
    }
  }

  socket.onmessage = ({ data }) => {
    if (typeof data !== "string") {
      chunks.push(film.append(data));
    } else if (data === "next") {
      inFlight--;
      wake();
    } else {
      send(JSON.parse(data)).catch((error) => socket.send(error instanceof Error ? error.message : String(error)));
    }
  };
}

/**
 * Each frame's pixels, in an array that the next overwrites. A frame is drawn while the one before it is sent.
 * @param {Film} film
 * @param {Job} job
 */
async function* framesOf(film, { width, height, fps, frames }) {
  // A canvas that is in no document is never composited.
  const canvas = document.createElement("canvas");
  const stage = new Stage(canvas);
  stage.prepareForVideo(width, height);
  const gl = /** @type {WebGL2RenderingContext} */ (canvas.getContext("webgl2"));
  const pixels = new Uint8Array(4 * width * height);
  gl.bindBuffer(gl.PIXEL_PACK_BUFFER, gl.createBuffer());
  gl.bufferData(gl.PIXEL_PACK_BUFFER, pixels.length, gl.STREAM_READ);

  /** @param {number} frame */
  const draw = (frame) => {
    stage.draw(film, frame / fps);
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, 0);
    const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    gl.flush();
    return fence;
  };

  let fence = draw(0);
  if (gl.drawingBufferWidth !== width || gl.drawingBufferHeight !== height) throw new Error("the picture is too large");
  for (let frame = 0; frame < frames; frame++) {
    // A blocking read would also hold up the socket.
    while (fence && gl.clientWaitSync(fence, 0, 0) === gl.TIMEOUT_EXPIRED) await new Promise((resolve) => setTimeout(resolve));
    gl.deleteSync(fence);
    gl.getBufferSubData(gl.PIXEL_PACK_BUFFER, 0, pixels);
    if (gl.isContextLost()) throw new Error("its WebGL context was lost");
    if (frame + 1 < frames) fence = draw(frame + 1);
    yield pixels;
  }
}
