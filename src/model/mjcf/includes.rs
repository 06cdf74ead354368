//! Replaces each `<include>` by what its file holds.

use rustc_hash::FxHashSet;

use crate::model::paths::Finder;
use crate::model::problem::{Result, quoted};
use crate::model::xml::{self, Allowance, Element};

const MAX_FILES: usize = 1000;

pub fn splice(root: &mut Element, finder: &mut Finder, allowance: &mut Allowance) -> Result<()> {
    let seen = FxHashSet::from_iter([root.place.source.path.clone()]);
    Splicer { finder, allowance, seen }.splice(root, 1)
}

struct Splicer<'a, 'f> {
    finder: &'a mut Finder<'f>,
    allowance: &'a mut Allowance,
    /// As in MuJoCo, a file is included at most once. That rules out both cycles and doubling.
    seen: FxHashSet<String>,
}

impl Splicer<'_, '_> {
    /// An included file's root counts as a level, so the limit on nesting also bounds a chain of includes.
    fn splice(&mut self, parent: &mut Element, depth: usize) -> Result<()> {
        for mut child in std::mem::take(&mut parent.children) {
            let is_include = child.tag() == "include";
            if is_include {
                child = self.included(&child, depth)?;
            }
            self.splice(&mut child, depth + 1)?;
            if is_include {
                parent.children.append(&mut child.children);
            } else {
                parent.children.push(child);
            }
        }
        Ok(())
    }

    fn included(&mut self, include: &Element, depth: usize) -> Result<Element> {
        let written = include.needed("file")?;
        let path = self.finder.find(written, "")?.path;
        if !self.seen.insert(path.clone()) {
            let hint = "a file may be included only once, and not by itself; for copies, use `<replicate>`";
            return Err(written
                .place
                .problem(format!("{} is already included", quoted(&written.value)), hint));
        }
        if self.seen.len() > MAX_FILES {
            return Err(written
                .place
                .problem("the model has more than 1,000 files of XML", "join some of them"));
        }
        let bytes = self
            .finder
            .files
            .read(&path)
            .map_err(|message| written.place.problem(message, "check the file"))?;
        xml::parse(&path, &bytes, depth, self.allowance)
    }
}
