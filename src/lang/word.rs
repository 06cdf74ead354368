//! A *word* is anything built in that a script can name: a function, a sensor, an action or a special form.
//!
//! It is declared once. Its declaration gives the argument checks, the load-time checks, `doc`, completion, the
//! reference pages, and a test that runs its example. The compiler learns all that it knows of the world's words
//! from their declarations, and nothing from their names.

use std::any::Any;
use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::arg_type::{ArgType, ReturnRule};
use super::args::Args;
use super::check::{CheckRule, MapCheck};
use super::diagnostic::Diagnostic;
use super::fault::Result;
use super::heap::Heap;
use super::op::Operator;
use super::source::Span;
use super::value::{Value, WordId};

pub type Text = Cow<'static, str>;
pub type PureFn = fn(&mut Heap, &Args) -> Result<Value>;
pub type PrintFn = fn(&Heap, &[Value]) -> Result<String>;
pub type HostFn = Arc<dyn Fn(&mut Heap, &Args) -> Result<Value> + Send + Sync>;

#[derive(Clone, Serialize, Deserialize)]
pub struct Word {
    pub name: Text,
    pub kind: Kind,
    pub params: Vec<Param>,
    pub options: Vec<Param>,
    pub gives: ReturnRule,
    pub doc: Text,
    /// A whole script that runs without error. A last line `;=> value` says what it gives.
    pub example: Text,
    /// The page of the reference.
    pub chapter: Text,
    /// Known only to the standard library, and so no promise to users.
    pub hidden: bool,
    /// Numbers of arguments within its arity that none of a function's forms takes.
    pub gaps: Vec<usize>,
    /// The usage to show, where the parameters cannot say it.
    pub usage: Option<Text>,
    #[serde(skip)]
    pub native: Native,
    #[serde(skip)]
    pub checks: Vec<CheckRule>,
    /// For a word that a macro may call though it needs a scene: the text that it prints there.
    #[serde(skip)]
    pub text_in_macro: Option<PrintFn>,
    /// What other engines call an option, each with our name for it.
    #[serde(skip)]
    pub option_aliases: &'static [(&'static str, &'static str)],
    /// Whether it returns at once and never looks at the call stack, so that the VM need build no frame for it.
    pub is_leaf: bool,
    /// Whether it may be called for many tasks ahead of their turns, and its results thrown away.
    pub is_batchable: bool,
    /// Whether it reads the scene, but gives the same to all tasks at one instant.
    pub is_uniform: bool,
    pub operator: Option<Operator>,
    /// Whether the first parameter is a subject.
    has_subject: bool,
    arity: RangeInclusive<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// A special form or a macro.
    Syntax,
    Constant,
    /// Depends on its arguments alone.
    Function,
    /// Reads the world.
    Sensor,
    /// Draws from the program's random stream.
    Random,
    /// Keeps state at its call site from step to step.
    Memory,
    /// Happens once, now.
    Instant,
    /// Lasts as long as its scope, and its arguments are read again in each step.
    Action,
    /// Returns at once, and runs its forms for as long as its scope lasts.
    StandingForm,
    /// The next form starts when it ends.
    Waits,
}

