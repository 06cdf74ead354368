//! What a step of the world means to scripts: events, errors and warnings.

use crate::physics::StepReport;
use crate::schedule::Event;
use crate::words::Cx;

pub fn take_in(cx: &mut Cx, report: &StepReport) {
    let queue = &mut cx.scene.schedule.events.queue;
    queue.extend(report.contacts.iter().copied().map(Event::Contact));
    queue.extend(report.separations.iter().map(|(body, other)| Event::Separation(*body, *other)));
    report.removed.iter().for_each(|body| cx.body_removed(*body));
}
