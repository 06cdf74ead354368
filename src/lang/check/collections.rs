//! What is known of the items of vectors and the fields of maps, and how the facts of two paths are joined.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::fact::{Fact, Measure, ValueKind};
use super::walk::Walk;
use crate::lang::value::Name;

/// A longer vector has one fact for all its items, and a larger map has none for its fields.
const MAX_PARTS: usize = 24;
/// How deep in two collections a join looks for what they have in common.
const MAX_JOIN_DEPTH: usize = 2;

/// Interned, so that a [`Fact`] stays `Copy` and compares quickly.
pub type ContentsTable = IndexSet<Contents, FxBuildHasher>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Contents {
    /// Of each item in turn.
    Items(Vec<Fact>),
    /// Of any item.
    Every(Box<Fact>),
    Fields(Vec<(Name, Fact)>),
    /// The index of a function whose calls can be followed.
    Closure(usize),
    /// The keys that are set on any body.
    BodyData,
}

/// How a word's result follows from the collection that is its first argument.
#[derive(Clone, Copy)]
pub enum Access {
    /// The item at this index.
    Item(usize),
    Last,
    /// The part that the second argument names, or else the third argument.
    Keyed,
    /// All the parts of the last argument.
    Whole,
    /// The items, and the other arguments as well.
    Extended,
    /// The fields, and those that the other arguments give.
    Updated,
    /// Some items of the last argument, in any order.
    Selection,
    /// The items after the first, or after as many as the second argument says.
    Rest,
    /// Any one item.
    AnyItem,
    /// The part that the keys in the second argument lead to, or else the third argument.
    Path,
    /// The fields of all the arguments.
    Merged,
    /// The items of all the arguments.
    Concatenated,
    /// The first argument, and the items of the second.
    Prepended,
}

