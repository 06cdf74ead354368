//! The built-in words, a file for each chapter of the reference.

mod actuators;
mod arithmetic;
mod bindings;
mod bodies;
mod body_options;
mod characters;
mod context;
mod data;
mod definitions;
mod easings;
mod emitters;
mod environment;
mod events;
mod figures;
mod flow_sensors;
mod flows;
mod fracture;
mod frames;
mod imagine;
mod inputs;
mod joints;
mod loads;
mod lookup;
mod maths;
mod media;
mod memory;
mod moving;
mod numeric;
mod objects;
mod profiles;
mod programs;
mod queries;
mod random;
mod refusals;
mod remaking;
mod request;
mod rigs;
mod rotations;
mod sensors;
mod settings;
mod shafts;
mod shapes;
mod shortcuts;
mod soft;
mod springs;
mod stage;
mod standing;
mod testing;
mod text;
mod things;
mod time;
mod vectors;
mod why;

use std::sync::{Mutex, OnceLock, PoisonError};

pub use context::{CallContext, Cx, Memory};
pub use emitters::{bear_particles, bury_particles};
pub use events::passes_filter;
pub use flow_sensors::field_velocity;
pub use fracture::shatter_fragile;
pub use objects::Objects;
pub use request::Request;
pub use shortcuts::take_shortcuts;
pub use stage::{BodyNames, Stage};
pub use things::{Thing, remove_thing};

use crate::lang::args::Args;
use crate::lang::compile::install_standard;
use crate::lang::fault::Result;
use crate::lang::heap::Heap;
use crate::lang::loaded_code::LoadedCode;
use crate::lang::value::{Value, WordId};
use crate::lang::word::{Dictionary, Kind, Native, PureFn, Word};
use crate::lang::{primitives, syntax};
use crate::physics::Load;
use crate::scene::{ActionId, Effect, Subject};

type Declare = fn(&mut Chapter);

/// The chapters of the reference, in order, each with the files that declare its words.
#[rustfmt::skip]
pub const CHAPTERS: &[(&str, &[Declare])] = &[
    ("Core", &[core]),
    ("Data", &[data::declare, text::declare]),
    ("Maths", &[arithmetic::declare, maths::declare, random::declare]),
    ("Vectors", &[vectors::declare, rotations::declare]),
    ("Time", &[time::declare, standing::declare, programs::declare, events::declare, memory::declare, imagine::declare]),
    ("Scene", &[settings::declare, bodies::declare, shapes::declare, frames::declare]),
    ("Joints", &[joints::declare]),
    ("Characters", &[characters::declare, figures::declare]),
    ("Soft bodies", &[soft::declare]),
    ("Loads", &[loads::declare]),
    ("Moving", &[moving::declare]),
    ("Fracture", &[fracture::declare, emitters::declare]),
    ("Sensors", &[sensors::declare, why::declare]),
    ("Queries", &[queries::declare]),
    ("Media", &[media::declare]),
    ("Flows", &[flows::declare, flow_sensors::declare]),
    ("Actuators", &[rigs::declare, actuators::declare]),
    ("Inputs", &[inputs::declare, bindings::declare]),
    ("Springs", &[springs::declare, easings::declare]),
    ("Profiles", &[profiles::declare]),
    ("Tests", &[testing::declare]),
];

/// The standard library: each file's name, chapter and text, in the order of loading.
const STANDARD_LIBRARY: &[(&str, &str, &str)] = &[
    ("stdlib/control.jnc", "Core", include_str!("../../stdlib/control.jnc")),
    ("stdlib/sequences.jnc", "Data", include_str!("../../stdlib/sequences.jnc")),
    ("stdlib/time.jnc", "Time", include_str!("../../stdlib/time.jnc")),
    ("stdlib/flows.jnc", "Flows", include_str!("../../stdlib/flows.jnc")),
    ("stdlib/moving.jnc", "Moving", include_str!("../../stdlib/moving.jnc")),
    ("stdlib/figures.jnc", "Characters", include_str!("../../stdlib/figures.jnc")),
    ("stdlib/testing.jnc", "Tests", include_str!("../../stdlib/testing.jnc")),
];

/// What a file of words needs.
mod prelude {
    pub use glam::DVec3;

    pub use super::{Chapter, Cx, Request};
    pub use crate::lang::arg_type::{ArgType, ReturnRule};
    pub use crate::lang::args::{Arg, Args};
    pub use crate::lang::fault::{Fault, Result};
    pub use crate::lang::heap::Heap;
    pub use crate::lang::value::Value;
    pub use crate::lang::word::{Kind, Passing, Word};

