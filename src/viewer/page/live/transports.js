// The two ways in which messages reach a live scene: a socket to a server, or a port from the page around this one.

/**
 * @typedef {object} TransportEvents
 * @property {(send: (text: string) => void) => void} onOpen
 * @property {(data: string | ArrayBuffer) => void} onMessage
 * @property {() => void} onClose
 */

/** Milliseconds before each attempt to connect again. A new server has a new token, so there are only a few. */
const RETRIES = [250, 1000, 4000];

/** Whether this page is in a frame of one that runs the scene. */
export const isFramed = document.getElementById("framed") !== null;

/**
 * Connects to the server that sent this page.
 * @param {TransportEvents} events
 */
export function openSocket(events, failures = 0) {
  const socket = new WebSocket(`ws://${location.host}/socket${location.search}`);
  socket.binaryType = "arraybuffer";
  socket.onopen = () => {
    failures = 0;
    events.onOpen((text) => socket.readyState === WebSocket.OPEN && socket.send(text));
  };
  socket.onmessage = ({ data }) => events.onMessage(data);
  socket.onclose = () => {
    events.onClose();
    if (failures < RETRIES.length) setTimeout(() => openSocket(events, failures + 1), RETRIES[failures]);
  };
}

/**
 * Waits for the page around this one to post a `MessagePort`.
 * @param {TransportEvents} events
 */
export function awaitPort(events) {
  addEventListener("message", ({ source, ports: [port] }) => {
    if (source !== parent || !port) return;
    port.onmessage = ({ data }) => events.onMessage(data);
    events.onOpen((text) => port.postMessage(text));
  });
}
