//! What is known of names: locals, `var`s, the variables of loops, and the data that events carry.
//!
//! The analysis is flow-insensitive: a variable has one fact, the join of all that is assigned to it. If that fact
//! changes after it has been read, the forms that can see the variable are walked again.

use rustc_hash::FxHashMap;

use super::fact::{Fact, ValueKind};
use super::walk::Walk;
use crate::lang::loaded_code::GlobalKind;
use crate::lang::source::Span;
use crate::lang::tree::{LocalId, VarRef};
use crate::lang::value::{GlobalId, Name};

#[derive(Default)]
pub struct Variables {
    pub environments: Vec<Environment>,
    /// The index of the environment of the code being walked.
    pub current: usize,
    shared: FxHashMap<Shared, Cell>,
    is_unsettled: bool,
}

/// The locals of one top-level form, or of one call that is followed.
#[derive(Default)]
pub struct Environment {
    /// That of the code around the function.
    parent: Option<usize>,
    locals: FxHashMap<LocalId, Cell>,
    pub is_unsettled: bool,
}

/// What any form may assign to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shared {
    Variable(GlobalId),
    Event(Name),
    /// A key in the data of any body.
    Data(Name),
}

#[derive(Clone, Copy, Default)]
struct Cell {
    fact: Fact,
    /// Where its first value was written.
    place: Option<Span>,
    is_read: bool,
    is_assigned: bool,
}

impl Variables {
    /// Makes an environment the current one, and gives the index of the one that was.
    pub fn enter(&mut self, parent: Option<usize>) -> usize {
        self.environments.push(Environment { parent, ..Environment::default() });
        std::mem::replace(&mut self.current, self.environments.len() - 1)
    }

    /// Goes back to the environment `outer`. The one that is left is kept only if a function has captured it.
    pub fn leave(&mut self, outer: usize, is_captured: bool) {
        if !is_captured {
            self.environments.truncate(self.current);
        }
        self.current = outer;
    }

    /// Gives whether all that was read in the round still holds.
    pub fn end_round(&mut self) -> bool {
        self.shared.values_mut().for_each(|cell| cell.is_read = false);
        !std::mem::take(&mut self.is_unsettled)
    }

    fn find(&self, id: LocalId) -> Option<(usize, &Cell)> {
        std::iter::successors(Some(self.current), |index| self.environments[*index].parent)
            .find_map(|index| Some((index, self.environments[index].locals.get(&id)?)))
    }

    pub fn place(&self, id: LocalId) -> Option<Span> {
        self.find(id)?.1.place
    }

    pub fn note_read(&mut self, name: VarRef) {
        let cell = match name {
            VarRef::Local(id) => {
                let owner = self.find(id).map(|(owner, _)| owner);
                owner.and_then(|owner| self.environments[owner].locals.get_mut(&id))
            }
            VarRef::Global(id) => self.shared.get_mut(&Shared::Variable(id)),
        };
        if let Some(cell) = cell {
            cell.is_read = true;
        }
    }
}

