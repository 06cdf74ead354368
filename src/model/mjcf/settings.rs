//! `<compiler>` and `<option>`, and the forms of orientation, which depend on them.

use glam::{DMat3, DQuat, DVec3};

use crate::model::description::*;
use crate::model::problem::{Place, Result};
use crate::model::xml::{Attribute, Element};
use crate::physics::MassProperties;

/// The flags of `<option>` that are honoured.
const FLAGS: [&str; 9] = [
    "gravity",
    "contact",
    "constraint",
    "equality",
    "limit",
    "frictionloss",
    "spring",
    "damper",
    "clampctrl",
];

#[derive(Default)]
pub struct Settings<'a> {
    /// The unit of angles.
    pub radians: f64,
    euler_sequence: &'a str,
    /// Whether every pose is in the world's frame, as old files may have it.
    pub is_global: bool,
    pub mesh_folder: &'a str,
    pub texture_folder: &'a str,
    pub strips_paths: bool,
    pub inertia_from_geoms: &'static str,
    pub inertia_groups: [f64; 2],
    pub total_mass: f64,
    least_mass: f64,
    least_moment: f64,
    balances_inertia: bool,
    gravity: Option<(DVec3, Place)>,
    disabled: Vec<&'static str>,
}

impl<'a> Settings<'a> {
    pub fn read(root: &'a Element) -> Result<Self> {
        let mut this = Self {
            euler_sequence: "xyz",
            inertia_from_geoms: "auto",
            inertia_groups: [0.0, 5.0],
            ..Self::default()
        };
        let (mut angle, mut coordinate) = ("degree", "local");
        for compiler in root.all("compiler") {
            compiler.update_keyword("angle", &mut angle, "degree radian")?;
            compiler.update_keyword("coordinate", &mut coordinate, "local global")?;
            compiler.update_keyword("inertiafromgeom", &mut this.inertia_from_geoms, "auto true false")?;
            compiler.update("eulerseq", &mut this.euler_sequence, |sequence| {
                let is_valid =
                    sequence.value.len() == 3 && sequence.value.chars().all(|c| "xyzXYZ".contains(c));
                if is_valid {
                    sequence.name()
                } else {
                    Err(sequence.must_be("three of the letters `xyzXYZ`"))
                }
            })?;
            for (key, folder) in
                [("meshdir", &mut this.mesh_folder), ("texturedir", &mut this.texture_folder)]
            {
                compiler.update("assetdir", folder, Attribute::name)?;
                compiler.update(key, folder, Attribute::name)?;
            }
            compiler.update("strippath", &mut this.strips_paths, Attribute::flag)?;
            compiler.update("inertiagrouprange", &mut this.inertia_groups, Attribute::numbers)?;
            compiler.update("settotalmass", &mut this.total_mass, Attribute::number)?;
            compiler.update("boundmass", &mut this.least_mass, Attribute::amount)?;
            compiler.update("boundinertia", &mut this.least_moment, Attribute::amount)?;
            compiler.update("balanceinertia", &mut this.balances_inertia, Attribute::flag)?;
            // Without it, MuJoCo refuses a range that has no `limited`. So it changes no file that MuJoCo loads.
            compiler.get("autolimits");
        }
        this.radians = if angle == "degree" { 1_f64.to_radians() } else { 1.0 };
        this.is_global = coordinate == "global";
        for option in root.all("option") {
            this.option(option)?;
        }
        Ok(this)
    }

    fn option(&mut self, option: &Element) -> Result<()> {
        if let Some(gravity) = option.get("gravity") {
            self.gravity = Some((gravity.vector()?, gravity.place.clone()));
        }
        for key in ["density", "viscosity", "wind"] {
            if option.value(key, Attribute::list)?.is_some_and(|numbers| numbers.iter().any(|x| *x != 0.0)) {
                option.decline(key);
            }
        }
        for flags in option.all("flag") {
            for (key, flag) in FLAGS.into_iter().filter_map(|key| Some((key, flags.get(key)?))) {
                self.disabled.retain(|other| *other != key);
                if flag.keyword("enable disable")? == "disable" {
                    self.disabled.push(key);
                    if key == "gravity" {
                        self.gravity = Some((DVec3::ZERO, flag.place.clone()));
                    }
                }
            }
        }
        Ok(())
    }

