//! The files that scripts use and read, which come from the game's asset sources.
//!
//! A script may compute a path and needs the bytes at once, so they cannot be an asset's dependencies. They are
//! read on the spot, and then loaded as assets only to learn when they are saved.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use bevy::asset::io::{AssetReaderError, AssetSourceId, Reader};
use bevy::asset::{AssetPath, AssetServerMode};
use bevy::platform::sync::{Mutex, PoisonError};
use bevy::prelude::*;
use jounce::MotionRuntime;

use crate::ScriptAsset;

/// The files that one runtime has asked for, by path.
#[derive(Clone, Default)]
pub(crate) struct Files(Arc<Mutex<BTreeMap<String, Watched>>>);

struct Watched {
    handle: Handle<ScriptAsset>,
    /// `None` if it could not be read.
    last_read: Option<ScriptAsset>,
}

impl Files {
    pub fn serve(&self, runtime: &mut MotionRuntime, server: &AssetServer) {
        let (files, server) = (self.clone(), server.clone());
        runtime.set_loader(move |name| {
            let path = asset_path(name)?;
            let bytes = read(&server, &path);
            if server.watching_for_changes() {
                let last_read = bytes.as_ref().ok().map(|bytes| ScriptAsset::new(name, bytes));
                let watched = Watched { handle: server.load(path), last_read };
                files.0.lock().unwrap_or_else(PoisonError::into_inner).insert(name.into(), watched);
            }
            bytes
        });
    }

    /// Whether any has changed since the last call.
    pub fn take_change(&self, assets: &Assets<ScriptAsset>) -> bool {
        let mut has_changed = false;
        for Watched { handle, last_read } in
            self.0.lock().unwrap_or_else(PoisonError::into_inner).values_mut()
        {
            let Some(now) = assets.get(&*handle) else { continue };
            has_changed |= last_read.as_mut().is_none_or(|last| last.update(now));
            last_read.get_or_insert_with(|| now.clone());
        }
        has_changed
    }
}

fn asset_path(name: &str) -> io::Result<AssetPath<'static>> {
    // Joining paths leaves one of the two slashes in `source://folder/file`.
    let (source, path) = match name.split_once(":/") {
        Some((source, path)) => (Some(source.to_owned()), path.trim_start_matches('/')),
        None => (None, name),
    };
    let path = AssetPath::from_path_buf(path.into()).with_source(AssetSourceId::new(source));
    if path.is_unapproved() {
        return Err(io::Error::other("it is outside the game's assets"));
    }
    Ok(path)
}

fn read(server: &AssetServer, path: &AssetPath) -> io::Result<Vec<u8>> {
    if cfg!(target_family = "wasm") {
        return Err(io::Error::other("a script cannot wait for a file in a browser"));
    }
    let source = server.get_source(path.source()).map_err(io::Error::other)?;
    let reader = match server.mode() {
        AssetServerMode::Unprocessed => source.reader(),
        AssetServerMode::Processed => source.processed_reader().map_err(io::Error::other)?,
    };
    bevy::tasks::block_on(async {
        let mut file = reader.read(path.path()).await.map_err(|error| match error {
            AssetReaderError::NotFound(_) => io::ErrorKind::NotFound.into(),
            error => io::Error::other(error),
        })?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).await?;
        Ok(bytes)
    })
}
