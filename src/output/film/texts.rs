//! The scripts of a scene, and the forms in them that are under way.

use std::sync::Arc;

use serde::Serialize;

use crate::lang::source::{Source, Span};
use crate::runtime::{MotionRuntime, Place};

#[derive(Default)]
pub struct SourceTracker {
    /// The text of a scene that has no file, such as `eval`'s.
    loose: Option<Arc<Source>>,
}

impl SourceTracker {
    pub fn take(&mut self, runtime: &MotionRuntime) -> (Vec<Arc<Source>>, Vec<Span>) {
        let (mut sources, places) = (runtime.scripts(), runtime.places_under_way());
        if sources.is_empty() {
            self.loose = self.loose.take().or_else(|| Some(places.first()?.source().clone()));
            sources.extend(self.loose.clone());
        }
        let within = |place: &Place| {
            let (own, range) = (place.source(), place.range());
            let source = sources.iter().find(|source| is_same(source, own))?;
            Some(Span { source: source.id, start: range.start as u32, end: range.end as u32 })
        };
        let mut running: Vec<Span> = places.iter().filter_map(within).collect();
        running.sort_unstable();
        running.dedup();
        (sources, running)
    }
}

pub fn is_same(a: &Source, b: &Source) -> bool {
    a.name == b.name && (Arc::ptr_eq(&a.text, &b.text) || a.text == b.text)
}

/// Tells one version of a text from another, even across a seek, after which ids are given out again.
pub fn digest(source: &Source) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    [&source.name, &source.text].iter().for_each(|text| hasher.update(text.as_bytes()));
    hasher.finalize()
}

/// A form, in the UTF-16 units by which JavaScript counts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct FormRange {
    digest: u32,
    start: usize,
    end: usize,
}

impl FormRange {
    pub fn new(source: &Source, span: Span) -> Self {
        let units =
            |end: u32| source.text[..source.text.floor_char_boundary(end as usize)].encode_utf16().count();
        Self { digest: digest(source), start: units(span.start), end: units(span.end) }
    }
}