    /// Takes out of the model what the flags turn off.
    pub fn apply_flags(self, model: &mut Model) {
        let is_off = |flag| self.disabled.contains(&flag);
        let is_unconstrained = |flag| is_off(flag) || is_off("constraint");
        model.gravity = self
            .gravity
            .map(|(gravity, place)| (if is_off("gravity") { DVec3::ZERO } else { gravity }, place));
        for link in &mut model.links {
            link.geoms.retain_mut(|geom| {
                geom.surface.take_if(|_| is_unconstrained("contact"));
                geom.surface.is_some() || geom.paint.is_some()
            });
        }
        if is_unconstrained("equality") {
            model.equalities.clear();
        }
        let of_joints = model.joints.iter_mut().map(|joint| (&mut joint.limits, &mut joint.passive));
        for (limits, passive) in
            of_joints.chain(model.tendons.iter_mut().map(|tendon| (&mut tendon.limits, &mut tendon.passive)))
        {
            limits.take_if(|_| is_unconstrained("limit"));
            let Passive { stiffness, damping, friction, .. } = passive;
            for (value, is_off) in [
                (stiffness, is_off("spring")),
                (damping, is_off("damper")),
                (friction, is_unconstrained("frictionloss")),
            ] {
                *value = if is_off { 0.0 } else { *value };
            }
        }
        for actuator in &mut model.actuators {
            actuator.control_range.take_if(|_| is_off("clampctrl"));
        }
    }

    /// Applies `boundmass`, `boundinertia` and `balanceinertia`.
    pub fn bounded(&self, mut body: MassProperties) -> MassProperties {
        body.mass = body.mass.max(self.least_mass);
        let (written, axes) = body.principal_axes();
        let mut moments =
            if self.least_moment > 0.0 { written.max(DVec3::splat(self.least_moment)) } else { written };
        if self.balances_inertia && 2.0 * moments.max_element() > moments.element_sum() {
            moments = DVec3::splat(moments.element_sum() / 3.0);
        }
        if moments != written {
            body.inertia = MassProperties { inertia: DMat3::from_diagonal(moments), ..body }
                .placed(DVec3::ZERO, axes)
                .inertia;
        }
        body
    }

    /// Overwrites the parts of a pose that an element gives.
    pub fn update_pose(&self, element: &Element, pose: &mut Transform) -> Result<()> {
        element.update("pos", &mut pose.at, Attribute::vector)?;
        let mut given =
            ["quat", "euler", "axisangle", "xyaxes", "zaxis"].into_iter().filter_map(|key| element.get(key));
        let Some(form) = given.next() else { return Ok(()) };
        if let Some(second) = given.next() {
            let message = format!("`{}` and `{}` both give the orientation", form.key, second.key);
            return Err(second.place.problem(message, "keep one of them"));
        }
        let unit = |vector: DVec3| vector.try_normalize().ok_or_else(|| form.must_be("a rotation"));
        pose.rotation = match &form.key[..] {
            "quat" => quaternion(&form.numbers::<4>()?).ok_or_else(|| form.must_be("a rotation"))?,
            "euler" => self.euler(form.vector()?),
            "axisangle" => {
                let [x, y, z, angle] = form.numbers()?;
                DQuat::from_axis_angle(unit(DVec3::new(x, y, z))?, angle * self.radians)
            }
            "xyaxes" => {
                let axes = form.numbers::<6>()?;
                let x = unit(DVec3::from_slice(&axes))?;
                let z = unit(x.cross(DVec3::from_slice(&axes[3..])))?;
                DQuat::from_mat3(&DMat3::from_cols(x, z.cross(x), z)).normalize()
            }
            _ => z_onto(form.direction()?),
        };
        Ok(())
    }

    pub fn pose(&self, element: &Element) -> Result<Transform> {
        let mut pose = Transform::IDENTITY;
        self.update_pose(element, &mut pose)?;
        Ok(pose)
    }

    /// A small letter is an axis that turns with the frame, and a capital is a fixed one.
    pub fn euler(&self, angles: DVec3) -> DQuat {
        self.euler_sequence.bytes().zip(angles.to_array()).fold(DQuat::IDENTITY, |so_far, (letter, angle)| {
            let axis = DVec3::AXES[usize::from(letter.to_ascii_lowercase() - b'x')];
            let turn = DQuat::from_axis_angle(axis, angle * self.radians);
            if letter.is_ascii_lowercase() { so_far * turn } else { turn * so_far }
        })
    }
}

/// From four numbers, with w first.
pub fn quaternion(parts: &[f64]) -> Option<DQuat> {
    glam::DVec4::new(parts[1], parts[2], parts[3], parts[0]).try_normalize().map(DQuat::from_vec4)
}

/// The least turn that takes z to a direction. For −z, that is about x.
pub fn z_onto(direction: DVec3) -> DQuat {
    let across = DVec3::Z.cross(direction);
    DQuat::from_axis_angle(
        across.try_normalize().unwrap_or(DVec3::X),
        libm::atan2(across.length(), direction.z),
    )
}
