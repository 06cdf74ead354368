//! The language server's analysis, with offsets in UTF-16 units.

use jounce::{Completion, CompletionKind, ScriptAnalysis, Value};
use wasm_bindgen::prelude::*;

use crate::Sandbox;
use crate::records::{problems, utf16_offset};
use crate::values::to_js;

#[wasm_bindgen]
pub struct Analysis(ScriptAnalysis);

#[wasm_bindgen]
impl Analysis {
    #[wasm_bindgen(constructor)]
    pub fn new(sandbox: Sandbox, name: &str, source: &str) -> Self {
        Self(ScriptAnalysis::new(sandbox.into_runtime(), name, source))
    }

    pub fn problems(&self) -> JsValue {
        to_js(&problems(self.0.problems()))
    }

    pub fn completions(&self, offset: usize) -> JsValue {
        let (replaced, offers) = self.0.completions(self.byte_offset(offset));
        self.spanning(replaced, ("options", Value::Vector(offers.into_iter().map(completion).collect())))
    }

    pub fn hover(&self, offset: usize) -> JsValue {
        let found = self.0.hover(self.byte_offset(offset));
        found.map_or(JsValue::NULL, |(bytes, text)| self.spanning(bytes, ("markdown", text.into())))
    }
}

impl Analysis {
    fn byte_offset(&self, offset: usize) -> usize {
        let (text, mut units) = (self.0.text(), 0);
        let is_beyond = |character: char| {
            units += character.len_utf16();
            units > offset
        };
        text.find(is_beyond).unwrap_or(text.len())
    }

    fn spanning(&self, bytes: std::ops::Range<usize>, answer: (&str, Value)) -> JsValue {
        let [from, to] = [bytes.start, bytes.end].map(|offset| utf16_offset(self.0.text(), offset));
        to_js(&Value::record([("from", from), ("to", to), answer]))
    }
}

fn completion(offer: Completion) -> Value {
    // These are the names that CodeMirror has icons for.
    let kind = match offer.kind {
        CompletionKind::Variable => "variable",
        CompletionKind::Value => "constant",
        CompletionKind::Function => "function",
        CompletionKind::Syntax => "keyword",
        CompletionKind::Option => "property",
        _ => "text",
    };
    Value::record([
        ("label", offer.text.into()),
        ("type", kind.into()),
        ("detail", offer.detail.into()),
        ("doc", offer.doc.into()),
    ])
}
