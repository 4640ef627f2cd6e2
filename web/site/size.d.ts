// The build generates it.
export const WASM_BYTES: number;
