/** @import { Film } from "./film/film.js" */
/** @import { Live } from "./live/live.js" */
/** @import { Problem } from "./live/types.js" */
import { isFramed } from "./live/transports.js";
import { Console } from "./panels/console.js";
import { Controls } from "./panels/controls.js";
import { find, setText, toggle } from "./panels/dom.js";
import { listenToKeys } from "./panels/keyboard.js";
import { Params } from "./panels/params.js";
import { Playback } from "./panels/playback.js";
import { Plots } from "./panels/plots.js";
import { Banners, showFailure } from "./panels/problems.js";
import { Selection } from "./panels/selection.js";
import { Source } from "./panels/source.js";
import { Tabs } from "./panels/tabs.js";
import { watchTheme } from "./panels/theme.js";
import { Timeline } from "./panels/timeline.js";
import { Why } from "./panels/why.js";
import { Stage } from "./stage/stage.js";

/** Connects a film, the stage (the 3D view) and the panels. It draws only when something has changed. */
export class Viewer {
  #isDrawDue = false;
  #isFramed = false;
  /** @type {number | null} The playhead's step, as last sent to the server. */
  #toldStep = null;

  #redraw = () => {
    if (!this.#isDrawDue) requestAnimationFrame((now) => this.#draw(now));
    this.#isDrawDue = true;
  };

  #live;
  #tabs = new Tabs();
  #source = new Source(() => this.#tabs.open("source"), this.#redraw);
  #plots = new Plots((time) => this.playback.seek(time), this.#redraw);
  #banners = new Banners((place) => this.#source.reveal(place));
  #params;
  #timeline;
  #selection;
  /** @type {Why | null} */
  #why = null;

  /**
   * @param {Film} film
   * @param {Live | null} live null in an export
   */
  constructor(film, live) {
    this.#live = live;
    /** @type {Playback} */
    this.playback = new Playback(film, live, this.#redraw);
    this.stage = this.#makeStage();
    this.#timeline = new Timeline(this.playback);
    this.#selection = new Selection(this.stage, this.#redraw);
    this.#params = new Params(
      live && ((name, value, unit) => live.setParam(name, value, unit, this.playback.step)),
      this.#redraw,
    );
    if (this.stage) this.#addTools(this.stage);
    if (live) this.#addLivePanels(live);
    // The page around this one shows the source already.
    if (isFramed) this.#tabs.open(null);
    watchTheme((theme) => {
      this.stage?.setTheme(theme);
      this.#plots.invalidate();
    });
    listenToKeys(
      this.playback,
      (event, isDown) => {
        const isUsed = live?.key(event, isDown, this.playback.step) ?? false;
        if (isUsed && isDown) this.playback.resume();
        return isUsed;
      },
      () => this.#selection.select(null),
    );
  }

  /** @param {Problem[]} problems */
  showProblems(problems) {
    this.#banners.show(problems);
    this.#source.setProblems(problems);
  }

  /** @param {number} now */
  #draw(now) {
    this.#isDrawDue = false;
    const { playback, stage } = this;
    const { film } = playback;
    if (film.last < film.first) return stage?.draw(film, 0);
    playback.tick(now);
    const { time, step } = playback;
    const ghost = this.#live?.ghost ?? null;

