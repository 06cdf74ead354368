//! The browser tabs that are open. Each is a queue of messages, so a slow tab never makes the scene wait, and
//! whatever carries them, such as a WebSocket, stays outside.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};

/// Bytes. There is room for a whole film and its ghost.
const MAX_BACKLOG: usize = 256 << 20;

/// What the live viewer's page is sent.
#[derive(Clone, Debug, PartialEq)]
pub enum PageMessage {
    /// JSON, to send as a string.
    Text(Arc<str>),
    /// A part of the recorded run, to send as bytes.
    Binary(Arc<[u8]>),
}

/// What comes from the pages.
pub enum Arrival {
    /// A tab has opened.
    Joined(Tab),
    /// It has sent a request, as JSON.
    Said(Tab, String),
}

/// The viewer's end of a tab's queue.
#[derive(Clone)]
pub struct Tab {
    queue: Sender<PageMessage>,
    backlog: Arc<AtomicUsize>,
}

/// The transport's end.
pub struct TabQueue {
    queue: Receiver<PageMessage>,
    backlog: Arc<AtomicUsize>,
}

impl PageMessage {
    fn cost(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Text(text) => text.len(),
                Self::Binary(bytes) => bytes.len(),
            }
    }
}

impl Tab {
    /// Both ends of an empty queue.
    pub fn new() -> (Self, TabQueue) {
        let ((sender, receiver), backlog) = (channel(), Arc::<AtomicUsize>::default());
        (Self { queue: sender, backlog: backlog.clone() }, TabQueue { queue: receiver, backlog })
    }

    /// Gives `false` if the tab has closed or is too far behind. It must then be dropped, having missed this.
    #[must_use]
    fn send(&self, message: PageMessage) -> bool {
        self.backlog.fetch_add(message.cost(), Ordering::Relaxed) <= MAX_BACKLOG
            && self.queue.send(message).is_ok()
    }

    fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.backlog, &other.backlog)
    }
}

impl TabQueue {
    /// Those that are waiting. `None` means that one has been refused, so that the tab must start afresh.
    pub fn messages(&self) -> impl Iterator<Item = Option<PageMessage>> {
        self.queue.try_iter().map(|message| {
            (self.backlog.fetch_sub(message.cost(), Ordering::Relaxed) <= MAX_BACKLOG).then_some(message)
        })
    }
}

#[derive(Default)]
pub struct Clients {
    tabs: Vec<Tab>,
    has_lost_one: bool,
}

impl Clients {
    pub fn admit(&mut self, tab: Tab, mut welcome: impl Iterator<Item = PageMessage>) {
        if welcome.all(|message| tab.send(message)) {
            self.tabs.push(tab);
        }
    }

    pub fn tell(&mut self, message: &PageMessage) {
        self.tell_those(|_| true, message);
    }

    pub fn answer(&mut self, asker: &Tab, message: &PageMessage) {
        self.tell_those(|tab| tab.is(asker), message);
    }

    /// Whether the last tab has gone since this was last asked.
    pub fn has_just_left(&mut self) -> bool {
        std::mem::take(&mut self.has_lost_one) && self.tabs.is_empty()
    }

    fn tell_those(&mut self, is_meant: impl Fn(&Tab) -> bool, message: &PageMessage) {
        let lost = self.tabs.extract_if(.., |tab| is_meant(tab) && !tab.send(message.clone()));
        self.has_lost_one |= lost.count() > 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tab_that_takes_nothing_is_refused_once_its_backlog_is_full() {
        let ((tab, _outbox), mebibyte) = (Tab::new(), PageMessage::Binary(vec![0; 1 << 20].into()));
        assert_eq!((0..1000).take_while(|_| tab.send(mebibyte.clone())).count(), 256);
    }
}
