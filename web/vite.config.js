// Bundles the page, names each file by its hash, and lists them all for the service worker.

import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";

const NAME = "escort.[hash:12]";

/** @returns {import("vite").Plugin} */
function escort() {
  let root = "";
  return {
    name: "escort",
    config(config) {
      root = config.root ?? "";
      return { define: { WASM_BYTES: statSync(join(root, "escort_bg.wasm")).size } };
    },
    // The page's styles are emitted by then.
    enforce: "post",
    generateBundle(_, bundle) {
      const files = Object.keys(bundle).filter((name) => name.startsWith("escort."));
      const source = readFileSync(join(root, "worker.js"), "utf8").replace("FILES = []", `FILES = ${JSON.stringify(files.sort())}`);
      this.emitFile({ type: "asset", fileName: "worker.js", source });
    },
  };
}

/** @type {import("vite").UserConfig} */
export default {
  base: "./",
  plugins: [escort()],
  build: {
    assetsInlineLimit: 0,
    modulePreload: false,
    rolldownOptions: { output: { hashCharacters: "hex", entryFileNames: `${NAME}.js`, assetFileNames: `${NAME}[extname]` } },
  },
};
