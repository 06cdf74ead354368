//! The built-in words: everything that a script can call, from `+` to `hinge`.
//!
//! A word is a plain function under `#[word]`, which derives its declaration and its argument conversion from the
//! signature; the crate `jounce-macros` lists the settings. Each file names its words in `words!`, in the order of
//! the reference, and [`CHAPTERS`] gathers the files. A word that needs more than the heap takes a [`Cx`].

/// Defines `declare` for a file, from its words and submodules in the order of the reference.
macro_rules! words {
    ($($word:ident),* $(,)?) => {
        pub fn declare(words: &mut Registry) {
            $($word::declare(words);)*
        }
    };
}

mod actuators;
mod batch;
mod checks;
mod context;
mod convert;
mod data;
mod data_files;
mod debugging;
mod environment;
mod errors;
mod fast_forms;
mod lanes;
mod lookup;
mod maths;
mod motion;
mod moving;
mod objects;
mod primitives;
mod testing;
mod text;
mod things;
mod time;
mod world;

pub use actuators::scene_names::{BodyNames, SceneNames};
pub use batch::BatchCx;
pub use context::{CallContext, Cx, IMPURE_IN_IMAGINE, ImpureWords, Memory, Request};
pub use lanes::{BatchAction, BatchLanes, Lane, LaneKind};
pub use objects::Objects;
use std::sync::{Mutex, OnceLock, PoisonError};
pub use things::Thing;
pub use time::events::passes_filter;
pub use world::emitters::{expire_particles, spawn_particles};
pub use world::flow_sensors::field_velocity;
pub use world::fracture::shatter_fragile;
pub use world::models::file_stem as model_file_stem;
pub use world::settings::{check_param_range, check_param_type};

use self::fast_forms::FastForms;
use self::prelude::*;
use crate::lang::compile::install_standard;
use crate::lang::loaded_code::LoadedCode;
use crate::lang::value::{Name, WordId};
use crate::lang::word::{Dictionary, Native};

type Declare = fn(&mut Registry);

/// The chapters of the reference, in order, each with the files that declare its words.
pub const CHAPTERS: &[(&str, &[Declare])] = {
    use world::*;
    &[
        ("Core", &[special_forms, primitives::declare]),
        ("Data", &[data::declare, text::declare, data_files::declare]),
        ("Maths", &[maths::declare]),
        ("Vectors", &[maths::vectors::declare, maths::rotations::declare]),
        ("Time", &[time::declare]),
        (
            "Scene",
            &[
                settings::declare,
                bodies::declare,
                body_data::declare,
                shapes::declare,
                meshes::declare,
                frames::declare,
            ],
        ),
        ("Joints", &[joints::declare, couplings::declare, set_joint::declare]),
        ("Models", &[models::declare]),
        ("Characters", &[characters::declare, ragdolls::declare]),
        ("Soft bodies", &[soft_bodies::declare]),
        ("Loads", &[loads::declare]),
        ("Moving", &[moving::declare]),
        ("Robot control", &[poses::declare, reach::declare]),
        ("Cameras", &[cameras::declare]),
        ("Fracture", &[fracture::declare, emitters::declare]),
        ("Sensors", &[sensors::declare, attribution::declare]),
        ("Queries", &[queries::declare]),
        ("Media", &[media::declare]),
        ("Flows", &[flows::declare, flow_sensors::declare]),
        ("Actuators", &[actuators::rigs::declare, actuators::declare]),
        ("Inputs", &[actuators::inputs::declare, actuators::bindings::declare]),
        ("Springs", &[motion::springs::declare, motion::easings::declare]),
        ("Profiles", &[motion::profiles::declare]),
        ("Tests", &[testing::declare, debugging::declare]),
    ]
};

/// The standard library: each file's name, chapter and text, in the order of loading.
const STANDARD_LIBRARY: &[(&str, &str, &str)] = &[
    ("stdlib/control.jnc", "Core", include_str!("../../stdlib/control.jnc")),
    ("stdlib/threading.jnc", "Core", include_str!("../../stdlib/threading.jnc")),
    ("stdlib/sequences.jnc", "Data", include_str!("../../stdlib/sequences.jnc")),
    ("stdlib/functions.jnc", "Core", include_str!("../../stdlib/functions.jnc")),
    ("stdlib/time.jnc", "Time", include_str!("../../stdlib/time.jnc")),
    ("stdlib/bodies.jnc", "Scene", include_str!("../../stdlib/bodies.jnc")),
    ("stdlib/flows.jnc", "Flows", include_str!("../../stdlib/flows.jnc")),
    ("stdlib/moving.jnc", "Moving", include_str!("../../stdlib/moving.jnc")),
    ("stdlib/figures.jnc", "Characters", include_str!("../../stdlib/figures.jnc")),
    ("stdlib/testing.jnc", "Tests", include_str!("../../stdlib/testing.jnc")),
    ("stdlib/debugging.jnc", "Core", include_str!("../../stdlib/debugging.jnc")),
];

/// What other engines call an option, each with our name for it.
const OPTION_ALIASES: &[(&str, &str)] = &[
    ("position", "at"),
    ("pos", "at"),
    ("anchor", "at"),
    ("pivot", "at"),
    ("orientation", "rotation"),
    ("direction", "dir"),
    ("bounce", "restitution"),
    ("bounciness", "restitution"),
    ("elasticity", "restitution"),
];

