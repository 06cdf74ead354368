//! Turns the errors of the layers below into messages in the user's words, at the right argument.
//!
//! The physics and the motion library name the field that is invalid. Fields are named as the options and the
//! parameters of words are, so that name is enough to find the argument to blame.

use super::prelude::*;
use crate::motion::ParameterError;
use crate::physics::{MAX_DISTANCE, Unsupported, Violation};

/// An error that a word's function may give.
pub trait IntoFault {
    fn into_fault(self, call: &Args) -> Fault;
}

impl IntoFault for Fault {
    #[inline]
    fn into_fault(self, _: &Args) -> Fault {
        self
    }
}

impl IntoFault for Unsupported {
    fn into_fault(self, call: &Args) -> Fault {
        unsupported(call)
    }
}

impl IntoFault for InvalidField {
    fn into_fault(self, call: &Args) -> Fault {
        invalid_field(call, self)
    }
}

impl IntoFault for ParameterError {
    fn into_fault(self, call: &Args) -> Fault {
        let (word, field) = (call.word, self.field());
        let fault = match call.given_options().find(|(name, _)| *name == field) {
            Some((_, option)) => option.error(format!("`:{field}` {}", self.reason())),
            None => {
                let index = word.params.iter().position(|param| param.name == field).unwrap_or(0);
                let name = word.params.get(index).map_or(field, |param| &param.name);
                call.at(index).error(format!("`{name}` of `{}` {}", word.shown_name(), self.reason()))
            }
        };
        fault.hint(format!("it is written `{}`", word.signature()))
    }
}

/// A number for a message: very large and very small ones in powers of ten.
pub fn show_number(number: f64) -> String {
    let plain = number == 0.0 || !number.is_finite() || (1e-4..1e7).contains(&number.abs());
    if plain { format_number(number) } else { format!("{number:e}") }
}

/// The error of a word that a host's world does not support.
#[cold]
pub fn unsupported(call: &Args) -> Fault {
    explain(call.word.shown_name(), "", "", Violation::Unsupported)
}

pub fn invalid_field(call: &Args, InvalidField { field, problem }: InvalidField) -> Fault {
    let what = match call.word.option_index(field) {
        Some(_) => format!("`:{field}`"),
        None => format!("the {field} of `{}`", call.word.shown_name()),
    };
    let fault = explain(call.word.shown_name(), &what, field, problem);
    match call.given_options().chain(call.given_params()).find(|(name, _)| *name == field) {
        Some((_, arg)) => arg.blame(fault),
        None => fault,
    }
}

