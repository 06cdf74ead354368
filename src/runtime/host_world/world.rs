//! What a host with its own physics implements.

use std::any::Any;
use std::fmt;

use super::{Hinge, Hit, Motor, NewBody, Ray, Region, Setting, Touch};
use crate::physics::Unsupported;
use crate::runtime::{Appearance, BodyKind};

/// A host's own physics, lent to [`step_with`](crate::MotionRuntime::step_with) for one step at a time.
///
/// A body is known by a *key* of the host's choosing, such as an index or the bits of a handle, and becomes
/// known to scripts through [`add_body`](crate::MotionRuntime::add_body). Only [`contains`](Self::contains)
/// is ever asked about a body that has gone. Units are SI, and vectors are in the world's frame.
///
/// Six methods are required. The others have defaults, and a word that needs one which answers [`Unsupported`]
/// fails with an error at its place in the script, which names the method. A method may answer so for some bodies only.
/// Methods that are added to this trait will have defaults.
///
/// ```
/// use jounce::{HostWorld, MotionRuntime, RunOptions};
///
/// #[derive(Default)]
/// struct Bead { x: f64, speed: f64, force: f64 }
///
/// impl HostWorld for Bead {
///     fn contains(&self, _: u64) -> bool { true }
///     fn position(&self, _: u64) -> [f64; 3] { [self.x, 0.0, 0.0] }
///     fn rotation(&self, _: u64) -> [f64; 4] { [0.0, 0.0, 0.0, 1.0] }
///     fn velocity(&self, _: u64) -> [f64; 3] { [self.speed, 0.0, 0.0] }
///     fn angular_velocity(&self, _: u64) -> [f64; 3] { [0.0; 3] }
///     fn add_load(&mut self, _: u64, force: [f64; 3], _: [f64; 3]) { self.force += force[0] }
/// }
///
/// let (mut rt, mut bead) = (MotionRuntime::for_host_world(), Bead::default());
/// rt.add_body("Bead", 0)?;
/// let push = rt.run("(during 0.5s (force [6N 0 0]))", RunOptions::new().target("Bead"))?;
/// while rt.is_running(push) {
///     rt.step_with(&mut bead);
///     bead.speed += std::mem::take(&mut bead.force) * rt.dt();
///     bead.x += bead.speed * rt.dt();
/// }
/// assert!((bead.speed - 3.0).abs() < 1e-9);
/// # Ok::<(), jounce::Error>(())
/// ```
pub trait HostWorld {
    /// Whether the body still exists. One that has gone counts as removed: what was bound to it is cut. It
    /// is asked of every body at the start of each step, unless the world has [`take_removed`](Self::take_removed).
    fn contains(&self, key: u64) -> bool;

    /// Where the body's origin is.
    fn position(&self, key: u64) -> [f64; 3];

    /// How the body is turned, as a unit quaternion `[x, y, z, w]`.
    fn rotation(&self, key: u64) -> [f64; 4];

    /// The velocity of the centre of mass.
    fn velocity(&self, key: u64) -> [f64; 3];

    /// In radians a second.
    fn angular_velocity(&self, key: u64) -> [f64; 3];

    /// Adds a force through the centre of mass, and a torque, to whatever else acts on the body, for the
    /// coming step only. Both are finite. It is called once for each action, and one that covers part of the
    /// step has been scaled by that part.
    fn add_load(&mut self, key: u64, force: [f64; 3], torque: [f64; 3]);

    /// Where the centre of mass is. By default it is at the origin of the body.
    fn center_of_mass(&self, key: u64) -> [f64; 3] {
        self.position(key)
    }

    /// Whether the body has a tag, for filters such as `"tag:player"` and for `tagged?`. By default it has those
    /// that [`tags`](Self::tags) gives.
    fn has_tag(&self, key: u64, tag: &str) -> bool {
        let mut is_found = false;
        self.tags(key, &mut |own| is_found |= own == tag).is_ok() && is_found
    }

    /// Gives each of the body's tags, for `tags`, and so that they still match after a script has removed the body.
    ///
    /// # Errors
    /// By default.
    fn tags(&self, key: u64, each: &mut dyn FnMut(&str)) -> Result<(), Unsupported> {
        let _ = (key, each);
        Err(Unsupported)
    }