/// What a file of words needs, and the code that `#[word]` generates in it.
mod prelude {
    pub use std::sync::Arc;

    pub use glam::{DQuat, DVec3};
    pub use jounce_macros::{Options, word};

    pub use super::convert::*;
    pub use super::errors::{explain, invalid_field, show_number, unsupported};
    pub use super::fast_forms::{FastWord, KnownTarget};
    pub use super::maths::Numeric;
    pub use super::world::frames::{self, Basis};
    pub use super::{Cx, Registry, Request, Run, Thing};
    pub use crate::lang::arg_type::{ArgType, Frame, ReturnRule};
    pub use crate::lang::args::{Arg, Args, Rest};
    pub use crate::lang::check::{Access, CheckRule, Fact, Taker, Walk};
    pub use crate::lang::diagnostic::{Diagnostic, Severity, nearest};
    pub use crate::lang::fault::{Fault, FaultKind, Result};
    pub use crate::lang::heap::{Heap, Opaque, format_number, mix};
    pub use crate::lang::limits::Limit;
    pub use crate::lang::op::Operator;
    pub use crate::lang::tree::WordCall;
    pub use crate::lang::units::Dimension;
    pub use crate::lang::value::{Closure, Handle, HandleKind, Symbol, Value};
    pub use crate::lang::word::{Kind, Passing, PureFn, Word};
    pub use crate::physics::{BodyId, BodyState, InvalidField, JointId, Load, Shape, World};
    pub use crate::scene::{ActionId, Effect, Origin, Subject};
    pub use crate::schedule::{Permissions, ProgramRef, RngStream, StandingForm, Tick, seconds, ticks};
}

/// The glue of a word that needs more than the heap.
#[derive(Clone, Copy)]
pub enum Run {
    /// None: the word is syntax, a constant or pure, and so the compiler's or the VM's own.
    InLanguage,
    World(fn(&mut Cx, &Args) -> Result<Value>),
    /// An action that puts a load on its subject. It is called when it starts and in each later step.
    Load {
        run: fn(&mut Cx, &Args, Subject) -> Result<Load>,
        /// Whether a joint can stand for its body.
        takes_joint: bool,
    },
    /// Any other action, called in the same way.
    Effect(fn(&mut Cx, &Args, ActionId) -> Result<Effect>),
    /// A word that asks the scheduler for something.
    Request(fn(&mut Cx, &Args) -> Result<Request>),
}

/// Collects the words as they are declared.
#[derive(Default)]
pub struct Registry {
    chapter: &'static str,
    dictionary: Dictionary,
    /// Both by [`WordId`].
    runs: Vec<Run>,
    fast_forms: Vec<FastForms>,
}

impl Registry {
    fn add(&mut self, mut word: Word, run: Run) {
        debug_assert!(self.dictionary.find(&word.name).is_none(), "`{}` is declared twice", word.name);
        word.option_aliases = OPTION_ALIASES;
        self.fast_forms.push(FastForms::default());
        self.dictionary.add(word.with(checks::labels::declare).chapter(self.chapter));
        self.runs.push(run);
    }

    fn pure(&mut self, word: Word, run: PureFn) {
        self.add(word.native(Native::Pure(run)), Run::InLanguage);
    }

    fn constant(&mut self, name: &'static str, value: f64, doc: &'static str) {
        let word = Word::new(Kind::Constant, name).doc(doc).example(name);
        self.add(word.native(Native::Constant(value)), Run::InLanguage);
    }
}

fn special_forms(words: &mut Registry) {
    crate::lang::syntax::words().into_iter().for_each(|word| words.add(word, Run::InLanguage));
}

/// The keys that every event is searched for. They are interned in the heap that all others start from.
#[derive(Clone, Copy)]
pub struct EventKeys {
    pub kind: Name,
    pub body: Name,
    pub zone: Name,
}

struct BuiltIn {
    runs: Vec<Run>,
    fast_forms: Vec<FastForms>,
    why: WordId,
    keys: EventKeys,
    /// The heap counts fuel in a `Cell`, so threads take turns to copy it.
    loaded: Mutex<(LoadedCode, Heap)>,
}

/// Built once for the process, and never changed.
fn built_in() -> &'static BuiltIn {
    static BUILT_IN: OnceLock<BuiltIn> = OnceLock::new();
    BUILT_IN.get_or_init(|| {
        let mut words = Registry::default();
        for (title, files) in CHAPTERS {
            words.chapter = title;
            files.iter().for_each(|declare| declare(&mut words));
        }
        let why = words.dictionary.find("why").expect("`why` is declared");
        let (mut loaded, mut heap) = (LoadedCode::new(words.dictionary), Heap::default());
        let findings = install_standard(&mut loaded, &mut heap, STANDARD_LIBRARY);
        assert!(findings.diagnostics.is_empty(), "the standard library must load:\n{findings}");
        let keys =
            EventKeys { kind: heap.intern("type"), body: heap.intern("body"), zone: heap.intern("zone") };
        BuiltIn {
            runs: words.runs,
            fast_forms: words.fast_forms,
            why,
            keys,
            loaded: Mutex::new((loaded, heap)),
        }
    })
}

/// A library with every built-in word, and the heap that holds its constants.
pub fn standard() -> (LoadedCode, Heap) {
    built_in().loaded.lock().unwrap_or_else(PoisonError::into_inner).clone()
}
