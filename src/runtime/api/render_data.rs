//! What a host needs to draw a scene: shapes and how they look, joints, soft bodies, zones and media.
//!
//! These are read between steps. They hold plain arrays, so no type of the physics engine's becomes a promise.

use super::bodies::pose;
use crate::physics::{self, Extent, Primitive, Role, SoftForm};
use crate::runtime::prelude::*;

/// How a body is drawn. It has no effect on the motion.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Appearance {
    /// Red, green and blue in sRGB, from 0 to 1, if a script has given it a colour.
    pub color: Option<[f64; 3]>,
    /// From 0, unseen, to 1.
    pub opacity: f64,
    /// The factor along each of the body's axes by which its shapes are drawn larger.
    pub scale: [f64; 3],
}

impl Appearance {
    /// For [`HostWorld::appearance`](crate::HostWorld::appearance).
    pub fn new(color: Option<[f64; 3]>, opacity: f64, scale: [f64; 3]) -> Self {
        Self { color, opacity, scale }
    }
}

/// A geometry, and where it is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shape {
    /// What it is.
    pub geometry: Geometry,
    /// In the body's frame for a body's shape, and otherwise in the world's.
    pub pose: Pose,
    /// Its own colour, which is drawn in place of its body's. As in [`Appearance`].
    pub color: Option<[f64; 3]>,
    /// Whether it is a bounded solid with no hollows, which tells a hull from other meshes.
    pub is_convex: bool,
    /// It multiplies its body's.
    pub opacity: f64,
    /// What its mesh file gives it, unless it is drawn as it collides.
    pub material: Option<Material>,
}

/// How a mesh file says that some of its triangles look. The colour, the texture and the vertices' colours multiply.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// In sRGB. It is drawn unless the shape or its body has a colour.
    pub color: Option<[f64; 3]>,
    /// The mesh then has texture coordinates.
    pub texture: Option<Texture>,
}

/// An image on a mesh.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    /// The bytes of a PNG or JPEG file, in sRGB. Textures of one image in one file share them.
    pub image: Arc<[u8]>,
    /// `image/png` or `image/jpeg`.
    pub media_type: &'static str,
    /// Across the image, and down it.
    pub wrap: [TextureWrap; 2],
    /// Whether it is magnified without smoothing, as pixel art is.
    pub is_pixelated: bool,
    /// What its alpha channel means.
    pub alpha: AlphaMode,
}

/// What a texture shows outside the coordinates 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TextureWrap {
    /// The same image again.
    Repeat,
    /// The image and its mirror image in turn.
    Mirror,
    /// The pixels at its edge.
    Clamp,
}

/// What a texture's alpha channel means.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing.
    Opaque,
    /// There is a hole wherever it is below this cutoff.
    Mask(f32),
    /// It multiplies the opacity.
    Blend,
}

/// A solid in its own frame, in metres. Round ones are centred on the origin, and stand along y.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Geometry {
    /// A sphere.
    Ball {
        /// Half its diameter.
        radius: f64,
    },
    /// A cuboid, centred on the origin.
    Box {
        /// Its full lengths along x, y and z.
        size: [f64; 3],
    },
    /// A cylinder with a hemisphere at each end.
    Capsule {
        /// Half its width.
        radius: f64,
        /// From tip to tip.
        height: f64,
    },
    /// A cylinder with flat ends.
    Cylinder {
        /// Half its width.
        radius: f64,
        /// From end to end.
        height: f64,
    },
    /// A cone with its tip up.
    Cone {
        /// That of its base.
        radius: f64,
        /// From base to tip.
        height: f64,
    },
    /// A convex hull, a mesh or a heightfield.
    Mesh(Mesh),
    /// Everything below y = 0.
    Plane,
}

/// Indexed triangles.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// In metres.
    pub vertices: Vec<[f32; 3]>,
    /// Indices into `vertices`.
    pub triangles: Vec<[u32; 3]>,
    /// One for each vertex if it is drawn from a file that has them, and otherwise none.
    pub normals: Vec<[f32; 3]>,
    /// The same for texture coordinates, which start at the image's top left corner.
    pub uvs: Vec<[f32; 2]>,
    /// The same for colours, in linear light.
    pub colors: Vec<[f32; 3]>,
}

