//! Making and changing cameras, and cutting between them.

use super::bodies::make_body;
use crate::physics::{BodyKind, BodyRequest, BodySettings, CameraSettings, DeclaredCamera, Placement};
use crate::physics::{TrackedPoint, check_place};
use crate::scene::form_effects::BodySpec;
use crate::words::prelude::*;

/// Each is filmed in every step, whether or not it is looked through.
const MAX_CAMERAS: usize = 256;
/// Where a camera that is given no place is, from what it follows or looks at.
const DEFAULT_OFFSET: DVec3 = DVec3::new(3.0, 2.0, 5.0);

words! { camera, set_camera, cut_to, fov }

#[derive(Options)]
struct CameraOptions<'a> {
    /// Where it is: a vector or a named point. By default [3 2 5] from what it follows or looks at.
    at: Option<WorldPoint<'a>>,
    /// What it keeps in the middle of its picture: a place, a body, a named point, `(frame "Body" p)`, or `false`.
    /// By default what it follows, or else the world's origin.
    look_at: Option<WorldPoint<'a>>,
    /// How it is turned, in place of `:look-at`. It looks along its own +z.
    rotation: Option<Located<'a, DQuat>>,
    /// Its vertical field of view, from 0.1° to 170°. By default 40°.
    #[arg(ANGLE, field_of_view(arg))]
    fov: Option<f64>,
    /// A body that it goes with. By default `false`: there is none.
    follow: Option<Arg<'a>>,
    /// Its place from the body that it follows. Marked with `local`, it turns with that body. By default as they stand.
    offset: Option<WorldPoint<'a>>,
    /// A spring that smooths both following and looking. By default `false`: both are exact.
    spring: Option<Arg<'a>>,
    /// The direction that is up in its picture, while it looks at something. By default [0 1 0].
    up: Option<WorldVector<'a>>,
}

/// Makes a camera, and gives its handle. The viewer, pages, glTF and videos look through the first, until `cut-to`.
/// The words that move and sense a body work on it, but nothing touches it, and `bodies` and queries leave it out.
/// Without a name it is "camera".
/// > (body "Ball" (ball 10cm) :at [0 1 0])
/// > (camera :at [0 1 4] :look-at "Ball" :fov 30deg)
/// > (move-to "camera" [4 1 0] 2s :ease :ease-in-out)
/// > (position "camera") ;=> [4 1 0]
#[word(Instant, own_world)]
fn camera(cx: &mut Cx, call: &Args, name: NewName, options: CameraOptions) -> Result<Value> {
    let name = NewName { text: name.text.or_else(|| Some("camera".into())), arg: name.arg };
    let namesake = name.as_str().and_then(|name| cx.world.find(name));
    let former = namesake.and_then(|body| cx.world.own.declared_camera(body));
    if former.is_none() && cx.world.own.cameras().len() >= MAX_CAMERAS {
        let message = format!("a scene can have at most {MAX_CAMERAS} cameras");
        return Err(Fault::new(message).hint("move one with `set-camera`, or `remove` those that are done"));
    }
    let (declared, placement) = options.declare(cx, call, namesake, former)?;
    let running = namesake.and_then(|body| cx.world.own.camera_settings(body));
    let settings = BodySettings { kind: BodyKind::Kinematic, ..BodySettings::default() };
    let handle = make_body(cx, call, &name, &[], BodySpec { settings, placement }, None)?;
    let Some(body) = cx.find_body(handle) else { return Ok(handle) };
    let world = &mut *cx.world.own;
    match former.zip(running).filter(|_| world.is_camera(body)) {
        Some((former, running)) => {
            world.set_camera(body, revised(former.settings, declared.settings, running));
            world.redeclare_camera(body, declared);
        }
        None => world.make_camera(body, declared),
    }
    Ok(handle)
}

/// Changes any of a camera's options at once. Those left out stay as they are, except that `:at` ends its following,
/// and `:rotation` its looking.
/// > (camera :at [0 1 4])
/// > (set-camera "camera" :fov 90deg :look-at [0 1 0])
/// > (round (in-unit (fov "camera") :deg)) ;=> 90
#[word(Instant, own_world)]
fn set_camera(cx: &mut Cx, call: &Args, b: TargetBody, options: CameraOptions) -> Result<()> {
    let mut settings = settings_of(cx, call, b)?;
    let at = options.at.try_map(|at| frames::place(cx, at, Some(b), Frame::World))?;
    let eye = at.unwrap_or_else(|| cx.world.position(b));
    options.apply(cx, call, Some(b), &mut settings, |cx, body| eye - cx.world.position(body))?;
    let placement = Placement { at, rotation: options.rotation.map(|it| it.value), ..Placement::default() };
    let known = &cx.world.known_settings(b);
    let request = BodyRequest { shapes: None, settings: known, placement, climb: None, is_given: &|_| false };
    cx.world.change_body(b, request).map_err(|invalid| invalid_field(call, invalid))?;
    cx.world.own.set_camera(b, settings);
    Ok(())
}

