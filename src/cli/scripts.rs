//! Finding the scripts in files and folders.

use std::fs;
use std::path::{Path, PathBuf};

use super::examples;
use super::setup::{is_standard_stream, unreadable};
use crate::runtime::Error;

/// The paths in order, with each folder replaced by the `.jnc` files under it, by name.
///
/// Hidden files and folders are left out, and so are links to folders, which could form a loop.
pub fn find(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let mut scripts = Vec::new();
    for path in paths {
        if is_standard_stream(path) || examples::standing_in_for(path).is_some() && !path.is_dir() {
            scripts.push(path.clone());
            continue;
        }
        match fs::metadata(path).map_err(|error| unreadable(&path.to_string_lossy(), &error))?.is_dir() {
            true => scripts.extend(under(path)?),
            false => scripts.push(path.clone()),
        }
    }
    Ok(scripts)
}

fn under(root: &Path) -> Result<Vec<PathBuf>, Error> {
    let (mut folders, mut scripts) = (vec![root.to_owned()], Vec::new());
    while let Some(folder) = folders.pop() {
        let failed = |error| unreadable(&folder.to_string_lossy(), &error);
        for entry in fs::read_dir(&folder).map_err(failed)? {
            let entry = entry.map_err(failed)?;
            let path = entry.path();
            if entry.file_name().as_encoded_bytes().starts_with(b".") {
                continue;
            }
            if entry.file_type().map_err(failed)?.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extension == "jnc") {
                scripts.push(path.strip_prefix(".").map_or_else(|_| path.clone(), Path::to_owned));
            }
        }
    }
    scripts.sort();
    Ok(scripts)
}
