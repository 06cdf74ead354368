//! Reads URDF, with PyBullet's additions: capsules, planes, spherical joints and `<contact>`.
//!
//! URDF lists links and joints side by side, in any order. They are first sorted into a tree, and then each link is
//! read with the joint above it.

mod joints;
mod links;

use glam::{DQuat, DVec3};

use super::description::*;
use super::mass::{self, MASS_GUESSED, Scales};
use super::names::Names;
use super::paths::Finder;
use super::problem::{Result, Warnings, quoted};
use super::xml::{Attribute, Element};

/// What does not change the mechanism, in the notation of [`Element::report_unread`].
const HARMLESS: &str = "<gazebo> <transmission> <ros2_control> <sensor> <mujoco> <calibration> <safety_controller> \
    <specular> <verbose> <self_filter> <collision_checking> <material> <friction_anchor> <contact_cfm> \
    <contact_erp> <stiffness> <damping> dont_collapse link.type robot.*";

struct Reader<'a> {
    model: Model,
    finder: Finder<'a>,
    warnings: Warnings,
    material_names: Names,
    materials: Vec<Paint>,
}

/// A link, with the joint above it and the index of its parent in the file.
struct Branch<'a> {
    link: &'a Element,
    above: Option<(&'a Element, usize)>,
    children: Vec<usize>,
}

pub fn read(robot: &Element, finder: Finder) -> Result<Model> {
    refuse_xacro(robot)?;
    robot.get("name");
    let mut reader = Reader {
        model: Model::new(Format::Urdf, &robot.place),
        finder,
        warnings: Warnings::default(),
        material_names: Names::new("material"),
        materials: Vec::new(),
    };
    reader.gather_materials(robot)?;
    let (mut link_names, mut joint_names) = (Names::new("link"), Names::new("joint"));
    let branches = branches(robot, &mut link_names)?;
    let (mut indices, mut mimics, mut lacks_inertial) = (vec![WORLD; branches.len()], Vec::new(), Vec::new());
    for own in depth_first(robot, &branches)? {
        let Branch { link: element, above, .. } = branches[own];
        let mut link = reader.link(element)?;
        if above.is_none() && link.name == "world" {
            reader.model.links[WORLD] = link;
            continue;
        }
        indices[own] = reader.model.links.len();
        let first = reader.model.joints.len();
        if let Some((joint, parent)) = above {
            (link.parent, link.origin) = (indices[parent], origin(joint)?);
            reader.joint(joint, &mut joint_names)?;
            mimics.push((joint, first));
        } else {
            reader.model.joints.push(Joint::new(String::new(), JointKind::Free, indices[own], &link.place));
        }
        link.joints = first..reader.model.joints.len();
        if element.child("inertial").is_none() {
            lacks_inertial.push(indices[own]);
        }
        reader.model.links.push(link);
    }
    reader.weigh(&lacks_inertial)?;
    for (joint, index) in mimics {
        reader.mimic(joint, index, &joint_names)?;
    }
    let Reader { mut model, finder, mut warnings, .. } = reader;
    link_names.supply(&mut model.links[WORLD].name, "world", WORLD, &robot.place);
    for (index, joint) in model.joints.iter_mut().enumerate() {
        joint_names.supply(&mut joint.name, "root", index, &joint.place);
    }
    mass::repair(&mut model, &mut Scales::new(finder.files), &mut warnings)?;
    robot.report_unread(HARMLESS, &mut warnings);
    model.warnings = warnings.finish();
    Ok(model)
}

fn refuse_xacro(element: &Element) -> Result<()> {
    if element.tag().starts_with("xacro:") {
        let hint = "expand it first, with `xacro robot.urdf.xacro > robot.urdf`";
        return Err(element
            .place
            .problem(format!("{} is xacro, which is not URDF yet", element.label()), hint));
    }
    element.children.iter().filter(|child| child.tag() != "gazebo").try_for_each(refuse_xacro)
}

fn name_of(element: &Element) -> Result<&str> {
    let name = element.needed("name")?;
    if name.value.is_empty() { Err(name.must_be("a name")) } else { name.name() }
}

