//! The part of a saved scene that every release can read: its bodies, their data, variables and actuators, by name.

use super::SavedData;
use crate::actuators::run::SavedActuators;
use crate::lang::loaded_code::Global;
use crate::lang::value::Value as Inner;
use crate::physics::Placement;
use crate::runtime::Value;
use crate::runtime::prelude::*;

/// Saved bytes hold these as serde writes them, so their names are a promise.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct PortableState {
    pub release: String,
    pub hash: String,
    pub host_world: bool,
    /// Whether the take is of the whole run, and not only of the edits that still stand.
    pub replays: bool,
    pub rate: u32,
    pub step: u64,
    pub words: Vec<String>,
    pub sources: Vec<String>,
    /// The name and the key of each body of a host's world.
    pub host_bodies: Vec<(String, u64)>,
    /// The names of those among them that scripts made.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub made_bodies: Vec<String>,
    pub bodies: Vec<SavedBody>,
    pub variables: Vec<SavedVariable>,
    #[serde(default)]
    pub data: Vec<SavedData>,
    pub actuators: SavedActuators,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct SavedBody {
    name: String,
    at: [f64; 3],
    rotation: [f64; 4],
    velocity: [f64; 3],
    angular_velocity: [f64; 3],
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedVariable {
    source: String,
    name: String,
    value: Data,
}

fn is_data(value: &Value) -> bool {
    match value {
        Value::Opaque(_) => false,
        Value::List(items) | Value::Vector(items) | Value::Set(items) => items.iter().all(is_data),
        Value::Map(entries) => entries.iter().all(|(key, value)| is_data(key) && is_data(value)),
        _ => true,
    }
}

impl MotionRuntime {
    pub(super) fn portable(&self) -> PortableState {
        let (clock, actuators) = (&self.scene.clock(), self.scene.actuators());
        let registry = &self.hosted.registry;
        let host_body = |body| Some((registry.name(body)?.to_owned(), registry.key(body)?));
        let made = registry.bodies().into_iter().filter(|&body| self.hosted.made.is_made_by_script(body));
        let bodies = self.physics.bodies().into_iter().chain(self.physics.cameras());
        let stored = self.scene.variables();
        let defined = self
            .variables()
            .filter_map(|(id, global)| Some(((global.source.as_ref()?, &global.name), stored.global(id)?)));
        let unclaimed = stored.unclaimed.iter().map(|((source, name), value)| ((source, name), *value));
        let variables = defined.chain(unclaimed).filter_map(|((source, name), value)| {
            let value = Data(self.as_data(value)?);
            Some(SavedVariable { source: source.to_string(), name: name.to_string(), value })
        });
        PortableState {
            release: super::image::release(),
            hash: self.written_hash(),
            host_world: self.is_hosted,
            replays: self.is_journalled(),
            rate: clock.rate(),
            step: clock.step,
            words: super::image::host_words(self),
            sources: self.sources().map(str::to_owned).collect(),
            host_bodies: registry.bodies().into_iter().filter_map(host_body).collect(),
            made_bodies: made.filter_map(|body| Some(registry.name(body)?.to_owned())).collect(),
            bodies: bodies.map(|body| self.saved_body(body)).collect(),
            variables: variables.collect(),
            data: self.saved_data(),
            actuators: actuators.saved_states(clock),
        }
    }

    pub(super) fn written_hash(&self) -> String {
        format!("{:016x}", self.state_hash())
    }

    fn saved_body(&self, body: BodyId) -> SavedBody {
        let world = &self.physics;
        SavedBody {
            name: world.name(body).to_owned(),
            at: world.position(body).into(),
            rotation: world.rotation(body).into(),
            velocity: world.velocity(body).into(),
            angular_velocity: world.angular_velocity(body).into(),
        }
    }

    fn variables(&self) -> impl Iterator<Item = (GlobalId, &Global)> {
        self.loaded.user_globals().filter(|(_, global)| global.kind == GlobalKind::Variable)
    }

    pub(super) fn as_data(&self, value: Inner) -> Option<Value> {
        Exporter::new(&self.heap).export(value).ok().filter(is_data)
    }

    /// Gives a variable its saved value as soon as it is defined.
    pub(super) fn restore_variable(
        &mut self,
        SavedVariable { source, name, value }: &SavedVariable,
    ) -> Result<(), Error> {
        let value = self.import(&value.0)?;
        self.scene.variables_mut().unclaimed.insert((source.as_str().into(), name.as_str().into()), value);
        Ok(())
    }

    /// Puts bodies, variables and data at their saved values, and gives the names of those that it could not.
    pub(in crate::runtime) fn correct(
        &mut self,
        bodies: &[SavedBody],
        variables: &[SavedVariable],
        data: &[SavedData],
    ) -> Vec<String> {
        let mut missed = Vec::new();
        for body in bodies {
            missed.extend(self.correct_body(body).is_none().then(|| body.name.clone()));
        }
        for variable in variables {
            missed.extend(self.correct_variable(variable).is_none().then(|| variable.name.clone()));
        }
        // Those of Jounce's own world that are missing have been named already.
        missed.extend(
            self.correct_data(data)
                .into_iter()
                .filter(|name| bodies.is_empty() || self.find_body(name).is_some()),
        );
        self.note(|_| Edit::Correct {
            bodies: bodies.to_vec(),
            variables: variables.to_vec(),
            data: data.to_vec(),
        });
        missed
    }

    fn correct_body(&mut self, saved: &SavedBody) -> Option<()> {
        let body = self.physics.find(&saved.name)?;
        let is_fixed = self.physics.is_fixed(body);
        // A body that already matches is left alone, so that it keeps its contacts and stays asleep.
        if self.saved_body(body) == *saved {
            return Some(());
        }
        let placement = Placement {
            at: Some(saved.at.into()),
            rotation: Some(DQuat::from_array(saved.rotation)),
            velocity: (!is_fixed).then_some(saved.velocity.into()),
            angular_velocity: (!is_fixed).then_some(saved.angular_velocity.into()),
        };
        self.physics.set_body(body, self.physics.settings(body).clone(), placement).ok()
    }

    fn correct_variable(&mut self, saved: &SavedVariable) -> Option<()> {
        let is_it =
            |global: &Global| *global.name == saved.name && global.source.as_deref() == Some(&saved.source);
        let (id, _) = self.variables().find(|(_, global)| is_it(global))?;
        // A variable that already matches is left alone, since saved data has only names in place of handles.
        let present = self.scene.variables().global(id).and_then(|value| self.as_data(value));
        if present.as_ref() != Some(&saved.value.0) {
            self.scene.variables_mut().globals[id.0 as usize] = Some(self.import(&saved.value.0).ok()?);
        }
        Some(())
    }
}
