//! What this crate's own script tests need of the runtime. It is no part of the public API.

use super::prelude::*;
use super::testing::DEFAULT_LENGTH;

/// A new runtime, with the loader and limits under which to try scripts.
pub struct Harness(pub MotionRuntime);

impl Harness {
    /// The name, doc and example of each public word.
    pub fn words(&self) -> Vec<[String; 3]> {
        let words = self.0.loaded.words();
        words.map(|word| [&word.name, &word.doc, &word.example].map(|text| text.to_string())).collect()
    }

    /// Runs a file to its end, going on after errors.
    pub fn run(mut self, name: &str, text: &str) -> Result<Report, Error> {
        self.0.additions.is_standalone = true;
        self.0.load(name, text, OnError::KeepGoing)?;
        while !self.0.scene.is_halted() && !self.has_ended() {
            self.step();
        }
        self.0.finish();
        Ok(self.0.take_report())
    }

    fn has_ended(&self) -> bool {
        match self.0.scene.length() {
            Some(length) => self.0.time() >= length,
            None => self.0.time() >= DEFAULT_LENGTH || self.0.is_idle(),
        }
    }

    /// Runs forms in sequence for at most `patience` seconds. Gives the last one's value as printed, if it
    /// came in that time.
    pub fn eval(mut self, name: &str, text: &str, patience: f64) -> Result<(Report, Option<String>), Error> {
        /// Seconds for which what the forms left running may show its errors.
        const AFTERMATH: f64 = 0.5;

        let program = self.0.start_forms(name, text, &Mode::Sequence, Owner::PROMPT, None)?.pop();
        let (mut printed, mut end) = (None, patience);
        loop {
            for (_, value) in self.0.take_finished().into_iter().filter(|(ended, _)| Some(*ended) == program)
            {
                printed = value.and_then(|value| self.0.heap.print(value.0).ok());
                end = self.0.time() + AFTERMATH;
            }
            if self.0.scene.is_halted() || self.0.time() >= end {
                self.0.finish();
                return Ok((self.0.take_report(), printed));
            }
            self.step();
        }
    }

    /// A step whose report adds to the last.
    fn step(&mut self) {
        self.0.execute(None, |executor| executor.step());
    }
}
