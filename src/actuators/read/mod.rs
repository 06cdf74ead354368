//! Validation of actuators and bindings. JSON, a script's values and a host's values are each turned into one
//! tree of raw data. The validator makes definitions from it, or reports every error with its path and location.

mod actuator;
mod binding;
mod fields;
pub mod json;
mod kinds;
mod profile;
mod rig;
mod tree;
mod validator;

pub use profile::Scale;
pub use rig::Rig;
pub use tree::{Content, DEEPEST, Entry, Node, Place};

use super::run::Addition;
use super::{BindingDefinition, Definition};
use crate::motion::Profile;
use validator::{FieldRef, Validator};

/// A validation error. Its message has the path to the field.
#[derive(Clone, Debug)]
pub struct FieldError {
    pub place: Place,
    pub message: String,
    pub hint: String,
}

impl FieldError {
    pub fn new(place: Place, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { place, message: message.into(), hint: hint.into() }
    }

    pub fn too_deep(place: Place) -> Self {
        Self::new(place, format!("this nests more than {DEEPEST} deep"), "a rig needs only a few levels")
    }
}

/// Who wrote the data, which decides how fields are spelt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// `maxTorque`
    Json,
    /// `:max-torque`
    Script,
    /// Either, since a host's data may have been JSON.
    Host,
}

/// What a field may name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Named {
    Body,
    Hinge,
    Point,
    Added(Addition),
}

/// The scene that the definitions are for.
pub trait Known {
    fn has(&self, what: Named, name: &str) -> bool;
    /// Asked only for a hint.
    fn names(&self, what: Named) -> Vec<String>;
    /// Whether this body's own joint is a slider.
    fn slides(&self, body: &str) -> bool;
    fn actuator(&self, name: &str) -> Option<&Definition>;
    fn actuator_names(&self) -> Vec<String>;
    /// The errors that a host's own kind finds in a definition: pairs of a field and a message.
    fn objections(&self, definition: &Definition) -> Vec<(String, String)>;
}

pub type Outcome<T> = Result<T, Vec<FieldError>>;

pub fn rig(node: &Node, style: Style, scene: &dyn Known) -> Outcome<Rig> {
    Validator::run(style, |validator| validator.rig(&FieldRef::root(node, ""), scene))
}

pub fn actuator(node: &Node, style: Style, scene: &dyn Known) -> Outcome<Definition> {
    let item = FieldRef::definition(node, style);
    Validator::run(style, |validator| validator.parts(&[item], &[], scene)?.actuators.pop())
}

pub fn binding(node: &Node, style: Style, scene: &dyn Known) -> Outcome<BindingDefinition> {
    let item = FieldRef::definition(node, style);
    Validator::run(style, |validator| validator.parts(&[], &[item], scene)?.bindings.pop())
}

pub fn profile(node: &Node, style: Style, scale: Scale) -> Outcome<Profile> {
    Validator::run(style, |validator| validator.profile(&FieldRef::root(node, "profile"), scale))
}

/// A quantity of any dimension, in SI.
pub fn quantity(text: &str) -> Outcome<f64> {
    let item = FieldRef { content: &Content::Text(text.into()), place: Place::Nowhere, path: "text".into() };
    Validator::run(Style::Json, |validator| validator.measure(&item).map(|(number, _)| number))
}
