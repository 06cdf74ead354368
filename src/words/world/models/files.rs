//! A model's files, read through the runtime's loader, and the errors and warnings that point into them.

use std::collections::BTreeMap;

use crate::lang::fault::TraceEntry;
use crate::lang::source::{Source, SourceId, Span};
use crate::model::{self, Model, Place, Problem};
use crate::physics::{Mesh, MeshFile, MeshOptions, UpAxis};
use crate::words::data_files::height_map;
use crate::words::prelude::*;
use crate::words::world::meshes::read_mesh;

/// The instructions that one byte of XML counts for, and the bytes that it takes once parsed.
const WORK_PER_BYTE: usize = 4;
const MEMORY_PER_BYTE: usize = 12;

pub struct ModelFiles<'c, 'a> {
    pub cx: &'c mut Cx<'a>,
    /// The name of the source that calls `model`.
    script: String,
    file: Arg<'c>,
    packages: Vec<(String, String)>,
    /// The files that the reader has been given.
    documents: Vec<(String, Arc<[u8]>)>,
    /// By path, and whether it has its materials.
    meshes: BTreeMap<(String, bool), MeshFile>,
    /// A limit that has been passed. The reader sees only its message.
    passed: Option<Fault>,
}

impl<'c, 'a> ModelFiles<'c, 'a> {
    pub fn new(cx: &'c mut Cx<'a>, call: &Args, file: Arg<'c>, packages: Option<Arg>) -> Result<Self> {
        let packages = packages.try_map(|arg| {
            let entries = cx.heap.entries(arg.value).ok_or_else(|| {
                arg.mismatch("a map").hint("write it as in `{\"my_robot\" \"../my_robot\"}`")
            })?;
            let entry = |(name, folder)| {
                Ok((label(cx.heap, arg.part(name))?, String::from_arg(cx.heap, arg.part(folder))?))
            };
            entries.map(entry).collect::<Result<Vec<_>>>()
        })?;
        let script = cx.loaded.code.source(call.site.span().source).map_or("", |source| &source.name).into();
        let (documents, meshes) = Default::default();
        Ok(Self { cx, script, file, packages: packages.unwrap_or_default(), documents, meshes, passed: None })
    }

    pub fn describe(&mut self, remarks: &mut Remarks) -> Result<Model> {
        let file = self.file;
        let path = self.cx.files.resolve(&self.script, file.text(self.cx.heap)?);
        let bytes = self.document(&path).map_err(|fault| file.blame(fault))?;
        let outcome = model::read(&path, &bytes, self);
        let mut description = match (outcome, self.passed.take()) {
            (Ok(description), None) => description,
            (Ok(_), Some(limit)) => return Err(limit),
            (Err(Problem { message, hint, place }), limit) => {
                return Err(remarks.locate(limit.unwrap_or_else(|| Fault::new(message).hint(hint)), &place));
            }
        };
        self.documents.iter().for_each(|(path, bytes)| self.cx.files.accept(path, bytes));
        for Problem { message, hint, place } in description.warnings.drain(..) {
            remarks.add(Fault::new(message).hint(hint), &place);
        }
        Ok(description)
    }

    fn document(&mut self, path: &str) -> Result<Arc<[u8]>> {
        let bytes = self.cx.file_bytes(path)?;
        self.cx.heap.meter.charge(bytes.len().saturating_mul(WORK_PER_BYTE))?;
        self.cx.heap.reserve(bytes.len().saturating_mul(MEMORY_PER_BYTE))?;
        self.documents.push((path.into(), bytes.clone()));
        Ok(bytes)
    }

    /// Reads each file once, and gives its warnings only then. Its own up axis is ignored, as in ROS.
    pub fn mesh_file(&mut self, path: &str, is_drawn: bool) -> Result<(MeshFile, Vec<String>)> {
        let known = |has_materials| self.meshes.get(&(path.to_owned(), has_materials));
        if let Some(file) = known(true).or_else(|| known(is_drawn)) {
            return Ok((file.clone(), Vec::new()));
        }
        let options =
            MeshOptions { up: Some(UpAxis::Y), skip_materials: !is_drawn, ..MeshOptions::default() };
        let (file, mut warnings) = read_mesh(self.cx, path, &options)?;
        warnings.extend(file.lost_materials().map(|cause| format!("its materials are left out: {cause}")));
        self.meshes.insert((path.into(), is_drawn), file.clone());
        Ok((file, warnings))
    }