impl Walk<'_> {
    pub(super) fn contents(&self, fact: Fact) -> Option<&Contents> {
        self.contents.get_index(fact.contents? as usize)
    }

    pub(super) fn with_contents(&mut self, fact: Fact, contents: Contents) -> Fact {
        Fact { contents: Some(self.contents.insert_full(contents).0 as u32), ..fact }
    }

    pub(super) fn with_items(&mut self, vector: Fact, items: &[Fact]) -> Fact {
        let contents = match items.len() {
            1..=MAX_PARTS => Contents::Items(items.iter().map(|item| item.stored()).collect()),
            _ => Contents::Every(self.any_of(items, MAX_JOIN_DEPTH).into()),
        };
        self.with_contents(vector, contents)
    }

    /// A vector of any number of such items, as a word gives it.
    pub fn many(&mut self, item: Fact) -> Fact {
        self.with_contents(Fact::default(), Contents::Every(item.into()))
    }

    /// The map of a body's data.
    pub fn body_data(&mut self) -> Fact {
        self.with_contents(Fact::default(), Contents::BodyData)
    }

    /// A map with these keys and values in turn.
    pub(super) fn map_of(&mut self, entries: &[Fact]) -> Fact {
        let field = |[key, value]: &[Fact; 2]| match key.shape {
            ValueKind::Keyword(name) => Some((name, value.stored())),
            _ => None,
        };
        match entries.as_chunks().0.iter().map(field).collect::<Option<Vec<_>>>() {
            Some(fields) if fields.len() <= MAX_PARTS => {
                self.with_contents(Fact::default(), Contents::Fields(fields))
            }
            _ => Fact::default(),
        }
    }

    /// A map with these fields, as a word gives it.
    pub fn record<'k>(&mut self, fields: impl IntoIterator<Item = (&'k str, Fact)>) -> Fact {
        // No script can ask for a key that none has written.
        let fields = fields.into_iter().filter_map(|(key, fact)| Some((self.heap.find_name(key)?, fact)));
        let contents = Contents::Fields(fields.collect());
        self.with_contents(Fact::default(), contents)
    }

    pub(super) fn access(&mut self, access: Access, args: &[Fact]) -> Option<Fact> {
        let (&whole, more) = args.split_first()?;
        match access {
            Access::Item(index) => self.item(whole, Some(index)),
            Access::Last => match self.contents(whole) {
                Some(Contents::Items(items)) => items.last().copied(),
                _ => self.item(whole, None),
            },
            Access::Keyed => {
                let part = self.part(whole, *more.first()?)?;
                Some(more.get(1).map_or(part, |default| self.join(part, default.stored())))
            }
            Access::Whole => args.last().map(|whole| whole.stored()),
            Access::Updated if whole.frame.is_some() => Some(Fact { contents: None, ..whole.stored() }),
            Access::Updated => {
                let added = self.map_of(more);
                self.contents(added)?;
                self.merged(&[whole, added])
            }
            Access::Merged => self.merged(args),
            Access::Rest => match (
                self.contents(whole).cloned(),
                more.first().map_or(Measure::Bare(Some(1.0)), |count| count.measure),
            ) {
                (Some(Contents::Items(items)), Measure::Bare(Some(count))) => {
                    Some(self.with_items(Fact::default(), items.get(count as usize..).unwrap_or_default()))
                }
                _ => self.access(Access::Selection, &[whole]),
            },
            Access::AnyItem => self.item(whole, None),
            Access::Selection => self.item(*args.last()?, None).map(|item| self.many(item)),
            Access::Path => {
                let Contents::Items(path) = self.contents(*more.first()?)?.clone() else { return None };
                let part = path.into_iter().try_fold(whole, |whole, key| self.part(whole, key))?;
                Some(more.get(1).map_or(part, |default| self.join(part, default.stored())))
            }
            Access::Concatenated => {
                let all: Vec<Fact> =
                    args.iter().map(|part| self.item(*part, None).unwrap_or_default()).collect();
                let item = self.any_of(&all, MAX_JOIN_DEPTH);
                (item != Fact::default()).then(|| self.many(item))
            }
            Access::Prepended => self.access(Access::Extended, &[*more.first()?, whole]),
            Access::Extended => {
                let all: Vec<Fact> = more.iter().copied().chain([self.item(whole, None)?]).collect();
                let every = Contents::Every(self.any_of(&all, MAX_JOIN_DEPTH).into());
                Some(self.with_contents(Fact::default(), every))
            }
        }
    }

    fn merged(&mut self, maps: &[Fact]) -> Option<Fact> {
        let mut fields: Vec<(Name, Fact)> = Vec::new();
        for map in maps {
            if let Some(Contents::Fields(new)) = self.contents(*map) {
                fields.retain(|(old, _)| new.iter().all(|(key, _)| key != old));
                fields.extend(new);
            } else {
                // An unknown map may replace any value, though most likely with one of the same kind.
                fields.iter_mut().for_each(|(_, fact)| *fact = fact.without_constant());
            }
            if fields.len() > MAX_PARTS {
                return None;
            }
        }
        fields.sort_by_key(|(key, _)| *key);
        Some(self.with_contents(Fact::default(), Contents::Fields(fields)))
    }

    /// The arguments that `apply` makes of a collection. If their number is not known, there are `likely` of them.
    pub(super) fn spread(&self, whole: Fact, likely: usize) -> Option<Vec<Fact>> {
        match self.contents(whole)? {
            Contents::Items(items) => Some(items.clone()),
            Contents::Every(item) if item.shape == ValueKind::Nothing => Some(Vec::new()),
            Contents::Every(item) => Some(vec![**item; likely]),
            _ => None,
        }
    }

    pub(super) fn part(&mut self, whole: Fact, key: Fact) -> Option<Fact> {
        match (self.contents(whole), key.shape, key.measure) {
            (Some(Contents::BodyData), ValueKind::Keyword(key), _) => self.data_under(key),
            (None, ValueKind::Keyword(key), _) if whole.shape == ValueKind::Name => self.data_under(key),
            (Some(Contents::Fields(fields)), ValueKind::Keyword(key), _) => {
                fields.iter().find(|(name, _)| *name == key).map(|(_, fact)| *fact)
            }
            (_, ValueKind::Keyword(_), _) => None,
            (.., Measure::Bare(Some(index))) => self.item(whole, Some(index as usize)),
            _ => self.item(whole, None),
        }
    }

    fn item(&mut self, whole: Fact, index: Option<usize>) -> Option<Fact> {
        match (self.contents(whole), index) {
            (Some(Contents::Items(items)), Some(index)) => items.get(index).copied(),
            (Some(_), _) => self.any_item(whole, MAX_JOIN_DEPTH),
            (None, _) if whole.frame.is_some() && whole.shape == ValueKind::Vector => {
                let number = Fact::number(whole.measure.computed());
                Some(index.map_or(number, |index| number.as_coordinate(whole, index)))
            }
            (None, _) => None,
        }
    }

    fn any_item(&mut self, whole: Fact, depth: usize) -> Option<Fact> {
        match self.contents(whole)?.clone() {
            Contents::Items(items) => Some(self.any_of(&items, depth)),
            Contents::Every(item) => Some(*item),
            Contents::Fields(_) | Contents::Closure(_) | Contents::BodyData => None,
        }
    }

    fn any_of(&mut self, facts: &[Fact], depth: usize) -> Fact {
        let nothing = Fact::of_shape(ValueKind::Nothing);
        facts.iter().fold(nothing, |all, fact| self.join_within(all, fact.stored(), depth))
    }

    /// What holds of a value that is one of two.
    pub(super) fn join(&mut self, a: Fact, b: Fact) -> Fact {
        if self.is_following { self.join_within(a, b, MAX_JOIN_DEPTH) } else { a.either(b) }
    }

    /// Absent values are passed over, and a frame is kept if either value has it, since a vector that is sometimes the
    /// world's is sometimes misread.
    fn join_within(&mut self, a: Fact, b: Fact, depth: usize) -> Fact {
        use ValueKind::{Nil, Nothing};
        let reading = a.reading.or(b.reading);
        match (a.shape, b.shape) {
            _ if a == b => return a,
            (Nothing, _) => return b,
            (_, Nothing) => return a,
            (Nil, _) => return Fact { reading, ..b.without_constant() },
            (_, Nil) => return Fact { reading, ..a.without_constant() },
            _ => {}
        }
        let has_two_frames =
            a.has_two_frames || b.has_two_frames || a.frame.zip(b.frame).is_some_and(|(a, b)| a != b);
        let frame = a.frame.or(b.frame).filter(|_| !has_two_frames);
        let frame_depends_on_branch = a.frame_depends_on_branch || b.frame_depends_on_branch;
        let joined = Fact { frame, has_two_frames, frame_depends_on_branch, ..a.either(b) };
        if a.contents == b.contents {
            return Fact { contents: a.contents, ..joined };
        }
        match depth.checked_sub(1).and_then(|depth| self.join_contents(a, b, depth)) {
            Some(contents) => self.with_contents(joined, contents),
            None => joined,
        }
    }

    fn join_contents(&mut self, a: Fact, b: Fact, depth: usize) -> Option<Contents> {
        Some(match (self.contents(a)?.clone(), self.contents(b)?.clone()) {
            (Contents::Items(a), Contents::Items(b)) if a.len() == b.len() => {
                Contents::Items(a.into_iter().zip(b).map(|(a, b)| self.join_within(a, b, depth)).collect())
            }
            (Contents::Fields(mut all), Contents::Fields(more)) => {
                for (key, fact) in more {
                    match all.iter().position(|(name, _)| *name == key) {
                        Some(index) => all[index].1 = self.join_within(all[index].1, fact, depth),
                        None => all.push((key, fact)),
                    }
                }
                (all.len() <= MAX_PARTS).then_some(Contents::Fields(all))?
            }
            _ => {
                let (a, b) = (self.any_item(a, depth)?, self.any_item(b, depth)?);
                Contents::Every(self.join_within(a, b, depth).into())
            }
        })
    }
}