    setText(find("h1", "title"), film.title);
    setText(find("title", "tab-title"), `${film.title} · Jounce`);
    find("span", "ghost-note").hidden = !ghost;
    this.#tabs.offer("plots", film.columns.length > 0);
    this.#timeline.update();
    this.#plots.update(film, ghost, step);
    const frame = film.frame(step);
    this.#source.update(film, frame);
    this.#params.update(frame.params);
    this.#tabs.offer("inputs", frame.params.length + (this.#live?.controls.length ?? 0) > 0);
    this.#selection.update(frame);
    this.#why?.update(this.#selection.id, step);
    if (step !== this.#toldStep) this.#live?.at(step);
    this.#toldStep = step;

    if (!this.#isFramed) stage?.frameScene(film);
    this.#isFramed ||= frame.bodies.length + frame.softs.length > 0;
    stage?.draw(film, time, ghost);
    find("button", "colliders").hidden = !frame.bodies.some(({ shapes }) => shapes.some(({ role }) => role));
    const shot = find("button", "shot");
    shot.hidden = !stage || !frame.camera;
    shot.setAttribute("aria-pressed", String(stage?.usesShot));
  }

  /** If WebGL fails there is no stage, but the rest of the page still works. */
  #makeStage() {
    const live = this.#live;
    const canvas = find("canvas", "stage");
    new ResizeObserver(this.#redraw).observe(canvas);
    try {
      return new Stage(canvas, {
        onChange: this.#redraw,
        onPick: (id) => this.#selection.select(id),
        ...(live && {
          onDrag: (id, grip, goal) => {
            live.drag(id, grip, goal, this.playback.step);
            this.playback.resume();
          },
          onRelease: () => live.release(),
        }),
      });
    } catch (error) {
      console.warn(error);
      showFailure(
        "This browser gives no WebGL2, so the scene cannot be drawn. Turn on its hardware acceleration, " +
          "or try another browser. The timeline, the plots and the source still work.",
      );
      find("div", "layers").hidden = find("button", "frame").hidden = true;
      return null;
    }
  }

  /** @param {Stage} stage */
  #addTools(stage) {
    const header = find("header", "toolbar");
    const keepClear = () => stage.keepClear(header.offsetTop + header.offsetHeight);
    keepClear();
    new ResizeObserver(keepClear).observe(header);
    for (const button of find("div", "layers").querySelectorAll("button")) {
      const layer = /** @type {keyof Stage["options"]} */ (button.dataset.layer);
      toggle(button, stage.options[layer], (on) => {
        stage.options[layer] = on;
        this.#redraw();
      });
    }
    const shot = find("button", "shot");
    shot.onclick = () => {
      this.#selection.stopFollowing();
      stage.useShot(!stage.usesShot);
    };
    find("button", "frame").onclick = () => {
      this.#selection.stopFollowing();
      // With no camera to leave, one that the script makes later is still used.
      stage.useShot(shot.hidden !== false && stage.usesShot);
      this.#isFramed = false;
    };
  }

  /** @param {Live} live */
  #addLivePanels(live) {
    const { playback } = this;
    const log = new Console((text) => live.enter(text, playback.step), () => playback.step);
    const controls = new Controls((name, value) => {
      live.setInput(name, value, playback.step);
      playback.resume();
    });
    // The clicks have selected whatever is under the pointer.
    find("canvas", "stage").ondblclick = async () => {
      if (this.#selection.id === null) return;
      log.complain((await live.interact(this.#selection.id, playback.step))?.problems);
      playback.resume();
    };
    const saveMode = find("select", "save-mode");
    saveMode.onchange = () => live.setCarryOn(saveMode.value === "carry-on");
    find("label", "on-save").hidden = find("button", "restart").hidden = false;
    this.#tabs.offer("console", true);
    this.#why = new Why(live, (place) => this.#source.reveal(place));

    for (const type of ["frames", "film", "cut"]) {
      live.addEventListener(type, () => {
        this.#plots.invalidate();
        // The server forgets the playhead's step whenever its scene advances.
        this.#toldStep = null;
      });
    }
    const detailOf = (/** @type {Event} */ event) => /** @type {CustomEvent} */ (event).detail;
    live.addEventListener("output", (event) => log.print(detailOf(event)));
    live.addEventListener("cut", (event) => log.forgetAfter(detailOf(event).step));
    live.addEventListener("film", () => log.clear());
    live.addEventListener("controls", () => {
      controls.show(live.controls);
      this.#redraw();
    });
    // The same problems may be in another version of the text.
    for (const type of ["problems", "film"]) live.addEventListener(type, () => this.showProblems(live.problems));
    live.addEventListener("state", () => {
      setText(find("span", "on-what"), isFramed ? "On edit or slider" : live.watchesFiles ? "On save or slider" : "On slider");
      saveMode.value = live.carryOn ? "carry-on" : "replay";
      find("p", "gone").hidden = live.connected;
      document.body.classList.toggle("gone", !live.connected);
      this.#redraw();
    });
  }
}
