//! The tree of bodies, with its frames and copies.

use glam::{DMat3, DVec3};

use super::defaults::MAIN;
use super::{Kind, Reader};
use crate::model::description::*;
use crate::model::mass::{placed, scaled};
use crate::model::problem::Result;
use crate::model::xml::{Attribute, Element};
use crate::physics::MassProperties;

/// The longest suffix that nested copies may add to a name, in bytes.
const MAX_SUFFIX: usize = 200;

/// What an element inherits from those around it.
#[derive(Clone)]
pub struct Scope<'a> {
    pub link: usize,
    /// Takes the element's own coordinates to the link's.
    pub frame: Transform,
    pub class: usize,
    /// What each `<replicate>` adds to a name, the innermost first.
    pub suffix: String,
    replicate: Option<&'a Element>,
}

/// What the elements of one body add up to.
#[derive(Default)]
struct Contents<'a> {
    inertial: Option<MassProperties>,
    /// `None` if the geoms' mass is not needed, which saves reading their meshes.
    solids: Option<Vec<MassProperties>>,
    bodies: Vec<(&'a Element, Scope<'a>)>,
}

impl<'a> Reader<'a> {
    /// Bodies are numbered depth first, as MuJoCo does it.
    pub(super) fn bodies(&mut self, root: &'a Element) -> Result<()> {
        self.model.links[WORLD].name = "world".into();
        self.names[Kind::Body as usize].add("world", WORLD, &root.place)?;
        let mut world = Contents::default();
        for section in root.all("worldbody") {
            let class = self.defaults.index(section, "childclass", MAIN)?;
            let scope = Scope {
                link: WORLD,
                frame: Transform::IDENTITY,
                class,
                suffix: String::new(),
                replicate: None,
            };
            self.contents(section, &scope, &mut world)?;
        }
        let mut pending = Vec::from_iter(world.bodies.into_iter().rev());
        while let Some((element, scope)) = pending.pop() {
            pending.extend(self.body(element, scope)?.into_iter().rev());
        }
        self.replicate = None;
        self.accept_unused_assets();
        let total: f64 = self.model.links.iter().map(|link| link.mass.mass).sum();
        if self.settings.total_mass > 0.0 && total > 0.0 {
            let factor = self.settings.total_mass / total;
            self.model.links.iter_mut().for_each(|link| link.mass = scaled(link.mass, factor));
        }
        Ok(())
    }

    /// Adds a link, and gives its children.
    fn body(&mut self, element: &'a Element, outer: Scope<'a>) -> Result<Vec<(&'a Element, Scope<'a>)>> {
        let (index, first_joint, pose) =
            (self.model.links.len(), self.model.joints.len(), self.settings.pose(element)?);
        let mut link = Link::new(self.declare(Kind::Body, element, index, &outer.suffix)?, &element.place);
        (link.parent, link.origin) = (outer.link, outer.frame * pose);
        element.update("gravcomp", &mut link.gravity_compensation, Attribute::number)?;
        element.update("mocap", &mut link.is_mocap, Attribute::flag)?;
        self.model.links.push(link);

        let frame = if self.settings.is_global { pose.inverse() } else { Transform::IDENTITY };
        let scope = Scope {
            link: index,
            frame,
            class: self.defaults.index(element, "childclass", outer.class)?,
            ..outer
        };
        let is_weighed = match self.settings.inertia_from_geoms {
            "auto" => element.child("inertial").is_none(),
            choice => choice == "true",
        };
        let mut contents = Contents { solids: is_weighed.then(Vec::new), ..Contents::default() };
        self.contents(element, &scope, &mut contents)?;

        let of_geoms = MassProperties::sum(contents.solids.unwrap_or_default().into_iter());
        let overrides = self.settings.inertia_from_geoms == "true" && of_geoms.mass > 0.0;
        let link = &mut self.model.links[index];
        link.mass = self.settings.bounded(contents.inertial.filter(|_| !overrides).unwrap_or(of_geoms));
        link.joints = first_joint..self.model.joints.len();
        if let joints @ [_, _, ..] = &self.model.joints[first_joint..]
            && let Some(free) = joints.iter().find(|joint| joint.kind == JointKind::Free)
        {
            return Err(free
                .place
                .problem("a free joint must be the only joint of its body", "remove the others"));
        }
        Ok(contents.bodies)
    }