/// Looks through a camera from now on. If that one is removed, the oldest takes over.
/// > (camera "Wide" :at [0 3 9])
/// > (camera "Close" :at [1 1 2])
/// > (after 2s (cut-to "Close"))
#[word(Instant, own_world)]
fn cut_to(cx: &mut Cx, call: &Args, b: TargetBody) -> Result<()> {
    settings_of(cx, call, b)?;
    cx.world.own.cut_to(b);
    Ok(())
}

/// A camera's vertical field of view. `keyframes` animates it.
/// > (bind (camera :fov 60deg)
/// >   (keyframes [[1s {:fov 20deg}]])
/// >   (round (in-unit (fov) :deg))) ;=> 20
#[word(Sensor, own_world, gives(ANGLE))]
fn fov(cx: &Cx, call: &Args, b: TargetBody) -> Result<f64> {
    Ok(settings_of(cx, call, b)?.fov)
}

pub fn settings_of(cx: &Cx, call: &Args, body: BodyId) -> Result<CameraSettings> {
    cx.world.own.camera_settings(body).ok_or_else(|| {
        let (word, name) = (call.word.shown_name(), cx.world.name(body));
        Fault::new(format!("`{word}` needs a camera here, but {name:?} is a plain body"))
            .hint("make one with `camera`")
    })
}

pub fn field_of_view(arg: Arg) -> Result<f64> {
    match arg.finite()? {
        fov if (CameraSettings::MIN_FOV - 1e-12..=CameraSettings::MAX_FOV + 1e-12).contains(&fov) => Ok(fov),
        _ => Err(arg
            .error("`:fov` must be from 0.1° to 170°")
            .hint("a plain number is in radians: write degrees as in `40deg`")),
    }
}

