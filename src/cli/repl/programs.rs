//! Programs as the user knows them: by number.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use super::Outcome;
use super::console::{abridged, seconds};
use super::session::{PROMPT, Repl};
use crate::lang::wording::counted;
use crate::runtime::{
    Activity, ActivityState as State, Error, MotionRuntime, Place, ProgramHandle, ProgramInfo, Returned,
};

/// A form that starts more programs than this gets one note for them all.
const MAX_ANNOUNCED: usize = 4;
/// A list of bodies or programs within a note is cut to this many.
const MAX_NAMED: usize = 5;
const MAX_ACTIVITIES: usize = 8;

#[derive(Default)]
pub struct ProgramNumbers {
    /// Those that have ended stay, as a seek may bring them back.
    numbers: BTreeMap<ProgramHandle, usize>,
    last_number: usize,
    announced: Vec<(usize, ProgramHandle)>,
    /// Those that were announced and are running, and whose end is therefore news.
    pub watched: Vec<(usize, ProgramHandle)>,
}

impl ProgramNumbers {
    /// Numbers the running programs that have no number yet, and gives them.
    pub fn number_new(&mut self, runtime: &MotionRuntime) -> Vec<(usize, ProgramHandle)> {
        let unknown = runtime.programs().into_iter().filter(|program| !self.numbers.contains_key(program));
        let new: Vec<_> = (self.last_number + 1..).zip(unknown).collect();
        self.last_number += new.len();
        self.numbers.extend(new.iter().map(|(number, program)| (*program, *number)));
        new
    }

    /// Call when time has jumped, or a step may have started a program for the second time.
    pub fn watch_running(&mut self, runtime: &MotionRuntime) {
        self.watched.clone_from(&self.announced);
        self.watched.retain(|(_, program)| runtime.is_running(*program));
    }

    /// Forgets all but the first so many programs that were made, as others will have their handles.
    pub fn forget_after(&mut self, made: u32) {
        self.numbers.retain(|program, _| program.is_among_first(made));
        self.announced.retain(|(_, program)| program.is_among_first(made));
    }

    pub fn number_of(&self, program: ProgramHandle) -> Option<usize> {
        self.numbers.get(&program).copied()
    }

    /// The running program whose number is typed.
    pub fn find(&self, runtime: &MotionRuntime, typed: &str) -> Option<ProgramHandle> {
        let (program, _) = self.numbers.iter().find(|(_, number)| typed.parse() == Ok(**number))?;
        runtime.is_running(*program).then_some(*program)
    }

    fn describe(&self, runtime: &MotionRuntime) -> BTreeMap<usize, ProgramInfo> {
        let described =
            |(program, number): (&ProgramHandle, &usize)| Some((*number, runtime.describe(*program)?));
        self.numbers.iter().filter_map(described).collect()
    }
}

impl Repl<'_> {
    /// Announces what a form has left running: its own program, and any that were made after it.
    pub fn tell_of_started(&mut self, own: Option<ProgramHandle>) {
        let mut new = self.numbering.number_new(&self.runtime);
        new.retain(|(_, program)| Some(*program) >= own);
        let (Some((first, _)), Some((last, _))) = (new.first(), new.last()) else { return };
        if new.len() > MAX_ANNOUNCED {
            self.console.note(format!("programs {first} to {last} have started"));
        } else {
            let all = self.numbering.describe(&self.runtime);
            for (number, _) in &new {
                announcement(*number, &all).into_iter().for_each(|note| self.console.note(note));
            }
            self.numbering.announced.extend(&new);
            self.numbering.watched.extend(new);
        }
        self.tell_how_to_run();
    }

    /// `finished` has the values of those that were typed as forms.
    pub fn tell_of_ended(&mut self, finished: &[(ProgramHandle, Option<Returned>)]) {
        for (number, program) in
            self.numbering.watched.extract_if(.., |(_, program)| !self.runtime.is_running(*program))
        {
            let end = match finished.iter().find(|(ended, _)| *ended == program) {
                Some((_, None)) => "has failed".to_owned(),
                Some((_, Some(value))) if !value.is_nil() => {
                    format!("has ended, and gave {}", self.runtime.brief(*value))
                }
                _ => "has ended".to_owned(),
            };
            self.console.note(format!("program {number} {end}"));
        }
    }

    /// Lists those that match a filter, which all do if it is empty.
    pub fn list_programs(&mut self, filter: &str) -> Outcome {
        self.numbering.number_new(&self.runtime);
        let mut shown = self.numbering.describe(&self.runtime);
        let (all, lower_case) = (shown.len(), filter.to_lowercase());
        shown.retain(|number, program| filter.is_empty() || is_match(*number, program, &lower_case));
        for (number, program) in &shown {
            self.console.line(&listing(*number, program));
        }
        if all == 0 {
            self.console.note("no program is running");
        } else if !filter.is_empty() {
            let (programs, filter) = (counted(all, "program"), abridged(filter, 40));
            self.console.note(format!("`{filter}` matches {} of {programs}", shown.len()));
        }
        Ok(())
    }

    pub fn stop_programs(&mut self, which: &str) -> Outcome {
        self.numbering.number_new(&self.runtime);
        let chosen = |(_, number): &(&ProgramHandle, &usize)| which == "all" || which.parse() == Ok(**number);
        let mut chosen_programs: Vec<ProgramHandle> =
            self.numbering.numbers.iter().filter(chosen).map(|(program, _)| *program).collect();
        chosen_programs.retain(|program| self.runtime.is_running(*program));
        if chosen_programs.is_empty() && which != "all" {
            let hint = "`:programs` lists their numbers, and `:stop all` stops them all";
            return Err(Error::new(format!("there is no program {}", abridged(which, 40)), hint));
        }
        self.numbering.watched.retain(|(_, program)| !chosen_programs.contains(program));
        chosen_programs.iter().rev().for_each(|program| self.runtime.stop(*program));
        self.show_pending();
        self.console.note(match which {
            "all" => format!("stopped {}", counted(chosen_programs.len(), "program")),
            _ => format!("stopped program {which}"),
        });
        Ok(())
    }
}

