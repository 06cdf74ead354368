//! A fixed timestep under a host's frames of any length. An accumulator holds the time that no step has covered,
//! and poses are interpolated between the last two steps by that remainder.

use crate::runtime::prelude::*;

#[derive(Clone, Serialize, Deserialize)]
pub struct FrameClock {
    longest: Tick,
    /// The host's time that no step has covered yet.
    owed: Tick,
    /// The poses before the last step that `advance` took, by the body's index.
    earlier: Vec<Option<(BodyId, DVec3, DQuat)>>,
    /// The clock's step after that one.
    step: u64,
}

impl Default for FrameClock {
    fn default() -> Self {
        Self { longest: ticks(0.25), owed: 0, earlier: Vec::new(), step: 0 }
    }
}

impl FrameClock {
    /// For a scene that has jumped in time, and so has no earlier poses to interpolate from.
    pub fn restarted(&self) -> Self {
        Self { longest: self.longest, ..Self::default() }
    }
}

impl MotionRuntime {
    /// Lets a frame's time pass: takes the steps that fit, and keeps the rest of the time for the next call.
    /// [`Body::interpolated_pose`](crate::Body::interpolated_pose) then gives poses that move smoothly.
    ///
    /// A frame counts for at most [0.25 s](Self::set_longest_frame), so a host that falls behind slows the scene
    /// down and does not fall further behind. A negative time or NaN counts as none. `halt` ends the frame.
    ///
    /// ```
    /// let mut rt = jounce::MotionRuntime::new();
    /// rt.advance(1.0 / 60.0);
    /// assert_eq!(rt.time(), 2.0 / 120.0);
    /// ```
    pub fn advance(&mut self, frame_seconds: f64) -> Report {
        if self.is_hosted {
            return self.refuse_step();
        }
        // Turning into ticks makes zero of NaN and of what is negative.
        self.frames.owed = self.frames.owed.saturating_add(ticks(frame_seconds).min(self.frames.longest));
        while !self.scene.is_halted() && self.frames.owed >= self.step_length() {
            self.frames.owed -= self.step_length();
            // Only the last step's poses are needed. The next step may be a tick longer than this one.
            if self.frames.owed <= self.step_length() {
                self.keep_poses();
            }
            self.receive_commands();
            self.take_next_step();
        }
        if self.scene.is_halted() {
            (self.frames.owed, self.frames.step) = (0, u64::MAX);
        }
        self.take_report()
    }

    /// Sets the most time that one call of [`advance`](Self::advance) counts for.
    ///
    /// # Errors
    /// If the time is not finite and above zero.
    pub fn set_longest_frame(&mut self, seconds: f64) -> Result<(), Error> {
        if !(seconds.is_finite() && seconds > 0.0) {
            let message = format!("the longest frame cannot be {seconds} s");
            return Err(Error::new(message, "give a finite time above zero"));
        }
        self.frames.longest = ticks(seconds);
        Ok(())
    }

    fn step_length(&self) -> Tick {
        let clock = &self.scene.clock();
        clock.end - clock.start
    }

    fn keep_poses(&mut self) {
        let (world, earlier) = (&self.physics, &mut self.frames.earlier);
        earlier.clear();
        for body in world.bodies().into_iter().chain(world.cameras()) {
            let index = body.index as usize;
            earlier.resize(earlier.len().max(index + 1), None);
            earlier[index] = Some((body, world.position(body), world.rotation(body)));
        }
        self.frames.step = self.scene.clock().step + 1;
    }

    /// The pose one step behind the host's time, which lies between the last two that are known.
    pub(super) fn interpolated(&self, body: BodyId) -> (DVec3, DQuat) {
        let (position, rotation) = (self.physics.position(body), self.physics.rotation(body));
        match self.frames.earlier.get(body.index as usize) {
            Some(Some((known, from, turned)))
                if *known == body && self.frames.step == self.scene.clock().step =>
            {
                let part = (self.frames.owed as f64 / self.step_length() as f64).min(1.0);
                (from.lerp(position, part), turned.normalize().slerp(rotation.normalize(), part))
            }
            _ => (position, rotation),
        }
    }
}
