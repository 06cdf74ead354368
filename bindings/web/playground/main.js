// The playground: an editor beside the viewer. Scripts are analysed in one worker and run in another, and never here.

import { XzReadableStream } from "xz-decompress";
import { LiveScene } from "../wasm/jounce.js";
import { examples, init } from "../src/index.js";
import { Analyser } from "./analyser.js";
import { Editor } from "./editor.js";
import { exampleLink, readLink, scriptLink } from "./link.js";
import { Stage } from "./stage.js";

const FIRST_EXAMPLE = "destruction";
/** Milliseconds without typing, after which an edit is run. */
const PAUSE = 400;
/** Milliseconds for which a passing notice stays. */
const NOTICE_TIME = 4000;

/** @param {string} id */
const find = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const menu = /** @type {HTMLSelectElement} */ (find("examples"));

let [noticeTimer, editTimer] = [0, 0];

/**
 * @param {string} text
 * @param {{passes?: boolean}} [options]
 */
function notify(text, { passes = false } = {}) {
  clearTimeout(noticeTimer);
  find("notice").textContent = text;
  if (passes) noticeTimer = window.setTimeout(() => notify(""), NOTICE_TIME);
}

async function download() {
  const { ok, body, url, status } = await fetch("jounce.wasm.xz");
  if (!ok || !body) throw new Error(`${url} gives ${status}`);
  const headers = { "Content-Type": "application/wasm" };
  return WebAssembly.compileStreaming(new Response(new XzReadableStream(body), { headers }));
}

const module = await download().catch((error) => {
  notify(`The playground cannot start: ${error.message}`);
  throw error;
});
await init(module);

const builtIn = new Map((await examples()).map((example) => [example.name, example]));
for (const { name, summary } of builtIn.values()) menu.append(Object.assign(new Option(name), { title: summary }));

const stage = new Stage(find("stage"), module, LiveScene.page(), notify);
const editor = new Editor(find("editor"), new Analyser(module), {
  onRun: run,
  onEdit() {
    clearTimeout(editTimer);
    editTimer = window.setTimeout(() => stage.edit(editor.text), PAUSE);
    menu.value = "";
    saving = saving.then(save);
  },
});

/** The latest write of the script to the address, which keeps it through a reload. */
let saving = Promise.resolve();
let saved = "";

async function save() {
  // Browsers refuse to change the address many times in a second.
  if (editor.text !== saved) await new Promise((resolve) => setTimeout(resolve, PAUSE));
  if (editor.text === saved) return;
  saved = editor.text;
  history.replaceState(null, "", await scriptLink(saved));
}

function run() {
  clearTimeout(editTimer);
  stage.start(menu.value ? `${menu.value}.jnc` : "script.jnc", editor.text);
}

async function openLink() {
  const link = await readLink(location.hash);
  const example = link?.script === undefined ? builtIn.get(link?.example ?? FIRST_EXAMPLE) : undefined;
  const source = link?.script ?? example?.source;
  const shown = source === undefined ? builtIn.get(FIRST_EXAMPLE) : example;
  editor.open(source ?? shown?.source ?? "");
  saved = editor.text;
  menu.value = shown?.name ?? "";
  run();
  if (!link || source === undefined) notify("This link is damaged, or its script is too long.", { passes: true });
}

// An example is a new entry in the history, so that Back returns to what was being written.
menu.onchange = async () => {
  const link = exampleLink(menu.value);
  await saving;
  location.hash = link;
};
find("run").onclick = run;
find("code").onclick = () => (find("code").ariaPressed = String(find("code").ariaPressed !== "true"));
find("share").onclick = async () => {
  await saving;
  try {
    await navigator.clipboard.writeText(new URL(await scriptLink(editor.text), location.href).href);
    notify("A link to this script is on the clipboard.", { passes: true });
  } catch {
    notify("Copy this page's address: it leads to this script.", { passes: true });
  }
};
addEventListener("hashchange", openLink);
await openLink();
