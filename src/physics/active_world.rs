//! The world that scripts act on, which is Jounce's own or one that a host lends.
//!
//! What every world has is the trait [`World`]: bodies, their sensors, loads and moves, zones and queries. What only
//! Jounce's own has is on [`RapierWorld`]: joints, named points, particles, soft bodies, media and flows. A runtime
//! always has a world of its own. Beside a host's that one stays empty, so a search in it simply finds nothing.

use std::ops::{Deref, DerefMut};

use super::{BodyId, JointId, RapierWorld, World};

/// It dereferences to whichever world holds the bodies.
pub struct ActiveWorld<'a> {
    /// A `BodyId` means something here only if [`is_own`](Self::is_own).
    pub own: &'a mut RapierWorld,
    host: Option<&'a mut dyn World>,
}

impl<'a> ActiveWorld<'a> {
    pub fn new(own: &'a mut RapierWorld, host: Option<&'a mut (dyn World + '_)>) -> Self {
        Self { own, host: host.map(|host| host as _) }
    }

    pub fn is_own(&self) -> bool {
        self.host.is_none()
    }

    /// The hinge or slider that a body was joined by.
    pub fn joint_of(&self, body: BodyId) -> Option<JointId> {
        self.is_own().then(|| self.own.own_joint(body))?
    }

    pub fn reborrow(&mut self) -> ActiveWorld<'_> {
        ActiveWorld::new(self.own, self.host.as_deref_mut())
    }
}

impl<'a> Deref for ActiveWorld<'a> {
    type Target = dyn World + 'a;

    #[inline]
    fn deref(&self) -> &Self::Target {
        self.host.as_deref().unwrap_or(self.own)
    }
}

impl DerefMut for ActiveWorld<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.host.as_deref_mut().unwrap_or(self.own)
    }
}