/// A joint between two bodies, or between a body and the world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Joint {
    /// The name that it was given, or one that was made up for it.
    pub name: String,
    /// The word that makes it, such as `hinge` or `spring-joint`.
    pub kind: &'static str,
    /// The [id](crate::Body::id) of the body that it names first, and of the other. `None` is the world.
    pub bodies: [Option<u64>; 2],
    /// Where it holds each of the two, in that one's frame.
    pub anchors: [[f64; 3]; 2],
    /// A hinge's or a slider's, in the frame of the second.
    pub axis: Option<[f64; 3]>,
}

/// A rope, a cloth or a soft solid, as it is now.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SoftBody {
    /// No other soft body of the run has it.
    pub id: u64,
    /// The name that it was given, or one that was made up for it.
    pub name: String,
    /// `rope`, `cloth` or `solid`.
    pub kind: &'static str,
    /// As in [`Appearance`].
    pub color: Option<[f64; 3]>,
    /// A rope's, and otherwise 0.
    pub radius: f64,
    /// In the world's frame. A rope has one for each unbroken length, with its vertices in order and no triangles.
    pub meshes: Vec<Mesh>,
}

/// The view that a script has chosen, with `camera` and `cut-to`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Its name in scripts. It changes at a cut.
    pub name: String,
    /// It looks along -z with +y up, as in glTF, Bevy and three.js. After [`advance`](MotionRuntime::advance) it is
    /// [interpolated](crate::Body::interpolated_pose) as the bodies are.
    pub pose: Pose,
    /// The vertical field of view, in radians.
    pub fov: f64,
}

fn mesh(physics::Mesh { vertices, triangles }: physics::Mesh) -> Mesh {
    Mesh { vertices: arrays(vertices), triangles, normals: Vec::new(), uvs: Vec::new(), colors: Vec::new() }
}

fn arrays<T: Into<A>, A>(vectors: Vec<T>) -> Vec<A> {
    vectors.into_iter().map(Into::into).collect()
}

/// What collides of a body's shapes.
pub fn colliding_shapes(shapes: &[physics::Shape]) -> Vec<Shape> {
    shapes.iter().filter(|own| own.collides()).map(shape).collect()
}

/// What is drawn of a body's shapes. A mesh gives one for each of its materials.
pub fn drawn_shapes<'a>(shapes: impl Iterator<Item = &'a physics::Shape>) -> Vec<Shape> {
    let parts = |own: &physics::Shape| match own.primitives() {
        Some((primitives, scale)) => primitives.iter().map(|part| primitive(own, part, scale)).collect(),
        None => vec![shape(own)],
    };
    shapes.filter(|own| own.role() != Role::Collision).flat_map(parts).collect()
}

fn primitive(own: &physics::Shape, primitive: &Primitive, scale: DVec3) -> Shape {
    let physics::Vertices { positions, normals, uvs, colors, triangles } = primitive.scaled(scale);
    let (vertices, normals, uvs, colors) = (arrays(positions), arrays(normals), arrays(uvs), arrays(colors));
    let texture = primitive.material.texture.as_ref().map(|texture| Texture {
        image: texture.image.bytes.clone(),
        media_type: texture.image.media_type(),
        wrap: texture.wrap.map(|wrap| match wrap {
            physics::TextureWrap::Repeat => TextureWrap::Repeat,
            physics::TextureWrap::Mirror => TextureWrap::Mirror,
            physics::TextureWrap::Clamp => TextureWrap::Clamp,
        }),
        is_pixelated: texture.is_pixelated,
        alpha: match texture.alpha {
            physics::AlphaMode::Opaque => AlphaMode::Opaque,
            physics::AlphaMode::Mask(cutoff) => AlphaMode::Mask(cutoff),
            physics::AlphaMode::Blend => AlphaMode::Blend,
        },
    });
    let shape = placed(own, Geometry::Mesh(Mesh { vertices, triangles, normals, uvs, colors }));
    Shape {
        is_convex: false,
        opacity: shape.opacity * primitive.material.opacity.unwrap_or(1.0),
        material: Some(Material { color: primitive.material.color.map(Into::into), texture }),
        ..shape
    }
}

fn shape(shape: &physics::Shape) -> Shape {
    use physics::Geometry as Given;
    let geometry = match *shape.geometry() {
        Given::Ball { radius } => Geometry::Ball { radius },
        Given::Box { size } => Geometry::Box { size: size.into() },
        Given::Capsule { radius, height } => Geometry::Capsule { radius, height },
        Given::Cylinder { radius, height } => Geometry::Cylinder { radius, height },
        Given::Cone { radius, height } => Geometry::Cone { radius, height },
        Given::Plane => Geometry::Plane,
        Given::Hull(_) | Given::Mesh { .. } | Given::Heightfield { .. } | Given::Empty => {
            Geometry::Mesh(mesh(shape.facets().unwrap_or_default()))
        }
    };
    placed(shape, geometry)
}

