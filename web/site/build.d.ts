// The build defines it.
declare const WASM_BYTES: number;
