// Checks the browser, fetches the game with a progress bar, and starts it.

/**
 * What `tools/build_web` has made. Its folder is named after its content, so no cache can mix two releases.
 * @typedef {{ folder: string, bytes: number }} Release
 */

/** A module whose one instruction is of SIMD. */
const SIMD_SAMPLE = [0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 8, 1, 6, 0, 65, 0, 253, 15, 11];

/** @param {string} selector */
const element = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const progress = /** @type {HTMLProgressElement} */ (element("progress"));
let hasStopped = false;

/**
 * Only the first cause is shown. It may quote the address, so it is set as text.
 * @param {string} cause
 */
function stop(cause) {
  if (hasStopped) {
    return;
  }
  hasStopped = true;
  element("#status").textContent = cause;
  element("#cover").hidden = false;
  element("#again").hidden = false;
  progress.hidden = true;
}

/** The graphics adapter's name, if it has WebGL2. */
function findAdapter() {
  const gl = document.createElement("canvas").getContext("webgl2");
  const details = gl?.getExtension("WEBGL_debug_renderer_info");
  return gl ? String(gl.getParameter(details?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER)) : undefined;
}

/** @param {string} address */
async function fetchWell(address) {
  const response = await fetch(address, { cache: "no-cache" });
  if (!response.ok) {
    throw new Error(`the server answered ${response.status} for ${address}`);
  }
  return response;
}

/**
 * The page unpacks the game itself, so the server need not compress anything.
 * @param {Release} release
 */
async function fetchGame({ folder, bytes }) {
  const { body } = await fetchWell(`${folder}/tercio.data`);
  progress.max = bytes;
  const counter = new TransformStream({
    transform(chunk, stream) {
      progress.value += chunk.length;
      stream.enqueue(chunk);
    },
  });
  const unpacked = body?.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
  return new Response(unpacked).arrayBuffer();
}

/**
 * The game takes every key that reaches its canvas. These are the browser's: reload, the address, full screen, the
 * developer tools and the clipboard.
 * @param {KeyboardEvent} event
 */
function isTheBrowsers({ key, ctrlKey, metaKey, shiftKey, altKey }) {
  // Windows reports AltGr as Ctrl with Alt.
  const isShortcut = metaKey || (ctrlKey && !altKey);
  const letters = ["r", "l", "c", "x", "v", ...(shiftKey ? ["i"] : [])];
  return key === "F5" || key === "F11" || (isShortcut && letters.includes(key.toLowerCase()));
}

async function start() {
  const adapter = findAdapter();
  if (adapter === undefined) {
    return stop("This game needs WebGL2, which this browser lacks or has switched off.");
  }
  if (!globalThis.DecompressionStream || !globalThis.WebAssembly?.validate(new Uint8Array(SIMD_SAMPLE))) {
    return stop("This game needs WebAssembly with SIMD. Browsers have had that since 2023.");
  }
  /** @type {Release} */
  const release = await (await fetchWell("release.json")).json();
  const [game, bytes] = await Promise.all([import(`./${release.folder}/tercio.js`), fetchGame(release)]);
  element("#status").textContent = "Starting…";
  await game.default({ module_or_path: bytes });
  addEventListener("keydown", (event) => isTheBrowsers(event) && event.stopPropagation(), { capture: true });
  addEventListener("error", () => stop("The game has stopped on an error. Your saves are kept."));
  element("#game").addEventListener("webglcontextlost", () => stop("The browser has taken the graphics away."));
  const parameters = new URLSearchParams(location.search);
  game.play({
    adapter,
    parameter: (/** @type {string} */ name) => parameters.get(name) ?? undefined,
    reveal() {
      element("#cover").hidden = !hasStopped;
      element("#game").focus();
    },
  });
}

start().catch((error) => stop(typeof error === "string" ? error : `The game could not be loaded: ${error.message}.`));