    /// Whether the body is on a layer, for `:hits`. By default every body is on `default`.
    fn is_on_layer(&self, key: u64, layer: &str) -> bool {
        let _ = key;
        layer == "default"
    }

    /// Whether the body never moves, so that zones ignore it. By default its [`kind`](Self::kind) tells.
    fn is_fixed(&self, key: u64) -> bool {
        self.kind(key) == Ok(BodyKind::Fixed)
    }

    /// The hinge that is the body's own joint, for `motor`, `angle` and their kin. Without one, which is the
    /// default, they use the body's z.
    fn hinge(&self, key: u64) -> Option<Hinge> {
        let _ = key;
        None
    }

    /// The body's mass, for `mass`.
    ///
    /// # Errors
    /// By default.
    fn mass(&self, key: u64) -> Result<f64, Unsupported> {
        let _ = key;
        Err(Unsupported)
    }

    /// Changes the body's momentum, and its angular momentum about the centre of mass, at once, for `impulse`
    /// and `angular-impulse`.
    ///
    /// # Errors
    /// By default.
    fn apply_impulse(&mut self, key: u64, linear: [f64; 3], angular: [f64; 3]) -> Result<(), Unsupported> {
        let _ = (key, linear, angular);
        Err(Unsupported)
    }

    /// The inertia tensor in the body's own frame, about its centre of mass, for `inertia`, `energy`, motors,
    /// servos and spins.
    ///
    /// # Errors
    /// By default.
    fn inertia(&self, key: u64) -> Result<[[f64; 3]; 3], Unsupported> {
        let _ = key;
        Err(Unsupported)
    }

    /// Has the solver hold the body at a speed, for the coming step only. It is called once for each shaft.
    ///
    /// # Errors
    /// By default, and for any motor that the world prefers not to take. Jounce then works out a torque and
    /// gives it to [`add_load`](Self::add_load), which answers a change of load a step late.
    fn drive(&mut self, key: u64, motor: &Motor) -> Result<(), Unsupported> {
        let _ = (key, motor);
        Err(Unsupported)
    }

    /// Gives every pair of bodies that touch, asleep or not, in any order and as often as is handy. Jounce makes
    /// `touching`, `:contact` and `:separate` of them, and asks only while a script wants those.
    ///
    /// # Errors
    /// By default.
    fn contacts(&self, each: &mut dyn FnMut(Touch)) -> Result<(), Unsupported> {
        let _ = each;
        Err(Unsupported)
    }

    /// Gives every body with any part in a region, in any order and as often as is handy, for `nearby` and, once
    /// a step, for each zone.
    ///
    /// # Errors
    /// By default.
    fn overlaps(&self, region: &Region, each: &mut dyn FnMut(u64)) -> Result<(), Unsupported> {
        let _ = (region, each);
        Err(Unsupported)
    }

    /// The first body along a ray, of those that `sees` takes, for `ray`.
    ///
    /// # Errors
    /// By default.
    fn ray(&self, ray: &Ray, sees: &dyn Fn(u64) -> bool) -> Result<Option<Hit>, Unsupported> {
        let _ = (ray, sees);
        Err(Unsupported)
    }

    /// The same for a region that moves along a ray from its own position, for `cast`.
    ///
    /// # Errors
    /// By default.
    fn cast(
        &self,
        region: &Region,
        ray: &Ray,
        sees: &dyn Fn(u64) -> bool,
    ) -> Result<Option<Hit>, Unsupported> {
        let _ = (region, ray, sees);
        Err(Unsupported)
    }

    /// Takes a body away, for `remove`. Jounce asks nothing more about it, so the world may do so later.
    ///
    /// # Errors
    /// By default, and for a body that scripts may not remove.
    fn remove(&mut self, key: u64) -> Result<(), Unsupported> {
        let _ = key;
        Err(Unsupported)
    }

    /// Gives the bodies that have gone since the last call, so that [`contains`](Self::contains) is asked only of
    /// those. A host that always calls [`remove_body`](crate::MotionRuntime::remove_body) can give none.
    ///
    /// # Errors
    /// By default. Every body is then asked about in every step.
    fn take_removed(&mut self, each: &mut dyn FnMut(u64)) -> Result<(), Unsupported> {
        let _ = each;
        Err(Unsupported)
    }

