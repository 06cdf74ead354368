//! The WebAssembly module of the npm package. `../src/` wraps it in the classes that users see, and has their types.

mod analysis;
mod live_scene;
mod records;
mod scene;
mod values;

use std::collections::BTreeMap;
use std::io;

use jounce::{Error, Example, MotionRuntime, Value};
use wasm_bindgen::prelude::*;

use values::{from_js, to_js};

/// An engine keeps calls on a stack of its own, which is small in a worker and cannot be measured or grown.
const NESTING: usize = 100;

#[wasm_bindgen(raw_module = "../src/error.js")]
extern "C" {
    type JounceError;

    #[wasm_bindgen(constructor)]
    fn new(problems: JsValue) -> JounceError;
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = console, js_name = error)]
    fn log_error(message: &str);
}

/// Without this, all that a panic shows is "unreachable".
#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| log_error(&panic.to_string())));
}

#[wasm_bindgen]
pub fn examples() -> JsValue {
    to_js(&Example::all().map(records::example).collect::<Vec<_>>().into())
}

#[wasm_bindgen]
pub fn example(name: &str) -> Result<JsValue, JsValue> {
    Ok(to_js(&records::example(Example::named(name).map_err(thrown)?)))
}

/// What a script may read and use.
#[wasm_bindgen]
#[derive(Default)]
pub struct Sandbox {
    files: BTreeMap<String, Vec<u8>>,
    limits: jounce::Limits,
    /// Whether no host will send events, so that the check may warn of one that nothing sends.
    pub standalone: bool,
}

#[wasm_bindgen]
impl Sandbox {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add_file(&mut self, name: String, bytes: Vec<u8>) {
        self.files.insert(name, bytes);
    }

    pub fn script_for_model(self, name: &str, path: &str) -> Option<String> {
        self.into_runtime().script_for_model(name, path)
    }

    /// Gives false if there is no such limit.
    pub fn set_limit(&mut self, name: &str, amount: f64) -> bool {
        match name {
            "instructions" => self.limits.instructions = amount as u64,
            "memory" => self.limits.memory = amount as usize,
            "callDepth" => self.limits.call_depth = amount as usize,
            "fileSize" => self.limits.file_size = amount as usize,
            "tasks" => self.limits.tasks = amount as usize,
            "bodies" => self.limits.bodies = amount as usize,
            _ => return false,
        }
        true
    }
}

impl Sandbox {
    fn into_runtime(self) -> MotionRuntime {
        let (mut runtime, files) = (MotionRuntime::new(), self.files);
        let mut limits = self.limits;
        limits.nesting = NESTING;
        runtime.set_limits(limits);
        runtime.set_loader(move |path| {
            let built_in = || Example::file(path).map(Into::into);
            files.get(path).cloned().or_else(built_in).ok_or(io::ErrorKind::NotFound.into())
        });
        if self.standalone {
            runtime.set_standalone();
        }
        runtime
    }
}

fn thrown(error: Error) -> JsValue {
    JounceError::new(to_js(&records::problems(error.problems()))).into()
}

/// The entries of an object, as `Object.entries` gives them.
fn named_values(entries: &JsValue) -> Result<Vec<(String, Value)>, JsValue> {
    let entries: Vec<[Value; 2]> = from_js(entries)?.try_into().map_err(thrown)?;
    entries.into_iter().map(|[name, value]| Ok((name.try_into().map_err(thrown)?, value))).collect()
}