impl Walk<'_> {
    pub(super) fn value_of(&self, name: VarRef) -> Fact {
        let id = match name {
            VarRef::Local(id) => {
                return self.variables.find(id).map(|(_, cell)| cell.fact).unwrap_or_default();
            }
            VarRef::Global(id) => id,
        };
        let global = self.loaded.global(id);
        if self.is_following && global.kind == GlobalKind::Variable {
            return self.shared(Shared::Variable(id)).fact;
        }
        let followed = global.followed.fact.filter(|_| self.is_following);
        self.defined.get(&id).copied().or(followed).unwrap_or(global.fact)
    }

    /// As [`value_of`](Self::value_of), and notes that the walk depends on it.
    pub(super) fn read(&mut self, name: VarRef) -> Fact {
        if !self.is_following {
            return self.value_of(name);
        }
        if let VarRef::Global(id) = name {
            if self.loaded.global(id).kind == GlobalKind::Variable {
                let cell = self.shared(Shared::Variable(id));
                self.variables.shared.insert(Shared::Variable(id), cell);
            } else if !self.defined.contains_key(&id) {
                self.find_functions(id);
            }
        }
        self.variables.note_read(name);
        self.value_of(name)
    }

    /// Gives a local its first value. What an earlier round saw assigned to it still counts.
    pub(super) fn bind_local(&mut self, id: LocalId, fact: Fact, place: Option<Span>) {
        let current = self.variables.current;
        let earlier = self.variables.environments[current].locals.get(&id).copied();
        let cell = match earlier.filter(|cell| cell.is_assigned) {
            Some(cell) if cell.fact.is_function() && fact.shape == ValueKind::Nil => {
                Cell { is_read: false, ..cell }
            }
            Some(cell) => Cell { is_read: false, ..self.assigned(cell, fact) },
            None => Cell { fact, place, ..Cell::default() },
        };
        self.variables.environments[current].locals.insert(id, cell);
    }

    pub(super) fn assign(&mut self, name: VarRef, fact: Fact) {
        match name {
            _ if !self.is_following => {}
            VarRef::Global(id) => self.assign_shared(Shared::Variable(id), fact),
            VarRef::Local(id) => {
                let Some((owner, &old)) = self.variables.find(id) else { return };
                // A local that is only ever set to one function, as by `letfn`, is that function.
                let is_same = self.is_same_function(old.fact, fact);
                let new = if is_same || (old.fact.shape == ValueKind::Nil && fact.is_function()) {
                    Cell { fact: fact.stored(), place: None, is_assigned: true, ..old }
                } else {
                    self.assigned(old, fact)
                };
                let environment = &mut self.variables.environments[owner];
                environment.is_unsettled |= old.is_read && new.fact != old.fact && !is_same;
                environment.locals.insert(id, new);
            }
        }
    }

    /// Notes the data of an event that the source sends.
    pub fn send(&mut self, event: Fact, data: Fact) {
        if let ValueKind::Keyword(name) = event.shape {
            self.assign_shared(Shared::Event(name), data);
        }
    }

    /// What is known of the data of the events of this type that the source sends.
    pub fn receive(&mut self, event: Fact) -> Option<Fact> {
        let ValueKind::Keyword(name) = event.shape else { return None };
        Some(self.read_shared(Shared::Event(name))).filter(|fact| fact.shape != ValueKind::Nothing)
    }

    /// Notes the keys and values that are set on a body. Only frames are kept, since bodies of different kinds may
    /// use one key for different quantities.
    pub(super) fn set_data(&mut self, entries: &[Fact]) {
        for [key, value] in entries.as_chunks().0 {
            if let (ValueKind::Keyword(name), Some(_)) = (key.shape, value.frame) {
                let vector = Fact { frame: value.frame, ..Fact::of_shape(ValueKind::Vector) };
                self.assign_shared(Shared::Data(name), vector);
            }
        }
    }

    pub(super) fn data_under(&mut self, key: Name) -> Option<Fact> {
        let frame = self.read_shared(Shared::Data(key)).frame;
        frame.map(|_| Fact { frame, ..Fact::default() })
    }

    fn read_shared(&mut self, key: Shared) -> Fact {
        let cell = Cell { is_read: true, ..self.shared(key) };
        self.variables.shared.insert(key, cell);
        cell.fact
    }

    fn shared(&self, key: Shared) -> Cell {
        self.variables.shared.get(&key).copied().unwrap_or_else(|| {
            let earlier = match key {
                Shared::Variable(id) => self.loaded.global(id).followed.fact,
                Shared::Event(_) | Shared::Data(_) => None,
            };
            Cell { fact: earlier.unwrap_or(Fact::of_shape(ValueKind::Nothing)), ..Cell::default() }
        })
    }

    fn assign_shared(&mut self, key: Shared, fact: Fact) {
        let old = self.shared(key);
        let new = self.assigned(old, fact);
        self.variables.is_unsettled |= old.is_read && new.fact != old.fact;
        self.variables.shared.insert(key, new);
    }

    fn assigned(&mut self, cell: Cell, fact: Fact) -> Cell {
        let fact = self.join(cell.fact.changeable(), fact.changeable());
        Cell { fact, place: None, is_assigned: true, ..cell }
    }

    /// What is news about globals, in a form that outlives this walk.
    pub(super) fn learned(self) -> Vec<(GlobalId, Fact)> {
        let variables = self.variables.shared.iter().filter_map(|(key, cell)| match key {
            Shared::Variable(id) if cell.is_assigned => Some((*id, cell.fact)),
            _ => None,
        });
        let constants = self.defined.iter().filter(|(_, fact)| !fact.is_function());
        let all = constants.map(|(id, fact)| (*id, *fact)).chain(variables);
        all.map(|(id, fact)| (id, Fact { contents: None, source: None, ..fact }))
            .filter(|(id, fact)| self.loaded.global(*id).followed.fact != Some(*fact))
            .collect()
    }
}
