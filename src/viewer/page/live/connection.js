/** @import { Notice, Reply } from "./types.js" */

/** Milliseconds before each attempt to connect again. A new server has a new token, so there are only a few. */
const RETRIES = [250, 1000, 4000];

/** The socket to the server that sent this page. */
export class Connection {
  /** @type {WebSocket | null} */
  #socket = null;
  #failures = 0;
  #lastId = 0;
  /** @type {Map<number, (reply: Reply | null) => void>} */
  #waiting = new Map();
  /** Decoding a chunk takes time, and what follows it must wait. */
  #queue = Promise.resolve();
  #receive;
  #onChange;

  /**
   * @param {(message: Notice | Uint8Array<ArrayBuffer>) => Promise<void>} receive
   * @param {() => void} onChange Called when it opens or closes.
   */
  constructor(receive, onChange) {
    this.#receive = receive;
    this.#onChange = onChange;
    this.#connect();
  }

  get isOpen() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  /** @param {object} request Dropped while there is no connection. */
  send(request) {
    if (this.isOpen) this.#socket?.send(JSON.stringify(request));
  }

  /**
   * @param {object} request
   * @returns {Promise<Reply | null>} Null if the connection is lost.
   */
  async ask(request) {
    if (!this.isOpen) return null;
    const id = ++this.#lastId;
    this.send({ ...request, id });
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }

  #connect() {
    const socket = new WebSocket(`ws://${location.host}/socket${location.search}`);
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      this.#failures = 0;
      this.#onChange();
    };
    socket.onmessage = ({ data }) => {
      this.#queue = this.#queue.then(() => this.#deliver(data)).catch(reportError);
    };
    socket.onclose = () => {
      for (const resolve of this.#waiting.values()) resolve(null);
      this.#waiting.clear();
      this.#onChange();
      const delay = RETRIES[this.#failures++];
      if (delay !== undefined) setTimeout(() => this.#connect(), delay);
    };
    this.#socket = socket;
  }

  /** @param {string | ArrayBuffer} data */
  async #deliver(data) {
    if (typeof data !== "string") return this.#receive(new Uint8Array(data));
    /** @type {Notice} */
    const notice = JSON.parse(data);
    if (notice.type !== "reply") return this.#receive(notice);
    this.#waiting.get(notice.id)?.(notice);
    this.#waiting.delete(notice.id);
  }
}