/// That a program has started, and which others drive the bodies that it drives or is bound to.
fn announcement(number: usize, all: &BTreeMap<usize, ProgramInfo>) -> Vec<String> {
    let Some(program) = all.get(&number) else { return Vec::new() };
    let mut first = format!("program {number}{} has started", name_of(program));
    if !program.drives.is_empty() {
        let _ =
            write!(first, ", and drives {}", listed(program.drives.iter().map(|body| format!("\"{body}\""))));
    }
    let bodies: BTreeSet<&String> = program.drives.union(&program.targets).collect();
    let rivalry = |body: &String| {
        let rivals = all.range(..number).filter(|(_, other)| other.drives.contains(body));
        let rivals: Vec<String> = rivals.map(|(number, _)| number.to_string()).collect();
        match &rivals[..] {
            [] => None,
            [rival] => Some(format!("program {rival} also drives \"{body}\"; `:stop {rival}` stops it")),
            _ => Some(format!("programs {} also drive \"{body}\"", listed(rivals.into_iter()))),
        }
    };
    std::iter::once(first).chain(bodies.into_iter().filter_map(rivalry).take(MAX_NAMED)).collect()
}

/// A number matches the program that has it. Other text is looked for in its name, its bodies and its forms.
fn is_match(number: usize, program: &ProgramInfo, lower_case: &str) -> bool {
    if let Ok(wanted) = lower_case.parse::<usize>() {
        return number == wanted;
    }
    let has_it = |text: &str| text.to_lowercase().contains(lower_case);
    let is_at = |place: &Place| has_it(place.text()) || has_it(&whereabouts(place));
    program.name.iter().chain(&program.drives).chain(&program.targets).any(|name| has_it(name))
        || program.place.iter().any(is_at)
        || program.activities.iter().any(|form| has_it(&phrase(&form.state)) || form.place.iter().any(is_at))
}

fn listing(number: usize, program: &ProgramInfo) -> String {
    let form =
        program.place.as_ref().map(|place| format!("{}{}", abridged(place.text(), 64), whereabouts(place)));
    let mut text = format!("{number:<2} {}", form.unwrap_or_else(|| name_of(program).trim().to_owned()));
    for Activity { state, place } in program.activities.iter().take(MAX_ACTIVITIES) {
        let _ = write!(text, "\n     {}", phrase(state));
        // The form above need not be shown twice.
        let is_whole =
            |place: &&Place| program.place.as_ref().is_some_and(|whole| whole.text() == place.text());
        if let Some(place) = place.as_ref().filter(|place| !is_whole(place)) {
            let link = if matches!(state, State::Recording(_)) { "as" } else { "in" };
            let _ = write!(text, " {link} {}{}", abridged(place.text(), 44), whereabouts(place));
        }
    }
    if let more @ 1.. = program.activities.len().saturating_sub(MAX_ACTIVITIES) {
        let _ = write!(text, "\n     and {more} more");
    }
    text
}

fn phrase(state: &State) -> String {
    match state {
        State::Timed(f64::INFINITY) => "waits for ever".into(),
        State::Timed(0.0) | State::NextStep => "waits for the next step".into(),
        State::Timed(left) => format!("waits {} more", seconds(*left)),
        State::Test => "waits for its test".into(),
        State::Event(kind) => format!("waits for :{kind}"),
        State::Every(period) => format!("repeats every {}", seconds(*period)),
        State::Watching { is_on: true } => "is switched on".into(),
        State::Watching { is_on: false } => "waits to switch on".into(),
        State::Recording(name) => format!("records \"{name}\""),
        State::EachStep => "runs each step".into(),
        State::Acting { body: Some(body), holds: true } => format!("holds, driving \"{body}\""),
        State::Acting { body: Some(body), holds: false } => format!("drives \"{body}\""),
        State::Acting { body: None, holds: true } => "holds an action".to_owned(),
        State::Acting { body: None, holds: false } => "runs an action".to_owned(),
    }
}

/// The file and line of a place. What was typed is known by its text alone.
pub fn whereabouts(place: &Place) -> String {
    if place.file() == PROMPT { String::new() } else { format!(" at {}:{}", place.file(), place.line()) }
}

fn name_of(program: &ProgramInfo) -> String {
    program.name.as_ref().map(|name| format!(" \"{name}\"")).unwrap_or_default()
}

/// As in `a, b and c`.
fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(MAX_NAMED);
    let mut items: Vec<String> =
        items.take(MAX_NAMED).chain((more > 0).then(|| format!("{more} more"))).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}
