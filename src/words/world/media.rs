//! Water, air and other fluids, which buoy and drag the bodies in them.

use crate::physics::{AIR_DENSITY, Extent, Medium};
use crate::words::prelude::*;

/// The density of fresh water, in kg/m³.
const WATER_DENSITY: f64 = 1000.0;
/// The instructions that making a medium counts for.
const WORK: usize = 5000;
/// The same for finding whether a shape is in one.
const WORK_PER_SHAPE: usize = 200;

words! { medium, air, in_medium }

/// Fills everything below a level with a fluid, or else a convex shape, which its own `:at` and `:rotation` place in
/// the world. Gives its handle. It buoys and drags the bodies in it. Levels lie in layers, each down to the next; a
/// shape displaces them, and older shapes.
/// > (medium "Sea" :density 1028 :level 0)
/// > (medium "Tank" (box [2 1 2] :at [0 3 0]))
#[word(Instant, own_world)]
fn medium(
    cx: &mut Cx,
    call: &Args,
    name: NewName,
    shape: Option<Arg>,
    /// By default that of fresh water, 1000 kg/m³.
    #[option(or = WATER_DENSITY)]
    density: Density,
    /// The height of its surface. By default 0.
    #[option(LENGTH)]
    level: Option<Arg>,
) -> Result<Value> {
    let extent = match (shape, level) {
        (Some(_), Some(level)) => {
            let hint = "the top of the shape is its surface";
            return Err(level.error("a medium takes a shape or a `:level`, not both").hint(hint));
        }
        (Some(arg), None) => {
            Extent::Within(Box::new(self::shape(cx.heap, arg, "a shape, such as (box [2 1 2])")?))
        }
        (None, _) => Extent::Below(level.map_or(Ok(0.0), Arg::finite)?),
    };
    cx.heap.meter.charge(WORK)?;
    cx.make(call, HandleKind::Medium, &name, |world| {
        world.own.add_medium(name.as_str(), Medium { density, extent: extent.clone() }).map(Thing::Medium)
    })
}

/// Fills with air whatever no medium fills. It buoys and drags like any medium. Without it, or a flow in it, there is
/// no air.
/// > (air :density 1.2)
#[word(Instant, own_world)]
fn air(
    cx: &mut Cx,
    /// By default 1.225 kg/m³.
    #[option(or = AIR_DENSITY)]
    density: Density,
) -> Result<(), InvalidField> {
    cx.world.own.set_air(density)
}

/// Whether any part of the body is in the medium.
/// > (medium "Sea")
/// > (in-medium (body (ball 1) :at [0 0.9 0]) "Sea") ;=> true
#[word(Sensor)]
fn in_medium(cx: &Cx, b: TargetBody, name: Arg) -> Result<bool> {
    // Only our own world has media, so once one is found, the body is ours too.
    let medium = cx.id_of(name, HandleKind::Medium)?;
    cx.heap.meter.charge(WORK_PER_SHAPE * cx.world.own.shapes(b).len())?;
    Ok(cx.world.own.is_in_medium(b, medium))
}
