// Files on their way between the player and the game.

/** @typedef {{ path: string, bytes: Uint8Array | undefined }} Arrival */

/** A larger file would not fit in the game's memory. */
const MAX_BYTES = 512 << 20;
/** A download has begun by then. */
const LINK_MILLISECONDS = 60_000;

/** @type {Arrival[]} */
const dropped = [];
/** @type {Arrival[]} */
const chosen = [];

/**
 * All arrive in one frame and in one folder, so that a model or a scenario finds the files that it names.
 * @param {FileList | null | undefined} files
 * @param {Arrival[]} arrivals
 */
async function receive(files, arrivals) {
  const read = async (/** @type {File} */ file) => {
    const buffer = file.size <= MAX_BYTES ? await file.arrayBuffer().catch(() => undefined) : undefined;
    return { path: `opened/${file.name}`, bytes: buffer && new Uint8Array(buffer) };
  };
  arrivals.push(...(await Promise.all(Array.from(files ?? [], read))));
}

export function watchDrops() {
  // An app with no window may run where there is no document.
  globalThis.document?.addEventListener("dragover", (event) => {
    if (event.target instanceof HTMLCanvasElement) {
      event.preventDefault();
    }
  });
  globalThis.document?.addEventListener("drop", (event) => {
    if (event.target instanceof HTMLCanvasElement) {
      event.preventDefault();
      event.target.focus();
      void receive(event.dataTransfer?.files, dropped);
    }
  });
}

/** @param {string} accepted */
export function choose(accepted) {
  const input = Object.assign(document.createElement("input"), { type: "file", accept: accepted, multiple: true });
  input.onchange = () => receive(input.files, chosen);
  input.click();
}

/** @param {boolean} wereChosen */
export function takeArrivals(wereChosen) {
  return (wereChosen ? chosen : dropped).splice(0);
}

/**
 * @param {string} name
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
export function download(name, bytes) {
  const href = URL.createObjectURL(new Blob([bytes]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), LINK_MILLISECONDS);
}

/** @param {number} milliseconds */
export function localDate(milliseconds) {
  return new Date(milliseconds).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
}
