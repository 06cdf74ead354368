//! One script as an editor sees it: the public face of this layer, and what the language server keeps of each file.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::docs::Markup;
use super::{Completion, Cursor, KnownNames, ParsedSource};
use crate::lang::form::Form;
use crate::lang::source::Source;
use crate::runtime::analysis::CompiledScript;
use crate::runtime::{MotionRuntime, Problem};

/// What `jounce lsp` knows of a script, which may be half typed. Offsets count bytes of its [`text`](Self::text).
///
/// ```
/// use jounce::{MotionRuntime, ScriptAnalysis};
///
/// let analysis = ScriptAnalysis::new(MotionRuntime::new(), "scene", "(wait 90deg)");
/// assert!(analysis.problems().iter().any(|problem| problem.message.contains("angle")));
///
/// let analysis = ScriptAnalysis::new(MotionRuntime::new(), "scene", "(wait 90deg) (bod");
/// let (replaced, offers) = analysis.completions(17);
/// assert_eq!(replaced, 14..17);
/// assert!(offers.iter().any(|offer| offer.text == "body"));
/// assert_eq!(analysis.hover(2).unwrap().0, 1..5);
/// ```
pub struct ScriptAnalysis {
    pub(crate) known: KnownNames,
    /// The script, and then the files that it uses, each with the reader's best guess at its forms.
    pub(crate) files: Vec<(Arc<Source>, Arc<[Form]>)>,
    /// The names of the files that it uses, including those that could not be read.
    pub(crate) asked_for: BTreeSet<String>,
    problems: Vec<Problem>,
}

impl ScriptAnalysis {
    /// Compiles a script with a runtime's words, loader and limits. Only its macros run.
    pub fn new(runtime: MotionRuntime, name: &str, text: &str) -> Self {
        let CompiledScript { loaded, files, asked_for, problems } = runtime.survey(name, text);
        let files = files.into_iter().map(|(source, forms)| (source, forms.into())).collect();
        Self { known: KnownNames { loaded, bodies: Vec::new() }, files, asked_for, problems }
    }

    /// The script, less a byte-order mark and carriage returns.
    pub fn text(&self) -> &str {
        &self.files[0].0.text
    }

    /// The errors and warnings in the script, and in the files that it uses.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The bytes that a completion at an offset replaces, and the completions, the likeliest first. The editor
    /// narrows them down to those that match what is typed.
    pub fn completions(&self, offset: usize) -> (Range<usize>, Vec<Completion>) {
        self.cursor(offset).completions()
    }

    /// The bytes of the name, option or quantity at an offset, and its description in Markdown.
    pub fn hover(&self, offset: usize) -> Option<(Range<usize>, String)> {
        let cursor = self.cursor(offset);
        Some((cursor.atom?.span.range(), cursor.hover(Markup::Markdown)?))
    }

    pub(crate) fn cursor(&self, offset: usize) -> Cursor<'_> {
        let files = self.files.iter().map(|(source, forms)| ParsedSource { source, forms }).collect();
        Cursor::new(&self.known, files, self.text().floor_char_boundary(offset))
    }
}

impl fmt::Debug for ScriptAnalysis {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("ScriptAnalysis").field("problems", &self.problems).finish_non_exhaustive()
    }
}