fn placed(shape: &physics::Shape, geometry: Geometry) -> Shape {
    Shape {
        geometry,
        pose: pose((shape.at(), shape.rotation())),
        color: shape.material().color.map(Into::into),
        is_convex: shape.is_convex(),
        opacity: shape.material().opacity.unwrap_or(1.0),
        material: None,
    }
}

impl MotionRuntime {
    /// The camera to look through, if scripts have made one. [`bodies`](Self::bodies) leaves cameras out.
    ///
    /// ```
    /// let mut rt = jounce::MotionRuntime::new();
    /// rt.set_source("scene", "(camera :at [0 1 5] :look-at [0 1 0] :fov 0.5)")?;
    /// let camera = rt.camera().unwrap();
    /// assert_eq!((camera.pose.position, camera.fov), ([0.0, 1.0, 5.0], 0.5));
    /// assert!((camera.pose.rotation[3].abs() - 1.0).abs() < 1e-12);
    /// # Ok::<(), jounce::Error>(())
    /// ```
    pub fn camera(&self) -> Option<Camera> {
        let body = self.physics.active_camera()?;
        let (position, rotation) = self.interpolated(body);
        Some(Camera {
            name: self.physics.name(body).to_owned(),
            pose: pose((position, physics::view_rotation(rotation))),
            fov: self.physics.camera_settings(body)?.fov,
        })
    }

    /// Every joint, in the order made, and then each straight leg of each pulley's rope.
    pub fn joints(&self) -> impl Iterator<Item = Joint> {
        let world = &self.physics;
        let legs = world.couplings().into_iter().flat_map(|id| world.legs(id).map(move |leg| (id, leg.ends)));
        let legs = legs.map(|(id, ends)| Joint {
            name: world.coupling_name(id).unwrap_or_default().to_owned(),
            kind: "pulley",
            bodies: ends.map(|(body, _)| body.map(|body| world.serial(body))),
            anchors: ends.map(|(_, anchor)| anchor.into()),
            axis: None,
        });
        let joints = world.joints().into_iter().map(|id| {
            let (ends, axis) = world.joint_ends(id);
            Joint {
                name: world.joint_name(id).to_owned(),
                kind: world.joint_settings(id).kind.name(),
                bodies: ends.map(|(body, _)| body.map(|body| world.serial(body))),
                anchors: ends.map(|(_, anchor)| anchor.into()),
                axis: axis.map(Into::into),
            }
        });
        joints.chain(legs)
    }

    /// Every soft body, in the order made.
    pub fn soft_bodies(&self) -> impl Iterator<Item = SoftBody> {
        let world = &self.physics;
        world.softs().iter().map(|&id| {
            let settings = world.soft_settings(id);
            let (kind, radius) = match settings.form {
                SoftForm::Rope { radius, .. } => ("rope", radius),
                SoftForm::Cloth { .. } => ("cloth", 0.0),
                SoftForm::Solid { .. } => ("solid", 0.0),
            };
            SoftBody {
                id: world.soft_serial(id),
                name: world.soft_name(id).unwrap_or_default().to_owned(),
                kind,
                color: settings.color.map(Into::into),
                radius,
                meshes: world.soft_surfaces(id).into_iter().map(mesh).collect(),
            }
        })
    }

    /// Every zone's name, and the space that it now covers.
    pub fn zones(&self) -> impl Iterator<Item = (&str, Shape)> {
        let zones = self.physics.placed_zones();
        zones.map(|(name, own, at, rotation)| (name, Shape { pose: pose((at, rotation)), ..shape(own) }))
    }

    /// Every medium's name, and the space that it fills.
    pub fn media(&self) -> impl Iterator<Item = (&str, Shape)> {
        self.physics.extents().map(|(name, extent)| match extent {
            Extent::Within(own) => (name, shape(own)),
            Extent::Below(level) => {
                let pose = pose((DVec3::Y * *level, DQuat::IDENTITY));
                (
                    name,
                    Shape {
                        geometry: Geometry::Plane,
                        pose,
                        color: None,
                        is_convex: false,
                        opacity: 1.0,
                        material: None,
                    },
                )
            }
        })
    }
}
