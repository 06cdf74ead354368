//! A game's own words, which every runtime gets.

use bevy::prelude::*;
use jounce::{Error, HostWord, MotionRuntime, StatefulFunction};

use crate::Jounce;

type Registration = dyn Fn(&mut MotionRuntime) -> Result<(), Error> + Send + Sync;

/// Kept for scenes that are yet to be spawned.
#[derive(Resource, Default)]
pub(crate) struct Words(Vec<Box<Registration>>);

impl Words {
    pub fn register(&self, runtime: &mut MotionRuntime) -> Result<(), Error> {
        self.0.iter().try_for_each(|register| register(runtime))
    }
}

/// Adds [`add_script_word`](Self::add_script_word) to `App`.
pub trait AddScriptWord {
    /// Gives all scripts and scenes a word that may read and change the ECS world. `function` takes `&mut World`
    /// and then the word's arguments. The runtime that calls it is out of the world meanwhile.
    ///
    /// # Panics
    /// If [`JouncePlugin`](crate::JouncePlugin) has not been added, or `word` does not fit `function`.
    fn add_script_word<Arguments>(
        &mut self,
        word: HostWord,
        function: impl StatefulFunction<World, Arguments> + Clone,
    ) -> &mut Self;
}

impl AddScriptWord for App {
    fn add_script_word<Arguments>(
        &mut self,
        word: HostWord,
        function: impl StatefulFunction<World, Arguments> + Clone,
    ) -> &mut Self {
        let register =
            move |runtime: &mut MotionRuntime| runtime.register_stateful(word.clone(), function.clone());
        let jounce = self.world_mut().get_resource_mut::<Jounce>();
        if let Err(error) = register(jounce.expect("add `JouncePlugin` before its words").runtime()) {
            panic!("{error}");
        }
        self.world_mut().resource_mut::<Words>().0.push(Box::new(register));
        self
    }
}
