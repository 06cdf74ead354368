//! Generational handles. The id of a removed thing never names another.

use std::num::NonZeroU32;

macro_rules! id {
    ($name:ident) => {
        #[derive(
            Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
        )]
        pub struct $name {
            /// Small and dense, so that it can index a table.
            pub index: u32,
            /// Counted from 1, so that an `Option` of the id is no larger than the id.
            generation: NonZeroU32,
        }

        impl $name {
            #[inline]
            pub fn from_key((index, generation): (u32, u32)) -> Self {
                Self { index, generation: NonZeroU32::MIN.saturating_add(generation) }
            }

            #[inline]
            pub fn key(self) -> (u32, u32) {
                (self.index, self.generation.get() - 1)
            }
        }
    };
}

id!(BodyId);
id!(SoftId);
id!(ZoneId);
id!(JointId);
id!(PointId);
id!(CouplingId);

impl BodyId {
    /// No world contains it.
    pub const NONE: Self = Self { index: u32::MAX, generation: NonZeroU32::MAX };
}

impl JointId {
    /// No world contains it.
    pub const NONE: Self = Self { index: u32::MAX, generation: NonZeroU32::MAX };
}

impl Default for BodyId {
    fn default() -> Self {
        Self::NONE
    }
}
