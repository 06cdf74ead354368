//! The opaque objects of a heap, in a form that can be serialised beside it.

use std::any::Any;

use serde::{Deserialize, Serialize};

use super::moving::tracks::Track;
use super::prelude::*;
use super::world::frames::Marked;
use crate::motion::{Easing, Profile, Spring};

macro_rules! stored_types {
    ($($(#[$with:meta])? $kind:ident),*) => {
        #[derive(Serialize, Deserialize)]
        enum Stored {
            $($(#[$with])? $kind(Arc<$kind>)),*
        }

        impl Stored {
            fn of(object: &dyn Any) -> Option<Self> {
                None$(.or_else(|| object.downcast_ref().cloned().map(Arc::new).map(Self::$kind)))*
            }

            fn into_object(self) -> Arc<dyn Opaque> {
                match self {
                    $(Self::$kind(object) => object),*
                }
            }
        }
    };
}

// Every type that implements `Opaque`.
stored_types! {
    #[serde(with = "Easing")] Easing,
    Marked,
    #[serde(with = "Profile")] Profile,
    Shape,
    Spring,
    Track
}

#[derive(Serialize, Deserialize)]
pub struct Objects(Vec<Stored>);

impl Objects {
    pub fn of(heap: &Heap) -> Option<Self> {
        heap.opaques().map(|object| Stored::of(object)).collect::<Option<_>>().map(Self)
    }

    pub fn put_back(self, heap: &mut Heap) {
        heap.opaques_mut().zip(self.0).for_each(|(slot, stored)| *slot = stored.into_object());
    }
}