    /// What [stateful words](crate::MotionRuntime::register_stateful) get, such as `Some(self)`. By default nothing.
    ///
    /// A word may remove bodies, so [`take_removed`](Self::take_removed) is called after each that has had it.
    fn state(&mut self) -> Option<&mut dyn Any> {
        None
    }

    /// What moves the body, for every word that takes it to a pose. One with no physics is kinematic.
    ///
    /// # Errors
    /// By default.
    fn kind(&self, key: u64) -> Result<BodyKind, Unsupported> {
        let _ = key;
        Err(Unsupported)
    }

    /// Has a kinematic body's origin be at `position` when the coming step ends, with `velocity`. A world with no
    /// physics may put it there at once.
    ///
    /// A later call before the step replaces an earlier one: a move begins with a call for where the body is, to learn
    /// whether the world can move it. Its last call has no velocity.
    ///
    /// # Errors
    /// By default.
    fn move_kinematic(
        &mut self,
        key: u64,
        position: [f64; 3],
        velocity: [f64; 3],
    ) -> Result<(), Unsupported> {
        let _ = (key, position, velocity);
        Err(Unsupported)
    }

    /// The same for its rotation, about its origin.
    ///
    /// # Errors
    /// By default.
    fn turn_kinematic(
        &mut self,
        key: u64,
        rotation: [f64; 4],
        angular_velocity: [f64; 3],
    ) -> Result<(), Unsupported> {
        let _ = (key, rotation, angular_velocity);
        Err(Unsupported)
    }

    /// A dynamic body's acceleration in free fall, so that a word which pulls it to a pose can hold up its weight.
    ///
    /// # Errors
    /// By default.
    fn gravity(&self, key: u64) -> Result<[f64; 3], Unsupported> {
        let _ = key;
        Err(Unsupported)
    }

    /// The rates in 1/s at which its velocity and its angular velocity die away, which such a word makes up for. By
    /// default they are zero.
    fn damping(&self, key: u64) -> [f64; 2] {
        let _ = key;
        [0.0; 2]
    }

    /// Changes one thing about a body, for `set-body` and the options of `body`. The other methods must show the
    /// change at once.
    ///
    /// # Errors
    /// By default, and for every setting that the world cannot honour: end a `match` with `_ => Err(Unsupported)`.
    fn set(&mut self, key: u64, setting: &Setting) -> Result<(), Unsupported> {
        let _ = (key, setting);
        Err(Unsupported)
    }

    /// Makes a body, for `body`, `ground` and `character`, and gives its key. Scripts then know it by its name.
    ///
    /// Its options follow through [`set`](Self::set), as do the default mass and friction, which the world may decline.
    /// It is given to [`remove`](Self::remove) if an option is declined, or when the form that made it is unloaded.
    ///
    /// # Errors
    /// By default, and for a kind or a shape that the world cannot make.
    fn create(&mut self, body: &NewBody) -> Result<u64, Unsupported> {
        let _ = body;
        Err(Unsupported)
    }

    /// How the body is drawn now, from which `keyframes` of `:color`, `:opacity` and `:scale` start.
    ///
    /// # Errors
    /// By default.
    fn appearance(&self, key: u64) -> Result<Appearance, Unsupported> {
        let _ = key;
        Err(Unsupported)
    }

    /// Adds a level velocity, which may be zero, to a character's walk, for the coming step only. One that covers part
    /// of the step has been scaled by that part.
    ///
    /// # Errors
    /// By default, and for a body that is no character.
    fn walk(&mut self, key: u64, velocity: [f64; 3]) -> Result<(), Unsupported> {
        let _ = (key, velocity);
        Err(Unsupported)
    }

    /// Sends a character upward at `speed`, at once, for `jump`.
    ///
    /// # Errors
    /// As for [`walk`](Self::walk).
    fn jump(&mut self, key: u64, speed: f64) -> Result<(), Unsupported> {
        let _ = (key, speed);
        Err(Unsupported)
    }

    /// Whether a character stands on something, for `grounded`.
    ///
    /// # Errors
    /// As for [`walk`](Self::walk).
    fn is_grounded(&self, key: u64) -> Result<bool, Unsupported> {
        let _ = key;
        Err(Unsupported)
    }
}

impl fmt::Display for Unsupported {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("this world does not support that")
    }
}

impl std::error::Error for Unsupported {}
