// The game reads files at once, and IndexedDB answers later. So all are read before the game starts.

/** @typedef {{ bytes: Uint8Array, writtenAt: number }} Kept */

const TABLE = "files";

/** @type {Map<string, Kept>} */
const files = new Map();
/** The paths that IndexedDB has yet to hear of. @type {Set<string>} */
const changed = new Set();
/** @type {string | undefined} */
let trouble;

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function answer(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function load() {
  const opening = indexedDB.open("tercio");
  opening.onupgradeneeded = () => opening.result.createObjectStore(TABLE);
  const database = await answer(opening);
  const table = database.transaction(TABLE).objectStore(TABLE);
  const [keys, values] = await Promise.all([answer(table.getAllKeys()), answer(table.getAll())]);
  keys.forEach((path, index) => files.set(String(path), values[index]));
  // Another tab must know of a new save, or it would give one of its own the same name.
  const tabs = new BroadcastChannel("tercio");
  tabs.onmessage = ({ data: [path, file] }) => (file ? files.set(path, file) : files.delete(path));
  return { database, tabs };
}

// A browser may refuse storage to a page. Files then last until it closes.
const storage = await load().catch(() => undefined);

/** One transaction has all the changes of a frame, so a file that is renamed is never lost between its names. */
function keepChanges() {
  const paths = [...changed];
  changed.clear();
  if (!storage) {
    throw new Error("it gives the page no storage");
  }
  const transaction = storage.database.transaction(TABLE, "readwrite");
  transaction.onabort = () => (trouble = transaction.error?.message || "its storage is full");
  for (const path of paths) {
    const file = files.get(path);
    const table = transaction.objectStore(TABLE);
    void (file ? table.put(file, path) : table.delete(path));
    storage.tabs.postMessage([path, file]);
  }
}

/** @param {string} path */
function noteChange(path) {
  if (changed.size === 0) {
    Promise.resolve()
      .then(keepChanges)
      .catch((error) => (trouble = error.message));
  }
  changed.add(path);
}

export function paths() {
  return [...files.keys()];
}

/** @param {string} path */
export function read(path) {
  return files.get(path)?.bytes;
}

/** @param {string} path */
export function writtenAt(path) {
  return files.get(path)?.writtenAt;
}

/**
 * @param {string} path
 * @param {Uint8Array} bytes
 * @param {boolean} lasts
 */
export function write(path, bytes, lasts) {
  files.set(path, { bytes, writtenAt: Date.now() });
  if (lasts) {
    noteChange(path);
  }
}

/** @param {string} path */
export function remove(path) {
  files.delete(path);
  noteChange(path);
}

export function takeTrouble() {
  const taken = trouble;
  trouble = undefined;
  return taken;
}
