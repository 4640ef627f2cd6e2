//! Writes a Wasm module and its JavaScript bindings into a folder. Usage: WASM DIR

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, wasm, folder]: [_; 3] = Vec::from_iter(std::env::args_os()).try_into().map_err(|_| "usage: WASM DIR")?;
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(wasm).web(true)?.remove_name_section(true).remove_producers_section(true).generate(folder)?;
    Ok(())
}
