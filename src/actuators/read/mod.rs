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

pub use profile::Domain;
pub use rig::Rig;
pub use tree::{MAX_RIG_DEPTH, RawEntry, RawNode, RawSpan, RawValue};

use super::run::Addition;
use super::{BindingDefinition, Definition};
use crate::motion::Profile;
use validator::{FieldRef, Validator};

/// A validation error. Its message has the path to the field.
#[derive(Clone, Debug)]
pub struct FieldError {
    pub place: RawSpan,
    pub message: String,
    pub hint: String,
}

impl FieldError {
    pub fn new(place: RawSpan, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { place, message: message.into(), hint: hint.into() }
    }

    pub fn too_deep(place: RawSpan) -> Self {
        let message = format!("this nests more than {MAX_RIG_DEPTH} deep");
        Self::new(place, message, "a rig needs only a few levels")
    }
}

/// Who wrote the data, which decides how fields are spelt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// `maxTorque`
    Json,
    /// `:max-torque`
    Script,
    /// Either, since a host's data may have been JSON.
    Host,
}

/// What a field may name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    Body,
    Hinge,
    Point,
    Added(Addition),
}

/// The scene that the definitions are for.
pub trait Catalog {
    fn has(&self, what: NameKind, name: &str) -> bool;
    /// Asked only for a hint.
    fn names(&self, what: NameKind) -> Vec<String>;
    /// Whether this body's own joint is a slider.
    fn slides(&self, body: &str) -> bool;
    fn actuator(&self, name: &str) -> Option<&Definition>;
    fn actuator_names(&self) -> Vec<String>;
    /// The errors that a host's own kind finds in a definition: pairs of a field and a message.
    fn host_errors(&self, definition: &Definition) -> Vec<(String, String)>;
}

pub type Validated<T> = Result<T, Vec<FieldError>>;

pub fn rig(node: &RawNode, style: Notation, scene: &dyn Catalog) -> Validated<Rig> {
    Validator::run(style, |validator| validator.rig(&FieldRef::root(node, ""), scene))
}

pub fn actuator(node: &RawNode, style: Notation, scene: &dyn Catalog) -> Validated<Definition> {
    let item = FieldRef::definition(node, style);
    Validator::run(style, |validator| validator.parts(&[item], &[], scene)?.actuators.pop())
}

pub fn binding(node: &RawNode, style: Notation, scene: &dyn Catalog) -> Validated<BindingDefinition> {
    let item = FieldRef::definition(node, style);
    Validator::run(style, |validator| validator.parts(&[], &[item], scene)?.bindings.pop())
}

pub fn profile(node: &RawNode, style: Notation, scale: Domain) -> Validated<Profile> {
    Validator::run(style, |validator| validator.profile(&FieldRef::root(node, "profile"), scale))
}

/// A quantity of any dimension, in SI.
pub fn quantity(text: &str) -> Validated<f64> {
    let item =
        FieldRef { content: &RawValue::Text(text.into()), place: RawSpan::Nowhere, path: "text".into() };
    Validator::run(Notation::Json, |validator| validator.measure(&item).map(|(number, _)| number))
}
