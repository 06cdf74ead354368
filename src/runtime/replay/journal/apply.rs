//! Making an edit again, through the entry point that first made it.

use super::{InputTable, Text};
use crate::runtime::RunOptions;
use crate::runtime::prelude::*;
use crate::runtime::programs::Forms;
use crate::runtime::sources::PendingLoad;
use crate::scene::inputs::InputTrack;

impl MotionRuntime {
    pub(in crate::runtime) fn apply(&mut self, edit: &Edit) -> Result<(), Error> {
        match edit {
            Edit::Limits(limits) => self.set_limits(limits.0),
            Edit::Rate(rate) => self.set_rate(*rate)?,
            Edit::Seed(seed) => self.set_seed(*seed),
            Edit::Param { name, value } => self.set_param(name, value.0.clone())?,
            Edit::Inputs(table) => {
                let hint = "a change is `[time, name, number]` or `[time, name, [x, y]]`";
                self.play(table.track().map_err(|message| Error::new(message, hint))?);
            }
            // The journal keeps these for whoever asks next.
            Edit::File { .. } | Edit::Path(_) | Edit::Sensor { .. } => {}
            Edit::Results(_) | Edit::ObservedResults(_) => {}

            Edit::Load { sources, keep_going } => {
                let mut load = PendingLoad::default();
                sources.iter().try_for_each(|(name, text)| self.add_to_load(&mut load, name, text))?;
                self.start_load(load, if *keep_going { OnError::KeepGoing } else { OnError::Stop });
            }
            Edit::SetSource { name, text } => drop(self.set_source(name, &**text)?),
            Edit::SetSources(sources) => drop(self.reload(sources)?),
            Edit::RemoveSource(name) => drop(self.remove_source(name)),
            Edit::RemoveGroup(name) => drop(self.remove_group(name)),
            Edit::Run { text, target, params, file, group } => {
                let options = target.iter().fold(RunOptions::new(), RunOptions::target);
                let options = file.iter().fold(options, RunOptions::file);
                let options = group.iter().fold(options, RunOptions::group);
                let param =
                    |options: RunOptions, (name, Data(value)): &(_, _)| options.param(name, value.clone());
                self.run(&**text, params.iter().fold(options, param))?;
            }
            Edit::Stop { form, number } => {
                if let Some(program) = self.program_started_by(form, *number) {
                    self.stop(self.handle(program));
                }
            }
            Edit::Eval(text) => drop(self.eval(&**text)?),
            Edit::Call { function, arguments } => {
                self.call(function, &arguments.iter().map(|data| data.0.clone()).collect::<Vec<_>>())?;
            }
            Edit::Enter { source, text, target, in_sequence, at_prompt, given } => {
                let mode = if *in_sequence { Mode::Sequence } else { Mode::Prompt };
                let owner = if *at_prompt { Owner::PROMPT } else { Owner::HOST };
                let (target, given) = (target.as_deref(), given.as_ref());
                self.start_undoably(
                    Forms { source, text, mode: &mode, owner, target, given },
                    self.has_future(),
                )?;
            }

            Edit::Input { name, value } => self.set_input(name, value.0.clone())?,
            Edit::Interact { name, actor } => self.interact(name, actor.as_deref())?,
            Edit::Emit { kind, data } => self.emit(kind, data.0.clone())?,
            Edit::SetData { body, key, value } => self.set_data(body, key, value.0.clone())?,

            Edit::SetActuator(definition) => self.set_actuator(&definition.0)?,
            Edit::RemoveActuator(name) => drop(self.remove_actuator(name)),
            Edit::On(name) => self.actuator_on(name)?,
            Edit::Off(name) => self.actuator_off(name)?,
            Edit::Fire(name) => self.fire(name)?,
            Edit::Command { actuator, value } => self.command(actuator, *value)?,
            Edit::SetBinding(definition) => drop(self.set_binding(&definition.0)?),
            Edit::Unbind(name) => drop(self.unbind(name)),
            Edit::AddPoint { name, node, at } => self.add_point(name, node, *at)?,
            Edit::Correct { bodies, variables, data } => drop(self.correct(bodies, variables, data)),
            Edit::Link(change) => self.change_link(change.clone())?,

            Edit::HaltedStep {} => {
                // The clock stays, even if the take has been edited and nothing halts.
                self.scene.set_halted(true);
                self.run_step();
            }
            Edit::Finish {} => self.finish(),
            Edit::Observe { source, name, expr } => self.observe(source, name, expr)?,
            Edit::StopObserving {} => self.stop_observing(),
        }
        Ok(())
    }

    /// Gives a scene in which no script has run the inputs of a table.
    pub(crate) fn play(&mut self, track: InputTrack) {
        self.note(|_| Edit::Inputs(InputTable::new(&track)));
        self.scene.play(track);
    }

    /// Call before the program is stopped, while it can be named. Gives nothing if it has ended.
    pub(in crate::runtime) fn stopping(&self, program: ProgramRef) -> Option<Edit> {
        Some(Edit::Stop { form: Text(self.starting_form(program)?.into()), number: program.serial })
    }

    /// Of several, the one whose number is nearest.
    pub(in crate::runtime) fn program_started_by(&self, form: &str, number: u32) -> Option<ProgramRef> {
        let mut programs = self.scene.schedule().programs_in_order();
        programs.retain(|program| self.starting_form(*program) == Some(form));
        programs.into_iter().min_by_key(|program| program.serial.abs_diff(number))
    }

    /// The start of the first line of the form, or nothing of one in the standard library, which may change.
    pub(in crate::runtime) fn starting_form(&self, program: ProgramRef) -> Option<&str> {
        const MAX_BYTES: usize = 60;

        let span = self.scene.schedule().program(program)?.span;
        let source = self.loaded.code.source(span.source).filter(|_| self.loaded.is_users(span));
        let text = source.and_then(|source| source.text.get(span.range())).unwrap_or_default();
        Some(text[..text.floor_char_boundary(MAX_BYTES)].lines().next().unwrap_or_default())
    }
}
