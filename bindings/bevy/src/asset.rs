//! Scripts as assets.

use std::io;
use std::sync::Arc;

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext};
use bevy::prelude::*;

/// A `.jnc` file, or a file that a script reads.
///
/// It holds bytes, since Jounce decodes them, and so can say where a file in a wrong encoding goes wrong.
#[derive(Asset, TypePath, Clone, Debug, PartialEq, Eq)]
pub struct ScriptAsset {
    pub(crate) name: Arc<str>,
    pub(crate) bytes: Arc<[u8]>,
}

impl ScriptAsset {
    /// A script from no file. Errors call it `name`, which is also the asset path that its own paths start from.
    pub fn new(name: &str, text: impl AsRef<[u8]>) -> Self {
        Self { name: name.into(), bytes: text.as_ref().into() }
    }

    /// Takes `now` if it is a later load, and gives whether it differs. Between loads this compares only pointers.
    pub(crate) fn update(&mut self, now: &Self) -> bool {
        if Arc::ptr_eq(&self.bytes, &now.bytes) {
            return false;
        }
        std::mem::replace(self, now.clone()).bytes != now.bytes
    }
}

#[derive(TypePath)]
pub(crate) struct ScriptLoader;

impl AssetLoader for ScriptLoader {
    type Asset = ScriptAsset;
    type Settings = ();
    type Error = io::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> io::Result<ScriptAsset> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        Ok(ScriptAsset::new(&context.path().to_string(), bytes))
    }

    fn extensions(&self) -> &[&str] {
        &["jnc"]
    }
}
