//! Default classes. A class holds one specification for each kind of element. It starts as a copy of its parent's,
//! and an element starts as a copy of its class's, so the same code reads both.

use super::actuators::{self, ActuatorSpec};
use super::assets::{MaterialSpec, MeshSpec};
use super::geoms::{GeomSpec, Stance};
use super::joints::{AxisSpec, JointSpec};
use super::settings::Settings;
use crate::model::names::Names;
use crate::model::problem::Result;
use crate::model::xml::{Attribute, Element};

/// The index of the class that all others descend from.
pub const MAIN: usize = 0;

const MAX_CLASSES: usize = 10_000;

#[derive(Clone, Copy, Default)]
pub struct Class<'a> {
    pub joint: JointSpec,
    pub geom: GeomSpec<'a>,
    pub site: Stance,
    pub mesh: MeshSpec,
    pub material: MaterialSpec<'a>,
    pub tendon: AxisSpec,
    pub actuator: ActuatorSpec,
    pub is_equality_inactive: bool,
}

pub struct Defaults<'a> {
    names: Names,
    classes: Vec<Class<'a>>,
}

impl<'a> Defaults<'a> {
    pub fn read(root: &'a Element, settings: &Settings) -> Result<Self> {
        let mut this = Self { names: Names::new("class"), classes: vec![Class::default()] };
        this.names.add("main", MAIN, &root.place)?;
        for top in root.all("default") {
            if let Some(name) = top.value("class", Attribute::name)?
                && this.names.get(name) != Some(MAIN)
            {
                this.names.add(name, MAIN, &top.place)?;
            }
            this.fill(top, MAIN, settings)?;
        }
        Ok(this)
    }

    fn fill(&mut self, element: &'a Element, index: usize, settings: &Settings) -> Result<()> {
        let class = &mut self.classes[index];
        for child in &element.children {
            match child.tag() {
                "joint" => class.joint.update(child)?,
                "geom" => class.geom.update(child, settings)?,
                "site" => class.site.update(child, settings)?,
                "mesh" => class.mesh.update(child)?,
                "material" => class.material.update(child)?,
                "tendon" => class.tendon.update_tendon(child)?,
                "equality" => {
                    child.update("active", &mut class.is_equality_inactive, |active| Ok(!active.flag()?))?
                }
                tag if actuators::TAGS.contains(&tag) => class.actuator.update(child)?,
                _ => continue,
            }
            child.accept();
        }
        for child in element.all("default") {
            if self.classes.len() == MAX_CLASSES {
                return Err(child
                    .place
                    .problem("the model has more than 10,000 classes", "share classes among its parts"));
            }
            self.names.add(child.needed("class")?.name()?, self.classes.len(), &child.place)?;
            self.classes.push(self.classes[index]);
            self.fill(child, self.classes.len() - 1, settings)?;
        }
        Ok(())
    }

    /// The index of the class that an attribute names, or else `inherited`.
    pub fn index(&self, element: &Element, key: &str, inherited: usize) -> Result<usize> {
        element.get(key).map_or(Ok(inherited), |name| self.names.find(name))
    }

    pub fn of(&self, element: &Element, inherited: usize) -> Result<&Class<'a>> {
        Ok(&self.classes[self.index(element, "class", inherited)?])
    }
}
