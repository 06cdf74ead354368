//! The live viewer's session.

use jounce::PageMessage;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;

use crate::Sandbox;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn milliseconds() -> f64;
}

#[wasm_bindgen]
pub struct LiveScene(jounce::LiveScene);

#[wasm_bindgen]
impl LiveScene {
    #[wasm_bindgen(constructor)]
    pub fn new(sandbox: Sandbox) -> Self {
        Self(jounce::LiveScene::new(sandbox.into_runtime(), || milliseconds() / 1000.0))
    }

    pub fn page() -> String {
        jounce::LiveScene::page()
    }

    /// Gives whether it has loaded. If not, the page shows why.
    pub fn set_source(&mut self, name: &str, source: &str) -> bool {
        self.0.set_source(name, source).is_ok()
    }

    pub fn receive(&mut self, request: &str) {
        self.0.receive(request);
    }

    pub fn update(&mut self) -> Array {
        let to_js = |message: PageMessage| match message {
            PageMessage::Text(text) => JsValue::from_str(&text),
            PageMessage::Binary(bytes) => Uint8Array::from(&*bytes).buffer().into(),
        };
        self.0.update().into_iter().map(to_js).collect()
    }

    pub fn is_playing(&self) -> bool {
        self.0.is_playing()
    }
}
