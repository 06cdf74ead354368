//! A whole runtime as bytes. They follow the layout of its types, so only the release that wrote them reads them.

use super::envelope::{damaged, refusal};
use crate::lang::word::{Dictionary, Word};
use crate::physics::{self, RapierWorld};
use crate::runtime::executor::ExecutorScratch;
use crate::runtime::files::Loader;
use crate::runtime::prelude::*;
use crate::runtime::replay::history::History;
use crate::runtime::{api, host_world, programs, sources};
use crate::scene::Scene;
use crate::words::Objects;

/// Names this build: a version number does not change with every change to the code.
pub fn release() -> String {
    let (version, code) = (env!("CARGO_PKG_VERSION"), env!("JOUNCE_CODE_HASH"));
    let arithmetic = if cfg!(feature = "deterministic") { "deterministic" } else { "native" };
    format!("{version}+{code}.rapier-{}.{arithmetic}", physics::ENGINE_VERSION)
}

/// What is skipped is the host's, or no part of the scene.
#[derive(Serialize, Deserialize)]
#[serde(remote = "MotionRuntime")]
struct StoredRuntime {
    loaded: LoadedCode,
    heap: Heap,
    scene: Scene,
    physics: RapierWorld,
    journal: Journal,
    sources: sources::Sources,
    texts: programs::CompiledTexts,
    is_hosted: bool,
    hosted: host_world::Hosted,
    frames: api::FrameClock,
    #[serde(skip)]
    loader: Loader,
    #[serde(skip)]
    pending: Report,
    #[serde(skip)]
    additions: api::Additions,
    #[serde(skip)]
    port: api::Port,
    #[serde(skip)]
    history: History,
    #[serde(skip)]
    scratch: ExecutorScratch,
}

#[derive(Serialize, Deserialize)]
struct Image {
    objects: Objects,
    #[serde(with = "StoredRuntime")]
    runtime: MotionRuntime,
}

pub fn write(runtime: &MotionRuntime) -> Option<Vec<u8>> {
    postcard::to_stdvec(&Image { objects: Objects::of(&runtime.heap)?, runtime: runtime.without_history() })
        .ok()
}

pub fn read(bytes: &[u8], living: &LoadedCode, dictionary: Dictionary) -> Option<MotionRuntime> {
    let Image { objects, mut runtime } = postcard::from_bytes(bytes).ok()?;
    objects.put_back(&mut runtime.heap);
    runtime.loaded.restore_built_ins(living, dictionary);
    Some(runtime)
}

/// In the order registered.
pub fn host_words(runtime: &MotionRuntime) -> Vec<String> {
    runtime
        .loaded
        .dictionary
        .iter()
        .filter(|word| word.is_hosts())
        .map(|word| word.name.to_string())
        .collect()
}

/// Compiled code calls a word by its place, so the host's are put in the order in which they were saved.
pub fn dictionary(runtime: &MotionRuntime, saved: &[String]) -> Result<Dictionary, Error> {
    let present = &*runtime.loaded.dictionary;
    let mut words: Vec<&Word> = present.iter().filter(|word| !word.is_hosts()).collect();
    for name in saved {
        let missing =
            || refusal(format!("need the host's word `{name}`"), "register it before restoring them");
        words.push(&present[present.find_hosts(name).ok_or_else(missing)?]);
    }
    words.extend(
        present.iter().filter(|word| word.is_hosts() && !saved.iter().any(|name| *name == word.name)),
    );
    let mut dictionary = Dictionary::default();
    for word in words {
        dictionary.add(word.clone()).ok_or_else(|| damaged("they name too many words"))?;
    }
    Ok(dictionary)
}