    fn contents(
        &mut self,
        parent: &'a Element,
        scope: &Scope<'a>,
        contents: &mut Contents<'a>,
    ) -> Result<()> {
        for element in &parent.children {
            self.replicate = scope.replicate;
            self.count(element)?;
            match element.tag() {
                "body" => contents.bodies.push((element, scope.clone())),
                "geom" => self.geom(element, scope, contents.solids.as_mut())?,
                "site" => self.site(element, scope)?,
                "joint" | "freejoint" => self.joint(element, scope)?,
                "inertial" if scope.link != WORLD => {
                    contents.inertial = Some(placed(self.inertial(element)?, scope.frame))
                }
                "frame" => {
                    element.get("name");
                    let (frame, class) = (
                        scope.frame * self.settings.pose(element)?,
                        self.defaults.index(element, "childclass", scope.class)?,
                    );
                    self.contents(element, &Scope { frame, class, ..scope.clone() }, contents)?;
                }
                "replicate" => self.replicate(element, scope, contents)?,
                "composite" | "flexcomp" | "attach" => {
                    let message =
                        format!("{} is not supported, and the model would lack its bodies", element.label());
                    let hint = "save the model from MuJoCo, which writes rigid bodies out one by one; make soft ones in the script";
                    return Err(element.place.problem(message, hint));
                }
                _ => continue,
            }
            element.accept();
        }
        Ok(())
    }

    /// Each copy is `offset` from the last, in that one's frame, and has turned by a multiple of `euler`.
    fn replicate(
        &mut self,
        element: &'a Element,
        outer: &Scope<'a>,
        contents: &mut Contents<'a>,
    ) -> Result<()> {
        let count = element.needed("count")?.count()?;
        let vector = |key| element.value(key, Attribute::vector).map(Option::unwrap_or_default);
        let (offset, angles) = (vector("offset")?, vector("euler")?);
        let separator = element.value("sep", Attribute::name)?.unwrap_or_default();
        let digits = count.to_string().len();
        if separator.len() + digits + outer.suffix.len() > MAX_SUFFIX {
            return Err(element.place.problem(
                "the names of these copies would be too long",
                "nest fewer copies, or shorten `sep`",
            ));
        }
        let class = self.defaults.index(element, "childclass", outer.class)?;
        let replicate = outer.replicate.or(Some(element));
        self.count_parts(count as usize, &element.place)?;
        let mut at = DVec3::ZERO;
        for copy in 0..count {
            let own = Transform { at, rotation: self.settings.euler(angles * f64::from(copy)) };
            let suffix = format!("{separator}{copy:0digits$}{}", outer.suffix);
            self.contents(
                element,
                &Scope { link: outer.link, frame: outer.frame * own, class, suffix, replicate },
                contents,
            )?;
            at = own.point(offset);
        }
        Ok(())
    }

    fn inertial(&self, element: &Element) -> Result<MassProperties> {
        let mut parts = [0.0; 6];
        element.update_some("diaginertia", &mut parts[..3])?;
        element.update("fullinertia", &mut parts, Attribute::numbers)?;
        let [xx, yy, zz, xy, xz, yz] = parts;
        let inertia = DMat3::from_cols_array(&[xx, xy, xz, xy, yy, yz, xz, yz, zz]);
        let mass = MassProperties { mass: element.needed("mass")?.amount()?, center: DVec3::ZERO, inertia };
        Ok(placed(mass, self.settings.pose(element)?))
    }

    fn site(&mut self, element: &'a Element, scope: &Scope) -> Result<()> {
        let mut stance = self.defaults.of(element, scope.class)?.site;
        stance.update(element, &self.settings)?;
        let name = self.declare(Kind::Site, element, self.model.sites.len(), &scope.suffix)?;
        let origin = scope.frame * stance.pose();
        self.model.sites.push(Site { name, place: element.place.clone(), link: scope.link, origin });
        Ok(())
    }
}
