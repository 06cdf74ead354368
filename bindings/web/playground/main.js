// The playground: an editor beside the viewer. Scripts are analysed in one worker and run in another, and never here.

import { XzReadableStream } from "xz-decompress";
import { LiveScene } from "../wasm/jounce.js";
import { examples, init } from "../src/index.js";
import { Address } from "./address.js";
import { Analyser } from "./analyser.js";
import { Editor } from "./editor.js";
import { droppedFiles, modelAmong, withFiles } from "./files.js";
import { exampleLink, scriptLink } from "./link.js";
import { Stage } from "./stage.js";

const FIRST_EXAMPLE = "destruction";
const SCRIPT = "script.jnc";
/** Milliseconds without typing, after which an edit is run. */
const PAUSE = 400;
/** Milliseconds for which a passing notice stays. */
const NOTICE_TIME = 4000;
const TOO_LONG = "This script is too long for a link, so keep a copy of it elsewhere.";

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

const address = new Address(() => notify(TOO_LONG, { passes: true }));
const stage = new Stage(find("stage"), module, LiveScene.page(), notify);
const analyser = new Analyser(module);
const editor = new Editor(find("editor"), analyser, {
  onRun: run,
  onEdit() {
    clearTimeout(editTimer);
    editTimer = window.setTimeout(() => stage.edit(editor.text), PAUSE);
    menu.value = "";
    address.save(editor.text);
  },
});

function run() {
  clearTimeout(editTimer);
  stage.start(menu.value ? `${menu.value}.jnc` : SCRIPT, editor.text);
}

async function openLink() {
  const link = await address.read();
  const name = link?.example ?? FIRST_EXAMPLE;
  const example = link?.script === undefined ? (builtIn.get(name) ?? builtIn.get(FIRST_EXAMPLE)) : undefined;
  editor.open(link?.script ?? example?.source ?? "");
  menu.value = example?.name ?? "";
  run();
  if (!link) notify("This link is damaged, or its script is too long.", { passes: true });
  else if (!builtIn.has(name)) notify("This link names no example that is here.", { passes: true });
}

/**
 * Runs the script again with more files. A model among them takes the place of an example or an empty script.
 * @param {import("./files.js").Picked[] | Promise<import("./files.js").Picked[]>} coming
 */
async function addFiles(coming) {
  try {
    const picked = await coming;
    const paths = picked.map(([path]) => path);
    if (paths.length === 0) return;
    stage.files = await withFiles(stage.files, picked);
    analyser.setFiles(stage.files);
    const [model, before] = [modelAmong(stage.files, paths), editor.text];
    const script = model && (menu.value || !before.trim()) ? await stage.scriptFor(SCRIPT, model) : undefined;
    if (script && editor.text === before) {
      editor.open(script);
      menu.value = "";
      address.save(script);
    }
    run();
    const others = paths.length > 1 ? ` and ${paths.length - 1} more` : "";
    notify(`Scripts can read "${model ?? paths[0]}"${others}, until this page is closed.`, { passes: true });
  } catch (error) {
    notify(`These files cannot be added: ${error instanceof Error ? error.message : error}.`, { passes: true });
  }
}

async function share() {
  await address.settled();
  const link = await scriptLink(editor.text).catch(() => null);
  if (link === null) return TOO_LONG;
  try {
    await navigator.clipboard.writeText(new URL(link, location.href).href);
    const lack = Object.keys(stage.files).length > 0 ? " It does not hold your files." : "";
    return `A link to this script is on the clipboard.${lack}`;
  } catch {
    return "Copy this page's address: it leads to this script.";
  }
}

// An example is a new entry in the history, so that Back returns to what was being written.
menu.onchange = async () => {
  const link = exampleLink(menu.value);
  await address.settled();
  if (address.isBehind && !confirm("This script is too long for a link, and will be lost. Open the example?")) menu.value = "";
  else if (location.hash === link) await openLink();
  else location.hash = link;
};
find("run").onclick = run;
const picker = /** @type {HTMLInputElement} */ (find("picker"));
find("files").onclick = () => picker.click();
picker.onchange = () => addFiles([...(picker.files ?? [])].map((file) => [file.name, file])).finally(() => (picker.value = ""));
// These come before the editor's own, which would paste a file's text.
addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault(), true);
addEventListener(
  "drop",
  (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    addFiles(droppedFiles(event.dataTransfer));
  },
  true,
);
find("code").onclick = () => (find("code").ariaPressed = String(find("code").ariaPressed !== "true"));
find("share").onclick = async () => notify(await share(), { passes: true });
addEventListener("beforeunload", (event) => address.isBehind && event.preventDefault());
addEventListener("hashchange", openLink);
await openLink();
