//! A heap is serialised without its opaque objects, since only the words know their types.

use std::sync::Arc;

use super::object::Object;
use super::{Heap, Opaque};

/// Holds an object's place in a heap that has just been read.
#[derive(Debug)]
struct Absent;

impl Opaque for Absent {
    fn noun(&self) -> &'static str {
        "nothing"
    }

    fn show(&self) -> String {
        "nil".into()
    }
}

pub(super) fn absent() -> Arc<dyn Opaque> {
    Arc::new(Absent)
}

impl Heap {
    pub fn opaques(&self) -> impl Iterator<Item = &dyn Opaque> {
        self.objects.iter().filter_map(|slot| match slot {
            Object::Opaque { object, .. } => Some(&**object),
            _ => None,
        })
    }

    /// In the order of [`Heap::opaques`].
    pub fn opaques_mut(&mut self) -> impl Iterator<Item = &mut Arc<dyn Opaque>> {
        self.objects.iter_mut().filter_map(|slot| match slot {
            Object::Opaque { object, .. } => Some(object),
            _ => None,
        })
    }
}
