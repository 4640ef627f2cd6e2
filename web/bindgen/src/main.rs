//! Writes a Wasm module and its JavaScript bindings into a folder. Usage: WASM DIR

mod reorder;

use std::{error::Error, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, wasm, folder]: [_; 3] = Vec::from_iter(std::env::args_os()).try_into().map_err(|_| "usage: WASM DIR")?;
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(wasm).web(true)?.remove_name_section(true).remove_producers_section(true).generate(&folder)?;
    let module = Path::new(&folder).join("escort_bg.wasm");
    fs::write(&module, reorder::for_gzip(&fs::read(&module)?)?)?;
    Ok(())
}
