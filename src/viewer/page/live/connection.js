import { awaitPort, isFramed, openSocket } from "./transports.js";

/** @import { Notice, Reply } from "./types.js" */

/** Requests to a live scene, and what it sends. */
export class Connection {
  /** @type {((text: string) => void) | null} Null while there is no connection. */
  #send = null;
  #lastId = 0;
  /** @type {Map<number, (reply: Reply | null) => void>} */
  #waiting = new Map();
  /** Decoding a chunk takes time, and what follows it must wait. */
  #queue = Promise.resolve();
  #receive;

  /**
   * @param {(message: Notice | Uint8Array<ArrayBuffer>) => Promise<void>} receive
   * @param {() => void} onChange Called when it opens or closes.
   */
  constructor(receive, onChange) {
    this.#receive = receive;
    (isFramed ? awaitPort : openSocket)({
      onOpen: (send) => {
        this.#send = send;
        onChange();
      },
      onMessage: (data) => {
        this.#queue = this.#queue.then(() => this.#deliver(data)).catch(reportError);
      },
      onClose: () => {
        this.#send = null;
        for (const resolve of this.#waiting.values()) resolve(null);
        this.#waiting.clear();
        onChange();
      },
    });
  }

  get isOpen() {
    return this.#send !== null;
  }

  /** @param {object} request Dropped while there is no connection. */
  send(request) {
    this.#send?.(JSON.stringify(request));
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
