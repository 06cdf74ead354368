//! The tabs that are open.

use tungstenite::Message;

use crate::viewer::server::Tab;

#[derive(Default)]
pub struct Clients {
    tabs: Vec<Tab>,
    has_lost_one: bool,
}

impl Clients {
    pub fn admit(&mut self, tab: Tab, mut welcome: impl Iterator<Item = Message>) {
        if welcome.all(|message| tab.send(message)) {
            self.tabs.push(tab);
        }
    }

    pub fn tell(&mut self, message: &Message) {
        self.tell_those(|_| true, message);
    }

    pub fn answer(&mut self, asker: &Tab, message: &Message) {
        self.tell_those(|tab| tab.is(asker), message);
    }

    /// Whether the last tab has gone since this was last asked.
    pub fn has_just_left(&mut self) -> bool {
        std::mem::take(&mut self.has_lost_one) && self.tabs.is_empty()
    }

    fn tell_those(&mut self, is_meant: impl Fn(&Tab) -> bool, message: &Message) {
        let lost = self.tabs.extract_if(.., |tab| is_meant(tab) && !tab.send(message.clone()));
        self.has_lost_one |= lost.count() > 0;
    }
}
