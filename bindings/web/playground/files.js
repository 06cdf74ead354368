// The files that the user picks or drops, for scripts to read. They stay in this page's memory.

/** @import { Files } from "./sandbox.js" */
/** @typedef {[path: string, file: File]} Picked */

/** Each worker is sent a copy, so more bytes than this in all are refused. */
const MAX_BYTES = 256 << 20;
const MAX_FILES = 5000;
/** The bytes of an XML file in which its root element is looked for. */
const HEAD = 4096;

/**
 * The files of a drop, with those in its folders. Call it before the event ends.
 * @param {DataTransfer} transfer
 * @returns {Promise<Picked[]>}
 */
export async function droppedFiles(transfer) {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  /** @type {Picked[]} */
  const picked = entries.length > 0 ? [] : [...transfer.files].map((file) => [file.name, file]);
  for (let entry; picked.length <= MAX_FILES && (entry = entries.pop()); ) {
    if (entry.name.startsWith(".")) continue;
    if (entry.isDirectory) {
      entries.push(...(await entriesOf(/** @type {FileSystemDirectoryEntry} */ (entry))));
    } else {
      const file = /** @type {FileSystemFileEntry} */ (entry);
      picked.push([file.fullPath.slice(1), await new Promise((resolve, reject) => file.file(resolve, reject))]);
    }
  }
  return picked;
}

/** @param {FileSystemDirectoryEntry} folder */
async function entriesOf(folder) {
  const [reader, entries] = [folder.createReader(), /** @type {FileSystemEntry[]} */ ([])];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const more = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (more.length === 0) return entries;
    entries.push(...more);
  }
}

/**
 * @param {Files} files
 * @param {Picked[]} picked They replace any of their paths.
 * @returns {Promise<Files>}
 */
export async function withFiles(files, picked) {
  const sizes = new Map(Object.entries(files).map(([path, bytes]) => [path, bytes.length]));
  for (const [path, file] of picked) sizes.set(path, file.size);
  if (sizes.size > MAX_FILES || [...sizes.values()].reduce((sum, size) => sum + size, 0) > MAX_BYTES) {
    throw new RangeError(`the playground holds at most ${MAX_FILES} files and ${MAX_BYTES >> 20} MiB`);
  }
  const read = picked.map(async ([path, file]) => [path, new Uint8Array(await file.arrayBuffer())]);
  return { ...files, ...Object.fromEntries(await Promise.all(read)) };
}

/**
 * Of these paths, the shortest that is a URDF or MJCF file's.
 * @param {Files} files
 * @param {string[]} paths
 */
export function modelAmong(files, paths) {
  const head = (/** @type {string} */ path) => new TextDecoder().decode(files[path].subarray(0, HEAD)).replaceAll("\0", "");
  const models = paths.filter((path) => /\.(urdf|mjcf)$/i.test(path) || (/\.xml$/i.test(path) && /<(mujoco|robot)\b/.test(head(path))));
  return models.sort((a, b) => a.length - b.length || (a < b ? -1 : 1)).at(0);
}
