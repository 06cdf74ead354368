//! Validation: from a tree of data to definitions, or to every mistake in it.

mod actuator;
mod binding;
mod fields;
pub mod json;
mod kinds;
mod profile;
mod reader;
mod rig;
mod tree;

pub use profile::Scale;
pub use rig::Rig;
pub use tree::{Content, DEEPEST, Entry, Node, Place};

use super::run::Addition;
use super::{BindingDefinition, Definition};
use crate::motion::Profile;
use reader::{Item, Reader};

/// One thing that is wrong. Its message has the path to it.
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
    /// What a host's kind has against a definition of its own: pairs of a field and a message.
    fn objections(&self, definition: &Definition) -> Vec<(String, String)>;
}

pub type Outcome<T> = Result<T, Vec<FieldError>>;

pub fn rig(node: &Node, style: Style, scene: &dyn Known) -> Outcome<Rig> {
    Reader::run(style, |reader| reader.rig(&Item::root(node, ""), scene))
}

pub fn actuator(node: &Node, style: Style, scene: &dyn Known) -> Outcome<Definition> {
    let item = Item::definition(node, style);
    Reader::run(style, |reader| reader.parts(&[item], &[], scene)?.actuators.pop())
}

pub fn binding(node: &Node, style: Style, scene: &dyn Known) -> Outcome<BindingDefinition> {
    let item = Item::definition(node, style);
    Reader::run(style, |reader| reader.parts(&[], &[item], scene)?.bindings.pop())
}

pub fn profile(node: &Node, style: Style, scale: Scale) -> Outcome<Profile> {
    Reader::run(style, |reader| reader.profile(&Item::root(node, "profile"), scale))
}

/// A quantity of any dimension, in SI.
pub fn quantity(text: &str) -> Outcome<f64> {
    let item = Item { content: &Content::Text(text.into()), place: Place::Nowhere, path: "text".into() };
    Reader::run(Style::Json, |reader| reader.measure(&item).map(|(number, _)| number))
}