    pub fn function(name: &'static str) -> Word {
        Word::new(Kind::Function, name)
    }

    pub fn sensor(name: &'static str) -> Word {
        Word::new(Kind::Sensor, name)
    }

    pub fn instant(name: &'static str) -> Word {
        Word::new(Kind::Instant, name)
    }

    pub fn action(name: &'static str) -> Word {
        Word::new(Kind::Action, name)
    }
}

type WorldFn = fn(&mut Cx, &Args) -> Result<Value>;
type LoadFn = fn(&mut Cx, &Args, Subject) -> Result<Load>;
type EffectFn = fn(&mut Cx, &Args, ActionId) -> Result<Effect>;
type RequestFn = fn(&mut Cx, &Args) -> Result<Request>;

/// What a word does when it needs more than the heap.
#[derive(Clone, Copy)]
enum Run {
    /// The compiler or the VM sees to it.
    Elsewhere,
    World(WorldFn),
    Load {
        run: LoadFn,
        /// Whether a joint can stand for its body.
        takes_joint: bool,
    },
    Effect(EffectFn),
    Request(RequestFn),
}

/// Takes the declarations of words.
#[derive(Default)]
pub struct Chapter {
    title: &'static str,
    dictionary: Dictionary,
    /// By word.
    runs: Vec<Run>,
}

impl Chapter {
    fn add(&mut self, word: Word, run: Run) {
        debug_assert!(self.dictionary.find(&word.name).is_none(), "`{}` is declared twice", word.name);
        self.dictionary.add(word.chapter(self.title));
        self.runs.push(run);
    }

    fn pure(&mut self, word: Word, run: PureFn) {
        self.add(word.native(Native::Pure(run)), Run::Elsewhere);
    }

    fn constant(&mut self, name: &'static str, value: f64, doc: &'static str) {
        let word = Word::new(Kind::Constant, name).doc(doc).example(name);
        self.add(word.native(Native::Constant(value)), Run::Elsewhere);
    }

    /// A sensor or an instant.
    fn world(&mut self, word: Word, run: WorldFn) {
        self.add(word, Run::World(run));
    }

    /// An action. `run` is called when it starts and in each later step, without the subject in `args`.
    fn load(&mut self, word: Word, run: LoadFn) {
        self.add(word, Run::Load { run, takes_joint: false });
    }

    /// The same, on a body or on a joint that stands for it.
    fn shaft_load(&mut self, word: Word, run: LoadFn) {
        self.add(word, Run::Load { run, takes_joint: true });
    }

    /// Any other action, called in the same way. It has a subject only if its word declares one.
    fn effect(&mut self, word: Word, run: EffectFn) {
        self.add(word, Run::Effect(run));
    }

    /// A word that asks the scheduler for something.
    fn request(&mut self, word: Word, run: RequestFn) {
        self.add(word, Run::Request(run));
    }
}

fn core(words: &mut Chapter) {
    syntax::words().into_iter().chain(primitives::words()).for_each(|word| words.add(word, Run::Elsewhere));
}

struct BuiltIn {
    runs: Vec<Run>,
    why: WordId,
    /// The heap counts fuel in a `Cell`, so threads take turns to copy it.
    loaded: Mutex<(LoadedCode, Heap)>,
}

/// Built once for the process, and never changed.
fn built_in() -> &'static BuiltIn {
    static BUILT_IN: OnceLock<BuiltIn> = OnceLock::new();
    BUILT_IN.get_or_init(|| {
        let mut words = Chapter::default();
        for (title, files) in CHAPTERS {
            words.title = title;
            files.iter().for_each(|declare| declare(&mut words));
        }
        let why = words.dictionary.find("why").expect("`why` is declared");
        let (mut library, mut heap) = (LoadedCode::new(words.dictionary), Heap::default());
        let findings = install_standard(&mut library, &mut heap, STANDARD_LIBRARY);
        assert!(findings.diagnostics.is_empty(), "the standard library must load:\n{findings}");
        BuiltIn { runs: words.runs, why, loaded: Mutex::new((library, heap)) }
    })
}

/// A library with every built-in word, and the heap that holds its constants.
pub fn standard() -> (LoadedCode, Heap) {
    built_in().loaded.lock().unwrap_or_else(PoisonError::into_inner).clone()
}
