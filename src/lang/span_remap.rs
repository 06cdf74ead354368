//! A source map for hot reload: from the spans of code that survives a reload to their spans in the new text.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::source::{Source, SourceId, Span};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SpanRemap {
    spans: BTreeMap<Span, Span>,
    sources: BTreeMap<SourceId, Arc<Source>>,
}

impl SpanRemap {
    /// Notes that the parts of a form which were compiled at `from` now stand at `to`, in `source`.
    pub fn add(&mut self, from: &[Span], to: &[Span], source: &Arc<Source>) {
        let pairs = from.iter().copied().zip(to.iter().copied());
        self.spans.extend(pairs.filter(|(from, to)| from != to && to.source == source.id));
        self.sources.entry(source.id).or_insert_with(|| source.clone());
    }

    pub fn follow(&self, span: Span) -> Option<(&Arc<Source>, Span)> {
        let span = self.spans.get(&span).copied().unwrap_or(span);
        Some((self.sources.get(&span.source)?, span))
    }
}
