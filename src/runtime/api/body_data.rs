//! The data and the tags that scripts keep on bodies.

use super::bodies::Body;
use super::value::Value;
use crate::lang::value::Value as ScriptValue;
use crate::runtime::prelude::*;

impl MotionRuntime {
    /// The map of data that a body carries, in Jounce's own world or a host's. It is empty if there is none.
    ///
    /// ```
    /// use jounce::{MotionRuntime, Value};
    ///
    /// let mut rt = MotionRuntime::new();
    /// rt.set_source("scene", r#"(body "Grunt" (ball 1) :data {:hp 100})"#)?;
    /// rt.set_data("Grunt", "hp", 70)?;
    /// assert_eq!(rt.data("Grunt")?, Value::record([("hp", 70.into())]));
    /// # Ok::<(), jounce::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is no such body, or the map passes a limit.
    pub fn data(&self, body: &str) -> Result<Value, Error> {
        match self.data_of(self.existing_body(body)?) {
            Some(data) => Exporter::new(&self.heap).export(data).map_err(Error::from_fault),
            None => Ok(Value::Map(Vec::new())),
        }
    }

    /// Sets one key of a body's data, as the word `set-data` does. `key` is a keyword's name, without the colon.
    ///
    /// # Errors
    /// If there is no such body, `key` is not a keyword's name, or `value` is not data or passes a limit. Nothing has
    /// changed then.
    pub fn set_data(&mut self, body: &str, key: &str, value: impl Into<Value>) -> Result<(), Error> {
        super::script::check_keyword(key)?;
        let (id, value) = (self.existing_body(body)?, value.into());
        let (keyword, imported) = (self.heap.keyword(key), self.import(&value)?);
        let data = self.heap.assoc(self.data_of(id).unwrap_or_default(), keyword, imported);
        self.replace_data(id, body, data.map_err(Error::from_fault)?);
        self.note(|journal| Edit::SetData { body: body.into(), key: journal.share(key), value: Data(value) });
        Ok(())
    }

    /// The body of this name, in whichever world the runtime has.
    pub(in crate::runtime) fn find_body(&self, name: &str) -> Option<BodyId> {
        if self.is_hosted { self.hosted.registry.find(name) } else { self.physics.find(name) }
    }

    fn existing_body(&self, name: &str) -> Result<BodyId, Error> {
        let hint = if self.is_hosted { "call `add_body` first" } else { "a script must make it first" };
        self.find_body(name).ok_or_else(|| Error::new(format!("there is no body named {name:?}"), hint))
    }

    pub(in crate::runtime) fn data_of(&self, body: BodyId) -> Option<ScriptValue> {
        self.heap.attachment(Thing::Body(body).key())
    }

    pub(in crate::runtime) fn replace_data(&mut self, body: BodyId, name: &str, data: ScriptValue) {
        self.heap.attach(Thing::Body(body).key(), name, data);
        if let Some(restored) = self.scene.variables_mut().unclaimed_data.get_mut(&body) {
            *restored = data;
        }
    }
}

impl<'a> Body<'a> {
    /// Its tags, without their colons.
    pub fn tags(self) -> impl ExactSizeIterator<Item = &'a str> {
        self.runtime.physics.settings(self.id).tags.iter().map(String::as_str)
    }

    /// Each key of its data with its value, both written as in a script and cut short.
    #[cfg(feature = "viewer")]
    pub(crate) fn data_in_brief(self) -> impl Iterator<Item = [String; 2]> {
        let (heap, data) = (&self.runtime.heap, self.runtime.data_of(self.id).unwrap_or_default());
        heap.entries(data).into_iter().flatten().map(|(key, value)| [heap.brief(key), heap.brief(value)])
    }
}