/// The message for a violation, which has no place yet. `what` is how the message speaks of the field.
pub fn explain(word: &str, what: &str, field: &str, problem: Violation) -> Fault {
    let units = "plain numbers are in metres, kilograms and seconds";
    let lacking = || match what.starts_with("`:") {
        true => format!("this world does not support {what}"),
        false => format!("this world does not support `{word}`"),
    };
    match problem {
        Violation::NotANumber => {
            fault(format!("{what} holds NaN"), "NaN comes from such things as (/ 0 0) and (sqrt -1)")
        }
        Violation::NotPositive(value) => fault(
            format!("{what} must be above zero, but it is {}", show_number(value)),
            sign_hint(word, field).unwrap_or("give a number above zero"),
        ),
        Violation::Negative(value) => fault(
            format!("{what} cannot be negative, but it is {}", show_number(value)),
            sign_hint(word, field).unwrap_or("give zero or more"),
        ),
        Violation::TooLarge { value, max } => fault(
            format!("{what} can be at most {}, but it is {}", show_number(max), show_number(value)),
            if max == 1.0 { "it goes from 0 to 1" } else { units },
        ),
        Violation::TooSmall { value, min } => fault(
            format!("{what} must be at least {}, but it is {}", show_number(min), show_number(value)),
            match (word, field) {
                ("capsule", "height") => "the height is the full height, with both round ends",
                ("rope", "segments") => "for one straight line between bodies, use `tether`",
                ("rope", "length") | ("cloth", "size") => "each segment or cell must be a millimetre or more",
                _ => units,
            },
        ),
        Violation::TooFar(distance) => fault(
            format!(
                "{what} is {} m from the origin, too far for the physics to be accurate",
                show_number(distance)
            ),
            format!("keep the scene within {} km of the origin", MAX_DISTANCE / 1000.0),
        ),
        Violation::ZeroAxis => {
            fault(format!("{what} needs a direction, but this is zero"), "give one such as [0 0 1]")
        }
        Violation::Asymmetric => fault(
            format!("{what} must be a symmetric tensor"),
            "write it as [[xx xy xz] [xy yy yz] [xz yz zz]]",
        ),
        Violation::NotPositiveDefinite(least) => fault(
            format!("{what} must be positive definite, but a principal moment is {}", show_number(least)),
            "the products of inertia are too large for the moments on the diagonal",
        ),
        Violation::InvertedLimits => {
            fault("the lower limit is above the upper one", "write the lower limit first")
        }
        Violation::JoinedToItself => fault(
            "a body cannot be joined to itself",
            "name another body, or leave out `:to` to join it to the world",
        ),
        Violation::JoinedToCamera => fault(
            "nothing can be joined to a camera",
            "to carry a camera on a body, give it `:follow` and `:offset (local …)`",
        ),
        Violation::Unsupported => match methods_for(word) {
            Some(methods) => fault(lacking(), format!("the host must implement {methods}")),
            None => fault(lacking(), "the bodies here belong to the host program"),
        },
        Violation::NeedsMethod(method) => {
            fault(lacking(), format!("the host must implement `HostWorld::{method}` for this body"))
        }
        Violation::NeedsSetting(setting) => fault(
            lacking(),
            format!("the host's `HostWorld::set` must take `Setting::{setting}` for this body"),
        ),
        Violation::ShapeMaterial => fault(
            "in a host's world, a shape cannot have its own `:friction`, `:rolling-friction` or `:restitution`",
            "give it to the body",
        ),
        Violation::OnlyDrawn => fault(
            "in a host's world, mass is not spread over shapes that are only drawn",
            "give the body `:mass` and `:inertia`, or a shape that collides",
        ),
        Violation::NameTaken => fault("this name is taken", "choose another"),
        Violation::NoVolume => fault(
            "a dynamic body needs a shape with a volume, to spread its mass over",
            "give it a shape such as (ball 0.1), or `:type :fixed`",
        ),
        Violation::PlaneMoves => {
            fault("the ground cannot move", "for a floor that moves, make a body of a `box`")
        }
        Violation::FlatHull => fault(
            "the points of this hull lie in one plane",
            "give four points or more that enclose a volume",
        ),
        Violation::HollowMedium => fault(
            "a medium needs a convex shape",
            "use a `box` or a `hull`, which may reach into the walls that hold it",
        ),
        Violation::NotConvex => fault(
            "a soft body needs a convex shape",
            "use a `box`, `ball`, `capsule`, `cylinder`, `cone` or `hull`",
        ),
        Violation::CellsTooSmall => fault(
            "the cells of this soft body are too small for the physics",
            "use a larger shape or fewer `:cells`, so that each is over a centimetre across",
        ),
        Violation::Overlapping { max } => fault(
            format!("{max} soft bodies have just been made in this very place, and every pair would collide"),
            "give each its own place, and check the units of the gaps between them",
        ),
        Violation::Torn => fault("what has torn cannot be attached", "attach it before it is loaded"),
        Violation::Unbreakable(reason) => fault(
            format!("only a body of one convex shape can shatter, but this {reason}"),
            "use a box, ball, capsule, cylinder, cone or hull; `weld` several such bodies for more",
        ),
        Violation::TooFine { pieces } => fault(
            format!("this body is too small, thin or light to shatter into {pieces} pieces"),
            "ask for fewer `:pieces`",
        ),
        Violation::TooFewHeights => {
            fault("a heightfield needs at least two rows of two heights", "the smallest is [[0 0] [0 0]]")
        }
        Violation::RaggedRow(row) => fault(
            format!("row {} of this heightfield is not as long as the first", row + 1),
            "give every row as many heights",
        ),
        Violation::BadMesh(reason) => {
            fault(format!("this mesh cannot be read: {reason}"), "export it again as triangles")
        }
        Violation::TooManyLayers { max } => {
            fault(format!("a scene can have at most {max} layers"), "to tell bodies apart, use `:tags`")
        }
    }
}

/// What a host's world needs for a word that has found it wanting, unless only Jounce's own world has the word.
fn methods_for(word: &str) -> Option<&'static str> {
    Some(match word {
        "mass" => "`HostWorld::mass`",
        "inertia" | "inertia-tensor" | "motor" | "servo" => "`HostWorld::inertia`",
        "energy" => "`HostWorld::mass` and `HostWorld::inertia`",
        "impulse" | "angular-impulse" => "`HostWorld::apply_impulse`",
        "touching" | "contacts" => "`HostWorld::contacts`",
        "zone" | "nearby" => "`HostWorld::overlaps`",
        "ray" => "`HostWorld::ray`",
        "cast" => "`HostWorld::cast`",
        "remove" => "`HostWorld::remove`",
        "tags" => "`HostWorld::tags`",
        _ => return None,
    })
}

fn fault(message: impl Into<String>, hint: impl Into<String>) -> Fault {
    Fault::new(message).hint(hint)
}

fn sign_hint(word: &str, field: &str) -> Option<&'static str> {
    Some(match field {
        "density" if matches!(word, "medium" | "air") => "water has 1000 kg/m3, and air 1.225",
        "mass" | "density" if !matches!(word, "rope" | "cloth" | "soft") => {
            "for a body that does not fall, use `:gravity-scale 0` or `:type :fixed`"
        }
        "inertia" => "to keep a body from turning, use `:lock`",
        "length" if matches!(word, "set-joint" | "pulley") => "keep it above zero, as in `(max 10cm …)`",
        "length" => "give a `:length`, or an `:anchor` that is apart from `:at`",
        _ => return None,
    })
}