/// How the VM gets a word's value.
#[derive(Clone, Default)]
pub enum Native {
    /// By asking the environment.
    #[default]
    Environment,
    Constant(f64),
    Pure(PureFn),
    Host(HostFn),
    /// A host's function that has effects. Only the environment knows its type, and how to call it.
    Impure(Arc<dyn Any + Send + Sync>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Param {
    pub name: Text,
    pub presence: Presence,
    pub passing: Passing,
    pub sort: ArgType,
    /// For an option: its meaning and its default.
    pub doc: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Presence {
    /// First, and may be left out: the body to act on, or the name of what is made. Where the number
    /// of arguments does not tell, it is there if the first is a string or a handle.
    Subject,
    Required,
    Optional,
    Rest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Passing {
    Value,
    /// For an action: read at the start only.
    Once,
    /// As a function, to be read again and again. It may not wait or change the world.
    Watched,
    /// The `var` itself.
    Variable,
    /// The remaining forms, as one function.
    Forms,
    /// The remaining forms, each as a function.
    Branches,
    /// The remaining forms, run by the caller inside a scope that the word opens.
    Inline,
}

impl Word {
    pub fn new(kind: Kind, name: impl Into<Text>) -> Self {
        Self {
            name: name.into(),
            kind,
            params: Vec::new(),
            options: Vec::new(),
            gives: ReturnRule::Unknown,
            doc: Text::default(),
            example: Text::default(),
            chapter: Text::default(),
            hidden: false,
            gaps: Vec::new(),
            usage: None,
            native: Native::Environment,
            checks: Vec::new(),
            text_in_macro: None,
            option_aliases: &[],
            is_leaf: false,
            is_batchable: false,
            is_uniform: false,
            operator: None,
            has_subject: false,
            arity: 0..=0,
        }
    }

    fn push_param(
        mut self,
        name: impl Into<Text>,
        presence: Presence,
        passing: Passing,
        sort: ArgType,
    ) -> Self {
        let (least, most) = self.arity.into_inner();
        self.arity = match presence {
            Presence::Required => least + 1..=most + 1,
            Presence::Subject | Presence::Optional => least..=most + 1,
            Presence::Rest => least..=usize::MAX,
        };
        self.has_subject |= presence == Presence::Subject;
        self.params.push(Param { name: name.into(), presence, passing, sort, doc: Text::default() });
        self
    }

    /// See [`Presence::Subject`]. It has no index: the parameter after it is argument 0.
    pub fn subject(self, name: &'static str) -> Self {
        self.push_param(name, Presence::Subject, Passing::Value, ArgType::ANY)
    }

    pub fn param(self, name: impl Into<Text>, sort: ArgType) -> Self {
        self.push_param(name, Presence::Required, Passing::Value, sort)
    }

    pub fn optional(self, name: impl Into<Text>, sort: ArgType) -> Self {
        self.push_param(name, Presence::Optional, Passing::Value, sort)
    }

    pub fn rest(self, name: impl Into<Text>, sort: ArgType) -> Self {
        self.push_param(name, Presence::Rest, Passing::Value, sort)
    }

    pub fn passed(self, name: &'static str, passing: Passing, sort: ArgType) -> Self {
        let takes_the_rest = matches!(passing, Passing::Forms | Passing::Branches | Passing::Inline);
        self.push_param(name, if takes_the_rest { Presence::Rest } else { Presence::Required }, passing, sort)
    }

    /// `name` has no colon. An option given as `nil` counts as left out.
    pub fn option(mut self, name: impl Into<Text>, sort: ArgType, doc: &'static str) -> Self {
        let (presence, passing) = (Presence::Optional, Passing::Value);
        self.options.push(Param { name: name.into(), presence, passing, sort, doc: doc.into() });
        self
    }

    /// Rewords an option that was declared for another word too.
    pub fn option_doc(mut self, name: &str, doc: &'static str) -> Self {
        let index = self.option_index(name).expect("the option is declared");
        self.options[index].doc = doc.into();
        self
    }

    pub fn with(self, declare: fn(Self) -> Self) -> Self {
        declare(self)
    }

    pub fn check(mut self, rule: CheckRule) -> Self {
        self.checks.push(rule);
        self
    }

    pub fn gives(self, gives: ReturnRule) -> Self {
        Self { gives, ..self }
    }

    pub fn doc(self, doc: impl Into<Text>) -> Self {
        Self { doc: doc.into(), ..self }
    }

    pub fn example(self, example: impl Into<Text>) -> Self {
        Self { example: example.into(), ..self }
    }

    pub fn usage(self, usage: impl Into<Text>) -> Self {
        Self { usage: Some(usage.into()), ..self }
    }

    pub fn chapter(self, chapter: &'static str) -> Self {
        Self { chapter: chapter.into(), ..self }
    }

    pub fn native(self, native: Native) -> Self {
        Self { native, ..self }
    }

    pub fn leaf(self) -> Self {
        Self { is_leaf: true, ..self }
    }

    pub fn batchable(self) -> Self {
        Self { is_batchable: true, ..self }
    }

    /// For a function or a sensor that leaves a trace, and so must be called only in its turn.
    pub fn has_effects(self) -> Self {
        Self { is_batchable: false, ..self }
    }

    pub fn prints_in_macro(self, text: PrintFn) -> Self {
        Self { text_in_macro: Some(text), ..self }
    }

    pub fn uniform(self) -> Self {
        Self { is_uniform: true, ..self }
    }

    pub fn operator(self, operator: Operator) -> Self {
        Self { operator: Some(operator), ..self }
    }

    pub fn hidden(self) -> Self {
        Self { hidden: true, ..self }
    }

    /// A hidden word that does the work of the macro `on` is called `on*`, and speaks as `on`.
    pub fn shown_name(&self) -> &str {
        self.name.strip_suffix('*').filter(|_| self.hidden).unwrap_or(&self.name)
    }

    /// Whether its value follows from its arguments alone, and it has no effect.
    pub fn is_pure(&self) -> bool {
        self.is_batchable && matches!(self.native, Native::Pure(_))
    }

    pub fn is_hosts(&self) -> bool {
        matches!(self.native, Native::Host(_) | Native::Impure(_))
    }

    /// Whether it can be passed as a value: not if the compiler must treat its arguments specially.
    pub fn is_first_class(&self) -> bool {
        !matches!(self.kind, Kind::Syntax | Kind::Action)
            && self.params.iter().all(|p| p.passing == Passing::Value)
    }

    /// How to report a call that stands alone at a file's top level, if that is a mistake.
    pub fn problem_at_top_level(&self) -> Option<fn(Span, String) -> Diagnostic> {
        self.checks.iter().find_map(|rule| match rule {
            CheckRule::NotAtTopLevel(problem) => Some(*problem),
            _ => None,
        })
    }

    /// How many arguments it takes, options apart.
    pub fn arity(&self) -> RangeInclusive<usize> {
        self.arity.clone()
    }

    #[inline]
    pub fn has_subject(&self) -> bool {
        self.has_subject
    }

    /// Whether a call with `count` arguments starts with the subject, if the count alone tells.
    #[inline]
    pub fn subject_given(&self, count: usize) -> Option<bool> {
        if count <= *self.arity.start() || !self.has_subject() {
            Some(false)
        } else {
            (count >= *self.arity.end()).then_some(true)
        }
    }

    /// The parameter that takes argument `index`, the subject apart.
    pub fn param_at(&self, index: usize) -> Option<&Param> {
        let rest = self.params.last().filter(|param| param.presence == Presence::Rest);
        self.params.get(index + usize::from(self.has_subject())).or(rest)
    }

    #[inline]
    pub fn option_index(&self, name: &str) -> Option<usize> {
        self.options.iter().position(|option| option.name == name)
    }

    /// As in `(force b? v :dir :at)`.
    pub fn signature(&self) -> String {
        if let Some(usage) = &self.usage {
            return usage.to_string();
        }
        if self.kind == Kind::Constant {
            return self.name.to_string();
        }
        let show = |param: &Param| match param.presence {
            Presence::Required => format!(" {}", param.name),
            Presence::Subject | Presence::Optional => format!(" {}?", param.name),
            Presence::Rest => format!(" {}…", param.name),
        };
        let (forms, values): (Vec<_>, Vec<_>) =
            self.params.iter().partition(|param| matches!(param.passing, Passing::Forms | Passing::Inline));
        let options = match self.options.len() {
            0..=4 => self.options.iter().map(|option| format!(" :{}", option.name)).collect(),
            _ => " options…".to_owned(),
        };
        let [values, forms] = [values, forms].map(|params| params.into_iter().map(show).collect::<String>());
        format!("({}{values}{options}{forms})", self.shown_name())
    }
}

/// The words that a runtime knows.
#[derive(Clone, Default)]
pub struct Dictionary {
    words: Vec<Word>,
    ids: FxHashMap<Text, WordId>,
    /// A host's words are kept apart, since the compiler and the standard library must never get one for their own.
    host_ids: FxHashMap<Text, WordId>,
    /// The rules of all words that apply to map literals.
    map_checks: Vec<MapCheck>,
    lookup_checks: Vec<MapCheck>,
}

impl Dictionary {
    /// A word added under a name already taken hides the earlier one from code compiled later.
    pub fn add(&mut self, word: Word) -> Option<WordId> {
        let id = WordId(self.words.len().try_into().ok()?);
        let ids = if word.is_hosts() { &mut self.host_ids } else { &mut self.ids };
        ids.insert(word.name.clone(), id);
        for rule in &word.checks {
            if let CheckRule::Maps(check) = rule {
                self.map_checks.push(*check);
            } else if let CheckRule::Lookups(check) = rule {
                self.lookup_checks.push(*check);
            }
        }
        self.words.push(word);
        Some(id)
    }

    /// The built-in word of this name.
    pub fn find(&self, name: &str) -> Option<WordId> {
        self.ids.get(name).copied()
    }

    pub fn find_hosts(&self, name: &str) -> Option<WordId> {
        self.host_ids.get(name).copied()
    }

    /// The name of the word that other languages call `name`.
    pub fn known_elsewhere_as(&self, name: &str) -> Option<&str> {
        let is_alias = |rule: &CheckRule| matches!(rule, CheckRule::Alias(alias) if *alias == name);
        self.iter().find(|word| word.checks.iter().any(is_alias)).map(|word| &*word.name)
    }

    pub fn map_checks(&self) -> &[MapCheck] {
        &self.map_checks
    }

    pub fn lookup_checks(&self) -> &[MapCheck] {
        &self.lookup_checks
    }

    /// In the order declared.
    pub fn iter(&self) -> impl Iterator<Item = &Word> {
        self.words.iter()
    }
}

impl std::ops::Index<WordId> for Dictionary {
    type Output = Word;

    #[inline]
    fn index(&self, id: WordId) -> &Word {
        &self.words[usize::from(id.0)]
    }
}
