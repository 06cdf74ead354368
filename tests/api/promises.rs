//! What `tests/promises/rust.txt` cannot see in the source: auto traits, the work of macros, and who has the
//! sealed traits. If one of these goes, this stops compiling.

use jounce::*;
use mint::{Point3, Quaternion, Vector3};

macro_rules! all {
    ($check:ident: $($type:ty),*) => {
        const _: () = { $($check::<$type>();)* };
    };
}

const fn sent<T: Send + Unpin>() {}
all!(sent: MotionRuntime, Snapshot, Link<'static>);

const fn shared<T: Send + Sync + Unpin>() {}
all!(shared: Restored, Report, Event, Value, RunOptions, ProgramHandle, Limits);
all!(shared: Pose, HostWord, Quantity, ActuatorState, KindForce, NodeState);
all!(shared: Hinge, Hit, Motor, Ray, Region, Solid, Touch, Place);
all!(shared: Spring, SpringState, Easing, Profile, Wave, Interpolation);

const fn error<T: std::error::Error + Send + Sync + 'static>() {}
all!(error: Error, Problem, ParameterError, Unsupported);

const fn object<T: ?Sized>() {}
all!(object: dyn HostWorld, dyn ActuatorKind, dyn ForceTarget, dyn SpinSink, dyn Transport);

const fn converts<T: Into<Value> + TryFrom<Value, Error = Error>>() {}
all!(converts: f32, f64, i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);
all!(converts: Vector3<f32>, Vector3<f64>, Point3<f32>, Point3<f64>, Quaternion<f32>, Quaternion<f64>);

const fn script<T: Script + ?Sized>() {}
all!(script: str, String, &str, Value, [Value], [Value; 2], Vec<Value>);

#[test]
fn a_word_takes_up_to_six_arguments() {
    let mut rt = MotionRuntime::new();
    rt.register("of-0", || 0);
    rt.register("of-1", |a: u8| a);
    rt.register("of-2", |_: u8, b: u8| b);
    rt.register("of-3", |_: u8, _: u8, c: u8| c);
    rt.register("of-4", |_: u8, _: u8, _: u8, d: u8| d);
    rt.register("of-5", |_: u8, _: u8, _: u8, _: u8, e: u8| e);
    rt.register("of-6", |_: u8, _: u8, _: u8, _: u8, _: u8, f: u8| f);
    for count in 0..=6 {
        let arguments: Vec<Value> = (1..=count).map(Value::from).collect();
        assert_eq!(rt.call(&format!("of-{count}"), &arguments).unwrap(), Value::from(count));
    }
}

#[test]
fn a_spring_keeps_its_serde_form() {
    let (spring, text) = (Spring::from_omega(8.0, 0.5).unwrap(), r#"{"omega":8.0,"ratio":0.5,"mass":1.0}"#);
    assert_eq!(serde_json::to_string(&spring).unwrap(), text);
    assert_eq!(serde_json::from_str::<Spring>(text).unwrap(), spring);
}