    fn message_of(&mut self, fault: Fault) -> String {
        let message = fault.message.clone();
        if !fault.can_be_caught() {
            self.passed.get_or_insert(fault);
        }
        message
    }
}

impl model::Files for ModelFiles<'_, '_> {
    fn resolve(&mut self, from: &str, written: &str) -> String {
        self.cx.files.resolve(from, written)
    }

    fn in_package(&mut self, package: &str, path: &str) -> Option<String> {
        let (_, folder) = self.packages.iter().find(|(name, _)| name == package)?;
        let folder = if folder.is_empty() { "." } else { folder };
        Some(self.cx.files.resolve(&self.script, &format!("{folder}/{path}")))
    }

    fn read(&mut self, path: &str) -> Result<Arc<[u8]>, String> {
        self.document(path).map_err(|fault| self.message_of(fault))
    }

    fn exists(&mut self, path: &str) -> bool {
        self.cx.scene.files().contains_key(path) || self.cx.files.exists(path)
    }

    fn height_map(&mut self, path: &str) -> Result<Vec<Vec<f64>>, String> {
        let rows = self.cx.file_bytes(path).and_then(|bytes| {
            let rows = height_map::read(self.cx.heap, self.file, path, &bytes, 1.0)?;
            self.cx.files.accept(path, &bytes);
            Ok(rows)
        });
        rows.map_err(|fault| self.message_of(fault))
    }

    fn mesh(&mut self, path: &str) -> Result<Arc<Mesh>, String> {
        let (file, _) = self.mesh_file(path, false).map_err(|fault| self.message_of(fault))?;
        file.welded().map_err(|InvalidField { field, problem }| {
            explain("model", "this mesh", field, problem).message.clone()
        })
    }
}

/// Gives faults their places in a model's files, and keeps the warnings until the model is made.
pub struct Remarks {
    call: Span,
    sources: BTreeMap<String, Arc<Source>>,
    /// Each with the number of other places that it holds for.
    warnings: Vec<(Fault, usize)>,
    by_message: BTreeMap<String, usize>,
}

impl Remarks {
    pub fn new(call: &Args) -> Self {
        let (sources, warnings, by_message) = Default::default();
        Self { call: call.site.span(), sources, warnings, by_message }
    }

    /// A fault that blames an argument of the call stays there.
    pub fn locate(&mut self, mut fault: Fault, place: &Place) -> Fault {
        if fault.blame.is_none() && fault.span.is_none() {
            let model::Source { path, text } = &*place.source;
            let copy = || Arc::new(Source::new(SourceId::DATA, path, text));
            fault.file = Some(self.sources.entry(path.clone()).or_insert_with(copy).clone());
            let (start, end) = (place.range.start as u32, place.range.end as u32);
            fault.span = Some(Span { source: SourceId::DATA, start, end });
            fault.calls.push(TraceEntry { name: "model".into(), span: self.call, times: 1 });
        }
        fault
    }

    /// The error for a part of the file that the physics refuses.
    pub fn refusal(
        &mut self,
        noun: &str,
        InvalidField { field, problem }: InvalidField,
        place: &Place,
    ) -> Fault {
        let mut fault = explain("model", &format!("the {field} of this {noun}"), field, problem);
        fault.hint = Some("correct it in the model's file".into());
        self.locate(fault, place)
    }

    pub fn warn(&mut self, place: &Place, message: impl Into<String>, hint: impl Into<String>) {
        self.add(Fault::new(message).hint(hint), place);
    }

    /// Messages that differ only in what they quote are shown once, at their first place.
    pub fn add(&mut self, warning: Fault, place: &Place) {
        let unquoted: String = warning.message.split('`').step_by(2).collect();
        if let Some(&index) = self.by_message.get(&unquoted) {
            self.warnings[index].1 += 1;
        } else {
            self.by_message.insert(unquoted, self.warnings.len());
            let warning = self.locate(warning, place);
            self.warnings.push((warning, 0));
        }
    }

    pub fn report(self, cx: &mut Cx, call: &Args) {
        for (mut warning, others) in self.warnings {
            if others > 0 {
                warning.message += &format!(" (and {others} more like it)");
            }
            cx.warn(call, warning);
        }
    }
}
