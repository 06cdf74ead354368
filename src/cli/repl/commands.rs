//! The commands. `:help`, completion and hints all come from the one table.

use std::path::PathBuf;

use super::Outcome;
use super::clock::Playback;
use super::console::{abridged, seconds};
use super::session::Repl;
use crate::cli::run::{OutputFile, ReadFiles};
use crate::cli::text_table::{actuator_table, body_table, influence_table};
use crate::ide::KnownNames;
use crate::lang::diagnostic::nearest;
use crate::lang::read::{TokenKind, parse_quantity, tokens};
use crate::lang::units::Dimension;
use crate::runtime::{Body, Error};

pub struct Command {
    /// With its colon.
    pub name: &'static str,
    /// As `:help` shows it. It is empty if there is none, and ends in `?` if it may be left out.
    pub argument: &'static str,
    pub offers: Offers,
    pub summary: &'static str,
    run: fn(&mut Repl, &str) -> Outcome,
}

/// What Tab offers for a command's argument.
#[derive(Clone, Copy)]
pub enum Offers {
    Choices(&'static [&'static str]),
    Words,
    Bodies,
    Files,
}

const NOTHING: Offers = Offers::Choices(&[]);

const fn command(
    name: &'static str,
    argument: &'static str,
    offers: Offers,
    summary: &'static str,
    run: fn(&mut Repl, &str) -> Outcome,
) -> Command {
    Command { name, argument, offers, summary, run }
}

pub const COMMANDS: &[Command] = &[
    command(":run", "T", NOTHING, "advance the clock by a time, such as 2s", run_for),
    command(":step", "N?", NOTHING, "advance the clock by one step, or N", step),
    command(":play", "", NOTHING, "let the clock run in real time while you type", play),
    command(":pause", "", NOTHING, "stop the clock", pause),
    command(":rewind", "T", NOTHING, "go back by a time, programs included", rewind),
    command(":seek", "T", NOTHING, "go to a time, earlier or later", |repl, time| {
        repl.seek(time_for(":seek", time)?)
    }),
    command(
        ":programs",
        "TEXT?",
        Offers::Bodies,
        "list what each program, or each that matches, waits for",
        |repl, text| repl.list_programs(text),
    ),
    command(
        ":locals",
        "N?",
        NOTHING,
        "list the locals of a program, or those of the breakpoint",
        |repl, which| repl.list_locals(which),
    ),
    command(":stop", "N|all", Offers::Choices(&["all"]), "stop a program, or all of them", |repl, which| {
        repl.stop_programs(which)
    }),
    command(":bodies", "", NOTHING, "list the bodies", bodies),
    command(":actuators", "", NOTHING, "list the actuators", actuators),
    command(":why", "NAME?", Offers::Bodies, "list what acted on a body in the last step", why),
    command(":plot", "EXPR T", Offers::Words, "advance the clock by a time, and plot a form's value", plot),
    command(":target", "NAME?", Offers::Bodies, "bind what you type to a body, or to none", target),
    command(":doc", "WORD", Offers::Words, "explain a word", explain),
    command(":load", "FILE", Offers::Files, "load a file, in place of its earlier version", |repl, path| {
        repl.load(&path_of(path))
    }),
    command(":save", "FILE", Offers::Files, "save the session as a take, which `jounce run` replays", save),
    command(":view", "", NOTHING, "show the scene in a browser, where you can act on it too", |repl, _| {
        repl.view()
    }),
    command(":reset", "", NOTHING, "go back to time 0, keeping definitions and loaded files", |repl, _| {
        repl.reset()
    }),
    command(":help", "", NOTHING, "list the commands", help),
    command(":quit", "", NOTHING, "leave, as Ctrl-D does", quit),
];

impl Command {
    pub fn find(name: &str) -> Option<&'static Self> {
        COMMANDS.iter().find(|command| command.name == name)
    }

    pub fn usage(&self) -> String {
        format!("{} {}", self.name, self.argument).trim_end().to_owned()
    }
}

pub fn obey(session: &mut Repl, line: &str) -> Outcome {
    let comment = tokens(line).find(|token| token.kind == TokenKind::Comment);
    let line = line[..comment.map_or(line.len(), |comment| comment.range().start)].trim();
    let (name, argument) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let command = Command::find(name).ok_or_else(|| unknown(name))?;
    let mistake = match (command.argument, argument.trim()) {
        ("", given) if !given.is_empty() => "takes no argument",
        (wanted, "") if !wanted.is_empty() && !wanted.ends_with('?') => "needs an argument",
        (_, given) => return (command.run)(session, unquoted(given)),
    };
    Err(Error::new(
        format!("`{name}` {mistake}"),
        format!("write `{}` to {}", command.usage(), command.summary),
    ))
}

fn unquoted(text: &str) -> &str {
    text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(text)
}

fn unknown(name: &str) -> Error {
    let names = || COMMANDS.iter().map(|command| command.name);
    let begun = names().find(|known| name.len() > 1 && known.starts_with(name));
    let hint = match begun.or_else(|| nearest(name, names())) {
        Some(near) => format!("did you mean `{near}`?"),
        None => "`:help` lists the commands".to_owned(),
    };
    Error::new(format!("there is no command `{}`", abridged(name, 40)), hint)
}

