//! What the run on show has printed, by step, so that it goes when its steps do.

use std::collections::VecDeque;

use super::PageMessage;
use super::protocol::Notice;

/// The bytes that a new tab is given, and that any is sent at once.
const MAX_BYTES: usize = 64 << 10;

#[derive(Default)]
pub struct PrintLog {
    parts: VecDeque<(u64, String)>,
    bytes: usize,
    /// How many of the last parts have yet to be sent.
    unsent: usize,
}

impl PrintLog {
    pub fn print(&mut self, step: u64, text: &str) {
        if text.is_empty() {
            return;
        }
        let text = &text[text.floor_char_boundary(text.len().saturating_sub(MAX_BYTES))..];
        while self.bytes + text.len() > MAX_BYTES
            && let Some((_, oldest)) = self.parts.pop_front()
        {
            self.bytes -= oldest.len();
        }
        self.parts.push_back((step, text.to_owned()));
        self.bytes += text.len();
        self.unsent = self.parts.len().min(self.unsent + 1);
    }

    pub fn forget_after(&mut self, step: u64) {
        self.unsent = self.parts.iter().rev().take(self.unsent).filter(|(at, _)| *at <= step).count();
        self.parts.retain(|(at, _)| *at <= step);
        self.bytes = self.parts.iter().map(|(_, text)| text.len()).sum();
    }

    pub fn take_unsent(&mut self) -> Option<PageMessage> {
        let unsent = std::mem::take(&mut self.unsent);
        self.last(unsent)
    }

    pub fn whole(&self) -> Option<PageMessage> {
        self.last(self.parts.len())
    }

    fn last(&self, count: usize) -> Option<PageMessage> {
        let parts = || self.parts.range(self.parts.len() - count..);
        (count > 0).then(|| {
            let text = parts().map(|(_, text)| text.as_str()).collect();
            let parts = parts().map(|(step, text)| (*step, text.encode_utf16().count())).collect();
            Notice::Output { text, parts }.message()
        })
    }
}