impl CameraOptions<'_> {
    /// A new camera, with the defaults for what is left out. `former` is that of its `namesake`, which a reload revises.
    fn declare(
        &self,
        cx: &mut Cx,
        call: &Args,
        namesake: Option<BodyId>,
        former: Option<DeclaredCamera>,
    ) -> Result<(DeclaredCamera, Placement)> {
        let at = self.at.try_map(|at| frames::place(cx, at, None, Frame::World))?;
        // A reload measures from where the followed body was at first, since it has moved on.
        let is_reload =
            namesake.is_some_and(|body| cx.scene.form_effects().carryover.bodies.contains_key(&body));
        let origin_of = |cx: &Cx, body| {
            let was_followed = |former: &DeclaredCamera| followed(&former.settings) == Some(body);
            let former = former.filter(|former| is_reload && was_followed(former));
            former.map_or_else(|| cx.world.position(body), |former| former.origin)
        };
        let mut settings = CameraSettings::default();
        let offset = |cx: &Cx, body| at.map_or(DEFAULT_OFFSET, |at| at - origin_of(cx, body));
        self.apply(cx, call, namesake, &mut settings, offset)?;
        if self.look_at.is_none() && self.rotation.is_none() {
            let subject = followed(&settings).map(|body| TrackedPoint::Beside(body, DVec3::ZERO));
            settings.look_at = subject.or(Some(TrackedPoint::Fixed(DVec3::ZERO)));
        }
        let place = |point: Option<TrackedPoint>| Some(cx.world.own.locate(point?)?.0);
        let beside = || place(settings.look_at).unwrap_or_default() + DEFAULT_OFFSET;
        // A place that was never given is no edit, so a reload leaves the camera where it has come to.
        let carried = namesake.and_then(|body| cx.scene.form_effects().carryover.bodies.get(&body));
        let unedited = carried.filter(|_| former.is_some()).and_then(|spec| spec.placement.at);
        let at = at.or(unedited).or_else(|| place(settings.follow)).unwrap_or_else(beside);
        let origin = followed(&settings).map(|body| origin_of(cx, body)).unwrap_or_default();
        let rotation = self.rotation.map(|rotation| rotation.value);
        Ok((
            DeclaredCamera { settings, origin },
            Placement { at: Some(at), rotation, ..Placement::default() },
        ))
    }

    /// `default_offset` gives the camera's place from a body that it is to follow.
    fn apply(
        &self,
        cx: &mut Cx,
        call: &Args,
        camera: Option<BodyId>,
        settings: &mut CameraSettings,
        default_offset: impl Fn(&Cx, BodyId) -> DVec3,
    ) -> Result<()> {
        let is_on = |arg: &Arg| !matches!(arg.value, Value::Bool(false));
        let checked = |arg: Arg, point: TrackedPoint, field| {
            let (TrackedPoint::Fixed(at) | TrackedPoint::Beside(_, at) | TrackedPoint::Within(_, at)) = point;
            check_place(field, at).map_err(|invalid| invalid_field(call, invalid))?;
            if camera.is_some() && point.body() == camera {
                return Err(arg.error("a camera cannot follow or look at itself").hint("name another body"));
            }
            Ok(point)
        };
        if let Some(rotation) = self.rotation {
            if self.look_at.filter(is_on).is_some() {
                let fault = rotation.arg.error("`:rotation` and `:look-at` both turn the camera");
                return Err(fault.hint("leave out one of them; to tilt its horizon, use `:up`"));
            }
            settings.look_at = None;
        }
        if let Some(arg) = self.look_at {
            settings.look_at =
                Some(arg).filter(is_on).try_map(|arg| checked(arg, focus(cx, arg)?, "look-at"))?;
        }
        let leader = match self.follow {
            Some(arg) => Some(arg).filter(is_on).try_map(|arg| cx.body(Some(arg)))?,
            None => followed(settings),
        };
        settings.follow = match (leader, self.offset, self.follow) {
            (Some(body), Some(arg), _) => Some(checked(arg, offset_from(cx, arg, body)?, "offset")?),
            (None, Some(arg), _) => {
                let fault = arg.error("`:offset` is from the body that a camera follows, and there is none");
                return Err(fault.hint("add `:follow`, or give its place with `:at`"));
            }
            (Some(body), None, Some(arg)) => {
                Some(checked(arg, TrackedPoint::Beside(body, default_offset(cx, body)), "at")?)
            }
            (_, None, None) if self.at.is_none() => settings.follow,
            _ => None,
        };
        if let Some(arg) = self.spring {
            settings.spring = Some(arg).filter(is_on).try_map(|arg| FromArg::from_arg(cx.heap, arg))?;
        }
        if let Some(arg) = self.up {
            settings.up = frames::unit(arg, frames::free_vector(cx, arg, None)?)?;
        }
        settings.fov = self.fov.unwrap_or(settings.fov);
        Ok(())
    }
}

fn followed(settings: &CameraSettings) -> Option<BodyId> {
    settings.follow?.body()
}

/// What `:look-at` names.
fn focus(cx: &mut Cx, arg: Arg) -> Result<TrackedPoint> {
    if arg.value.is_name() {
        let (body, at) = match cx.thing(arg, &[HandleKind::Body, HandleKind::Point])? {
            Thing::Point(point) => cx.world.own.point_on_body(point),
            _ => (cx.body(Some(arg))?, DVec3::ZERO),
        };
        return Ok(TrackedPoint::Within(body, at));
    }
    match frames::read(cx, arg, Basis::Turned(DQuat::IDENTITY), Frame::World)? {
        (at, Basis::Of(body)) => Ok(TrackedPoint::Within(body, at)),
        _ => frames::place(cx, arg, None, Frame::World).map(TrackedPoint::Fixed),
    }
}

fn offset_from(cx: &mut Cx, arg: Arg, body: BodyId) -> Result<TrackedPoint> {
    Ok(match frames::read(cx, arg, Basis::Of(body), Frame::World)? {
        (offset, Basis::Of(frame)) if frame == body => TrackedPoint::Within(body, offset),
        (offset, basis) => TrackedPoint::Beside(body, basis.turn(cx, offset)),
    })
}

/// A three-way merge for a reload: only what the edit has changed replaces what the camera has `now`.
fn revised(old: CameraSettings, new: CameraSettings, now: CameraSettings) -> CameraSettings {
    fn pick<T: PartialEq>(old: T, new: T, now: T) -> T {
        if old == new { now } else { new }
    }
    CameraSettings {
        fov: pick(old.fov, new.fov, now.fov),
        up: pick(old.up, new.up, now.up),
        look_at: pick(old.look_at, new.look_at, now.look_at),
        follow: pick(old.follow, new.follow, now.follow),
        spring: pick(old.spring, new.spring, now.spring),
    }
}
