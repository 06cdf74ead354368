// The viewer's frame, the worker that runs its scene, and a watchdog that ends a worker which stops answering.
//
// Jounce's own limits end an endless loop, with an error at its place. The watchdog is for what they do not count,
// such as the physics of a huge heap.

/** Milliseconds between the watchdog's calls. It counts calls and not time, since a hidden page's timers slow down. */
const TICK = 500;
/** Unanswered calls after which the scene is stopped. */
const MAX_SILENCE = 30;
/** The same while an edit waits. That is longer than a replay may take. */
const MAX_SILENCE_BEFORE_EDIT = 8;

export class Stage {
  /** What the next scene to start may read. @type {import("./sandbox.js").Files} */
  files = {};
  /** @type {Worker | null} Null while the frame loads, and once the scene has been stopped. */
  #worker = null;
  #isLoading = false;
  #silence = 0;
  #name = "";
  #source = "";
  /** @type {string | null} The last source that the worker has begun to load. */
  #begun = null;
  #parent;
  #module;
  #page;
  #notify;

  /**
   * @param {HTMLElement} parent
   * @param {WebAssembly.Module} module
   * @param {string} page The viewer's HTML.
   * @param {(text: string) => void} notify
   */
  constructor(parent, module, page, notify) {
    this.#parent = parent;
    this.#module = module;
    this.#page = page;
    this.#notify = notify;
    setInterval(() => this.#watch(), TICK);
  }

  /**
   * Runs a script from time 0, in a new worker and a new viewer.
   * @param {string} name
   * @param {string} source
   */
  start(name, source) {
    this.#end();
    [this.#name, this.#source, this.#isLoading] = [name, source, true];
    this.#notify("");
    const frame = Object.assign(document.createElement("iframe"), { title: "Viewer", srcdoc: this.#page });
    // The frame gets an origin of its own. Its console is a form.
    frame.sandbox.add("allow-scripts", "allow-forms");
    frame.onload = () => this.#connect(frame);
    this.#parent.replaceChildren(frame);
  }

  /**
   * Replays the scene with a new version of its script, and leaves the run so far as a ghost.
   * @param {string} source
   */
  edit(source) {
    this.#source = source;
    if (this.#worker) this.#worker.postMessage({ source });
    else if (!this.#isLoading) this.start(this.#name, source);
  }

  /**
   * A script that shows a model among the files. The model is built for that, and so in a worker.
   * @param {string} name The script's.
   * @param {string} model
   * @returns {Promise<string | undefined>}
   */
  scriptFor(name, model) {
    const worker = new Worker("scene-worker.js", { type: "module" });
    worker.postMessage({ module: this.#module, name, files: this.files, model });
    /** @type {Promise<string | undefined>} */
    const answer = new Promise((resolve) => {
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = () => resolve(undefined);
      setTimeout(() => resolve(undefined), TICK * MAX_SILENCE);
    });
    return answer.finally(() => worker.terminate());
  }

  /** @param {HTMLIFrameElement} frame */
  #connect(frame) {
    this.#end();
    const [worker, { port1, port2 }] = [new Worker("scene-worker.js", { type: "module" }), new MessageChannel()];
    worker.onmessage = ({ data: { begun, failure } }) => {
      this.#silence = 0;
      this.#begun = begun ?? this.#begun;
      if (failure) this.#stop(failure);
    };
    worker.onerror = () => this.#stop("it ran out of memory, or Jounce failed");
    worker.postMessage({ module: this.#module, name: this.#name, files: this.files }, [port1]);
    worker.postMessage({ source: this.#source });
    frame.contentWindow?.postMessage(null, "*", [port2]);
    [this.#worker, this.#isLoading] = [worker, false];
  }

  get #hasWaitingEdit() {
    return this.#begun !== null && this.#begun !== this.#source;
  }

  #watch() {
    if (!this.#worker || this.#begun === null) return;
    this.#worker.postMessage({});
    const limit = this.#hasWaitingEdit ? MAX_SILENCE_BEFORE_EDIT : MAX_SILENCE;
    if (++this.#silence > limit) this.#stop("it has not answered for too long");
  }

  /** @param {string} reason */
  #stop(reason) {
    if (this.#hasWaitingEdit) return this.start(this.#name, this.#source);
    this.#end();
    this.#notify(`The scene was stopped, as ${reason}. Edit the script, or run it again.`);
  }

  #end() {
    this.#worker?.terminate();
    [this.#worker, this.#begun, this.#silence] = [null, null, 0];
  }
}