fn branches<'a>(robot: &'a Element, names: &mut Names) -> Result<Vec<Branch<'a>>> {
    let mut branches = Vec::new();
    for link in robot.all("link") {
        names.add(name_of(link)?, branches.len(), &link.place)?;
        branches.push(Branch { link, above: None, children: Vec::new() });
    }
    for joint in robot.all("joint") {
        let end = |tag| names.find(joint.needed_child(tag)?.needed("link")?);
        let (parent, child) = (end("parent")?, end("child")?);
        if let Some((first, _)) = branches[child].above.replace((joint, parent)) {
            let (link, line) = (quoted(name_of(branches[child].link)?), first.place.line());
            let message =
                format!("the link {link} has two parents, by this joint and the one on line {line}");
            return Err(joint
                .place
                .problem(message, "URDF is a tree: close the loop in the script, with a joint"));
        }
        branches[parent].children.push(child);
    }
    Ok(branches)
}

fn depth_first(robot: &Element, branches: &[Branch]) -> Result<Vec<usize>> {
    if branches.is_empty() {
        return Err(robot.lacks("`<link>`"));
    }
    let roots: Vec<usize> = (0..branches.len()).filter(|&index| branches[index].above.is_none()).collect();
    let (mut order, mut pending, mut is_reached) = (Vec::new(), roots.clone(), vec![false; branches.len()]);
    while let Some(index) = pending.pop() {
        order.push(index);
        is_reached[index] = true;
        pending.extend(branches[index].children.iter().rev());
    }
    let name = |index: usize| name_of(branches[index].link).map(quoted);
    // A link that no root reaches hangs from a cycle, so the way up from it comes to some link twice.
    let mut on_the_way = is_reached.iter().position(|is_reached| !is_reached);
    while let Some(index) = on_the_way
        && let Some((joint, parent)) = branches[index].above
    {
        is_reached[index] = true;
        if is_reached[parent] {
            let message = format!("the links form a cycle, in which {} is its own ancestor", name(index)?);
            return Err(joint
                .place
                .problem(message, "URDF is a tree: close the loop in the script, with a joint"));
        }
        on_the_way = Some(parent);
    }
    if let [first, second, ..] = roots[..] {
        let message = format!("no joints connect the link {} to {}", name(second)?, name(first)?);
        return Err(branches[second]
            .link
            .place
            .problem(message, "a URDF has one root: add a joint, or remove the link"));
    }
    Ok(order)
}

/// Roll, pitch and yaw are about the fixed x, y and z axes, in that order.
fn origin(element: &Element) -> Result<Transform> {
    let Some(origin) = element.child("origin") else { return Ok(Transform::IDENTITY) };
    let vector = |key| origin.value(key, Attribute::vector).map(Option::unwrap_or_default);
    let DVec3 { x: roll, y: pitch, z: yaw } = vector("rpy")?;
    let rotation = DQuat::from_rotation_z(yaw) * DQuat::from_rotation_y(pitch) * DQuat::from_rotation_x(roll);
    Ok(Transform { at: vector("xyz")?, rotation })
}

impl Reader<'_> {
    /// A link with no `<inertial>` is massless. But where no link of a welded group has mass, those that collide are
    /// weighed by their shapes, as in MuJoCo. A root that is then still massless is fixed, as in PyBullet.
    fn weigh(&mut self, lacks_inertial: &[usize]) -> Result<()> {
        let groups = mass::welded_groups(&self.model);
        let Model { links, joints, .. } = &mut self.model;
        let mut has_mass = vec![false; links.len()];
        for (link, &group) in links.iter().zip(&groups) {
            has_mass[group] |= group == WORLD || link.mass.mass > 0.0;
        }
        let mut scales = Scales::new(self.finder.files);
        for &index in lacks_inertial.iter().filter(|&&index| !has_mass[groups[index]]) {
            let link = &mut links[index];
            if link.geoms.iter().any(|geom| geom.surface.is_some()) {
                link.mass = scales.weigh(link)?;
                self.warnings.add(MASS_GUESSED, quoted(&link.name), &link.place);
            }
        }
        if let Some(root) = joints.first_mut().filter(|joint| joint.name.is_empty())
            && links.iter().zip(&groups).all(|(link, &group)| group != root.link || link.mass.mass == 0.0)
        {
            root.kind = JointKind::Fixed;
        }
        Ok(())
    }
}