fn time_for(command: &str, time: &str) -> Result<f64, Error> {
    match parse_quantity(time) {
        Some((time, unit)) if time >= 0.0 && unit.is_none_or(|unit| unit.dimension() == Dimension::TIME) => {
            Ok(time)
        }
        _ => Err(Error::new(
            format!("`{command}` takes a time of zero or more, but this is `{}`", abridged(time, 40)),
            format!("write `{command} 2s` or `{command} 500ms`"),
        )),
    }
}

fn run_for(session: &mut Repl, time: &str) -> Outcome {
    session.run_for(time_for(":run", time)?);
    Ok(())
}

fn plot(session: &mut Repl, argument: &str) -> Outcome {
    let parts = argument.rsplit_once(char::is_whitespace);
    let (expr, time) = parts.filter(|(_, time)| parse_quantity(time).is_some()).ok_or_else(|| {
        Error::new("`:plot` takes a form and then a time", "write `:plot (height \"Ball\") 2s`")
    })?;
    session.plot(expr.trim(), time_for(":plot EXPR", time)?)
}

fn rewind(session: &mut Repl, time: &str) -> Outcome {
    session.seek((session.runtime.time() - time_for(":rewind", time)?).max(0.0))
}

fn step(session: &mut Repl, count: &str) -> Outcome {
    let count = if count.is_empty() { "1" } else { count };
    match parse_quantity(count) {
        Some((count, None)) if count >= 0.0 && count.fract() == 0.0 => {
            session.playback = None;
            session.run_steps(count as u64);
            Ok(())
        }
        _ => Err(Error::new(
            format!("`:step` takes a number of steps, but this is `{}`", abridged(count, 40)),
            "write `:step 10`; for a time, use `:run`",
        )),
    }
}

fn play(session: &mut Repl, _: &str) -> Outcome {
    session.playback = Some(Playback::new(&session.runtime));
    session.prompt.resume();
    let time = seconds(session.runtime.time());
    session.console.note(format!("playing from {time}; `:pause` or Ctrl-C pauses"));
    Ok(())
}

fn pause(session: &mut Repl, _: &str) -> Outcome {
    session.playback = None;
    session.tell_time();
    Ok(())
}

fn bodies(session: &mut Repl, _: &str) -> Outcome {
    match session.runtime.bodies().len() {
        0 => session.console.note("there are no bodies"),
        _ => session.console.line(&body_table(&session.runtime)),
    }
    Ok(())
}

fn actuators(session: &mut Repl, _: &str) -> Outcome {
    match actuator_table(&session.runtime) {
        Some(table) => session.console.line(&table),
        None => session.console.note("there are no actuators"),
    }
    Ok(())
}

fn why(session: &mut Repl, name: &str) -> Outcome {
    let name = Some(name).filter(|name| !name.is_empty()).or(session.target.as_deref());
    let name = name.ok_or_else(|| {
        Error::new("`:why` needs a body, and there is no target", "write `:why NAME`; `:bodies` lists them")
    })?;
    match influence_table(body_named(session, name)?) {
        Some(table) => session.console.line(&table),
        None if session.runtime.step_count() == 0 => {
            session.console.note("no step has been taken yet: `:step` takes one")
        }
        None => session.console.note("nothing acted on it in the last step"),
    }
    Ok(())
}

fn body_named<'s>(session: &'s Repl, name: &str) -> Result<Body<'s>, Error> {
    session.runtime.body(name).ok_or_else(|| {
        let hint = match nearest(name, session.runtime.bodies().map(Body::name)) {
            Some(near) => format!("did you mean \"{near}\"?"),
            None => "`:bodies` lists them".to_owned(),
        };
        Error::new(format!("there is no body named \"{}\"", abridged(name, 40)), hint)
    })
}

fn target(session: &mut Repl, name: &str) -> Outcome {
    if name.is_empty() {
        session.target = None;
        session.console.note("there is no target");
        return Ok(());
    }
    session.target = Some(body_named(session, name)?.name().to_owned());
    session.console.note(format!("the target is \"{name}\""));
    Ok(())
}

fn explain(session: &mut Repl, word: &str) -> Outcome {
    let text = match Command::find(word) {
        Some(command) => format!("{}\n  {}", command.usage(), command.summary),
        None => KnownNames::of(&session.runtime).explain(word)?,
    };
    session.console.line(&text);
    Ok(())
}

/// Expands a leading `~`, as a shell would have.
pub fn path_of(typed: &str) -> PathBuf {
    match typed.strip_prefix("~/").zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => typed.into(),
    }
}

fn save(session: &mut Repl, path: &str) -> Outcome {
    let (save, take) = (OutputFile::new(&path_of(path), &mut Vec::new())?, session.runtime.take()?);
    save.check_not_read(&ReadFiles::so_far(&session.runtime))?;
    let contents = save.write_take(&take, None)?;
    session.console.note(format!("saved {path}"));
    contents.iter().for_each(|note| session.console.note(note));
    Ok(())
}

fn help(session: &mut Repl, _: &str) -> Outcome {
    let width = COMMANDS.iter().map(|command| command.usage().len()).max().unwrap_or(0);
    for command in COMMANDS {
        session.console.line(&format!("{:width$}  {}", command.usage(), command.summary));
    }
    session.console.line(
        "\nAnything else is evaluated. A form that waits or holds becomes a numbered program,\n\
         and `(wait t)` alone advances the clock. `*1` is the last value shown.\n\
         Tab completes, and Ctrl-C interrupts.",
    );
    Ok(())
}

fn quit(session: &mut Repl, _: &str) -> Outcome {
    session.has_quit = true;
    Ok(())
}
