// Bundles the page, names each file by its hash, and lists them all for the service worker.

import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";

const NAME = "escort.[hash:12]";
const MANIFEST = "app.webmanifest";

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
      const files = new Set(Object.keys(bundle).filter((name) => name.startsWith("escort.")));
      /** @type {(name: string, source: string | Uint8Array) => string} */
      const emit = (name, source) => {
        const hashedName = this.getFileName(this.emitFile({ type: "asset", name, source }));
        files.add(hashedName);
        return hashedName;
      };

      // Vite does not look inside a manifest, so the icons there get their hashes here.
      const manifest = JSON.parse(readFileSync(join(root, MANIFEST), "utf8"));
      for (const icon of manifest.icons) icon.src = emit(icon.src, readFileSync(join(root, icon.src)));
      const manifestName = emit(MANIFEST, JSON.stringify(manifest));
      const page = bundle["index.html"];
      if (page.type === "asset") page.source = String(page.source).replace(MANIFEST, manifestName);

      const source = readFileSync(join(root, "worker.js"), "utf8").replace("FILES = []", `FILES = ${JSON.stringify([...files].sort())}`);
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
