//! The files that are open in the editor, each with the analysis of its latest text. An analysis is dropped when its
//! file changes or one that it uses, and is made again when next needed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use lsp_types::Uri;

use super::analysis::{Analysis, EditorFile, EditorText};
use super::uri;
use crate::cli::fmt;
use crate::cli::setup::{read_for_script, read_link};
use crate::ide::ScriptAnalysis;
use crate::lang::limits::Limits;
use crate::lang::source::{Source, SourceId};
use crate::runtime::MotionRuntime;

pub struct Workspace {
    pub limits: Limits,
    /// By the name of the source, since a file has many URIs.
    pub documents: BTreeMap<String, OpenDocument>,
}

pub struct OpenDocument {
    pub uri: Uri,
    pub version: i32,
    pub text: EditorText,
    pub line_ending: &'static str,
    /// Whether a message has been lost since this text came. It may have been a change.
    pub may_be_stale: bool,
    /// Dropped when this file changes, or one that it uses.
    pub analysis: Option<Analysis>,
}

impl Workspace {
    pub fn set(&mut self, uri: Uri, version: i32, text: &str) {
        self.outdate_users_of(&uri);
        let (name, line_ending) = (uri::to_name(&uri), fmt::line_ending(text));
        let source = Arc::new(Source::new(SourceId::default(), &name, text));
        let text = EditorText::new(source, text.starts_with('\u{feff}'));
        let document = OpenDocument { uri, version, text, line_ending, may_be_stale: false, analysis: None };
        self.documents.insert(name, document);
    }

    pub fn close(&mut self, uri: &Uri) {
        self.documents.remove(&uri::to_name(uri));
        self.outdate_users_of(uri);
    }

    pub fn outdate_users_of(&mut self, uri: &Uri) {
        let file = real_path(&uri::to_name(uri));
        for document in self.documents.values_mut() {
            document
                .analysis
                .take_if(|analysis| analysis.script.asked_for.iter().any(|name| real_path(name) == file));
        }
    }

    pub fn mark_all_stale(&mut self) {
        self.documents.values_mut().for_each(|document| document.may_be_stale = true);
    }

    pub fn outdate_all_users(&mut self) {
        for document in self.documents.values_mut() {
            document.analysis.take_if(|analysis| !analysis.script.asked_for.is_empty());
        }
    }

    pub fn document(&self, uri: &Uri) -> Option<&OpenDocument> {
        self.documents.get(&uri::to_name(uri))
    }

    pub fn analysis(&mut self, uri: &Uri) -> Option<&Analysis> {
        self.up_to_date(&uri::to_name(uri))
    }

    /// Brings one document up to date, or gives false if all are.
    pub fn analyse_next(&mut self) -> bool {
        let outdated = self.documents.iter().find(|(_, document)| document.analysis.is_none());
        outdated.map(|(name, _)| name.clone()).is_some_and(|name| self.up_to_date(&name).is_some())
    }

    fn up_to_date(&mut self, name: &str) -> Option<&Analysis> {
        let document = self.documents.get(name)?;
        if document.analysis.is_none() {
            let analysis = self.analyse(&document.text.source);
            self.documents.get_mut(name)?.analysis = Some(analysis);
        }
        self.documents[name].analysis.as_ref()
    }

    fn analyse(&self, source: &Source) -> Analysis {
        let script = ScriptAnalysis::new(self.runtime(), &source.name, &source.text);
        let file = |(source, forms): (Arc<Source>, _)| {
            let open = of_same_file(&self.documents, &source.name);
            let uri = open.map_or_else(|| uri::from_name(&source.name), |document| document.uri.clone());
            EditorFile {
                uri,
                forms,
                text: EditorText::new(source, open.is_some_and(|document| document.text.has_bom)),
            }
        };
        Analysis { files: script.files.iter().cloned().map(file).collect(), script }
    }

    /// A new one each time, so that nothing is left of earlier texts. Open files hide those on disk.
    fn runtime(&self) -> MotionRuntime {
        let buffer =
            |(name, document): (&String, &OpenDocument)| (name.clone(), document.text.source.clone());
        let buffers: BTreeMap<_, _> = self.documents.iter().map(buffer).collect();
        let (mut runtime, limits) = (MotionRuntime::new(), self.limits);
        runtime.set_limits(limits);
        runtime.follow_links(read_link);
        runtime.set_loader(move |path| match of_same_file(&buffers, path) {
            Some(source) => Ok(source.text.as_bytes().to_vec()),
            None => read_without_waiting(path, limits),
        });
        runtime
    }
}

/// The entry of this name, or else of one that leads to the same file.
fn of_same_file<'a, T>(by_name: &'a BTreeMap<String, T>, name: &str) -> Option<&'a T> {
    by_name.get(name).or_else(|| {
        let file = real_path(name);
        by_name.iter().find(|(other, _)| real_path(other) == file).map(|(_, entry)| entry)
    })
}

/// The canonical path, as far as it exists: a new buffer has no file yet, and perhaps no folder.
fn real_path(name: &str) -> PathBuf {
    let path = Path::new(name);
    let through = |start| Some(fs::canonicalize(start).ok()?.join(path.strip_prefix(start).ok()?));
    path.ancestors().find_map(through).unwrap_or_else(|| path.to_owned())
}

/// A pipe or a device could block its reader for ever, and `/dev/stdin` holds the editor's messages.
fn read_without_waiting(path: &str, limits: Limits) -> io::Result<Vec<u8>> {
    match fs::metadata(path) {
        Ok(found) if !found.is_file() && !found.is_dir() => {
            Err(io::Error::other("it is not an ordinary file"))
        }
        _ => read_for_script(path, limits),
    }
}
