use jounce::{Error, Limits, MotionRuntime, Problem, Value, parse_quantity, validate_profile};
use serde_json::json;

use super::support::{PUCK, assert_near, loaded, parts, refusal, shown, steps};

const JET: &str = r#"[
  {"name": "Jét", "node": "Puck", "kind": "force", "dir": [1, 0, 0], "magnitude": "4N"}
]"#;

fn with_file(bytes: impl Into<Vec<u8>>) -> MotionRuntime {
    let (mut rt, bytes) = (loaded(PUCK), bytes.into());
    rt.set_loader(move |_| Ok(bytes.clone()));
    rt
}

fn load(rt: &mut MotionRuntime) -> Result<Value, Error> {
    rt.eval(r#"(load-actuators "rig.json")"#)
}

fn data(json: serde_json::Value) -> Value {
    Value::from_serde(&json).unwrap()
}

fn messages<T: std::fmt::Debug>(result: Result<T, Error>) -> Vec<String> {
    result.unwrap_err().problems().iter().map(|problem| problem.message.clone()).collect()
}

#[test]
fn five_mistakes_are_five_problems_in_the_file_and_nothing_is_added() {
    let mut rt = with_file(include_str!("../scripts/rigs/files/five-mistakes.json").replace('\n', "\r\n"));
    rt.eval(r#"(body "Wheel" (ball 1))"#).unwrap();
    let error = load(&mut rt).unwrap_err();
    let place = |problem: &Problem| problem.place.as_ref().unwrap().to_string();
    let places: Vec<String> = error.problems().iter().map(place).collect();
    assert_eq!(places, ["rig.json:4:75", "rig.json:6:41", "rig.json:7:30", "rig.json:7:63", "rig.json:9:29"]);
    assert!(error.problems().iter().all(|problem| problem.calls[0].text().starts_with("(load-actuators")));
    assert_eq!(shown(&mut rt, "[(count (actuators)) (count (bindings))]"), "[0 0]");
}

#[test]
fn a_rig_reads_the_same_however_it_was_saved() {
    let marked = format!("\u{feff}{}", JET.replace('\n', "\r\n"));
    let wide = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    for bytes in [JET.into(), marked.clone().into(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
        let mut rt = with_file(bytes);
        assert_eq!(load(&mut rt).unwrap().to_string(), r#"["Jét"]"#);
        steps(&mut rt, 120);
        assert_near(rt.eval(r#"(speed "Puck")"#).unwrap().try_into().unwrap(), 4.0, 1e-3);
    }
}

#[test]
fn text_that_is_not_json_gets_its_cause() {
    #[rustfmt::skip]
    let cases = [
        ("[1,]", ["JSON allows no comma after the last item", ",", "remove this comma"]),
        ("[] // none", ["JSON has no comments", "// none", "remove this one"]),
        ("# rig\n[]", ["JSON has no comments", "#", "remove this one"]),
        ("[{“name”: 1}]", ["this is a curly quote, which JSON does not accept", "“", "replace it with a straight \""]),
        ("```json\n[]", ["this is a Markdown fence, not JSON", "`", "remove it, and its partner"]),
        ("[NaN]", ["JSON has no NaN or infinity", "NaN", "give a number; for no limit, leave the field out"]),
        ("['a']", ["JSON's strings are in double quotes", "'", "replace each ' with \""]),
        ("[−1]", ["this is a typographic minus sign", "−", "replace it with `-`"]),
        ("[\u{200b}]", ["there is an invisible character here, U+200B", "\u{200b}", "delete it, or replace it with a space"]),
        (r#"{"a": 90deg}"#, ["a number with a unit needs quotes in JSON", "deg", r#"write it as a string, such as "90deg""#]),
        (r#"{"a": 0,5}"#, ["this looks like a decimal comma", "5", "write the number with a point, such as 0.5"]),
        ("{a: 1}", ["a field's name must be in double quotes", "a", r#"a field is written "name": value"#]),
        ("[{}", ["this list is never closed", "[{}", "add its `]`; the file may be cut short"]),
        ("{}\n{}", ["there is more after the end of the JSON", "{", "put all the actuators in one list, in `[` and `]`"]),
        ("", ["this file is empty", "", r#"write a list of actuators, or {"actuators": […], "bindings": […]}"#]),
        (r#"{"actuators": [], "actuators": []}"#, ["`actuators` is given twice", "\"actuators\"", "keep one of them"]),
        (r#"{"Bindings": []}"#, ["there is no field `Bindings`", "\"Bindings\"", "did you mean `bindings`?"]),
    ];
    let found = cases.map(|(text, _)| refusal(load(&mut with_file(text))));
    assert_eq!(found, cases.map(|(_, expected)| expected));
    let [message, ..] = refusal(load(&mut with_file(b"[\"J\xe9t\"]")));
    assert!(message.starts_with("this file is not in UTF-8"), "{message}");
}

#[test]
fn a_rig_stays_within_the_limits() {
    for depth in [101, 100_000] {
        let text = "[".repeat(depth) + &"]".repeat(depth);
        assert_eq!(messages(load(&mut with_file(text))), ["this nests more than 100 deep"]);
    }
    let many = format!("[{}0]", "0,".repeat(99_999));
    let found = messages(load(&mut with_file(many.clone())));
    assert_eq!((found.len(), &*found[100]), (101, "99900 more mistakes are not shown"));

    let (mut rt, mut limits) = (with_file(many), Limits::default());
    limits.memory = 4 << 20;
    rt.set_limits(limits);
    assert!(messages(load(&mut rt))[0].contains("memory"));
}

#[test]
fn a_host_sets_an_actuator_and_binds_it() {
    let mut rt = loaded(PUCK);
    let jet =
        data(json!({"name": "Jet", "node": "Puck", "kind": "force", "dir": [1, 0, 0], "magnitude": "4N"}));
    let pedal = data(json!({"name": "Pedal", "actuator": "Jet", "action": "go", "rest": 0.5}));
    rt.validate_actuator(&jet).unwrap();
    assert_eq!(
        messages(rt.validate_binding(&pedal)),
        [r#"`actuator` is "Jet", but there is no actuator of that name"#]
    );

    rt.set_actuator(&jet).unwrap();
    assert_eq!(rt.set_binding(&pedal).unwrap(), "Pedal");
    steps(&mut rt, 120);
    assert_near(rt.eval(r#"(speed "Puck")"#).unwrap().try_into().unwrap(), 2.0, 1e-3);
}

#[test]
fn a_host_spells_a_field_either_way_but_only_once() {
    let mut rt = MotionRuntime::for_host_world();
    rt.add_body("Wheel", 7).unwrap();
    let motor = |more: &[&'static str]| {
        let fields =
            [("name", "M".into()), ("node", "Wheel".into()), ("kind", "motor".into()), ("speed", 1.into())];
        Value::record(fields.into_iter().chain(more.iter().map(|name| (*name, 5.into()))))
    };
    rt.validate_actuator(&motor(&["maxTorque"])).unwrap();
    rt.set_actuator(&motor(&["max-torque"])).unwrap();
    assert_eq!(
        messages(rt.set_actuator(&motor(&["maxTorque", "max-torque"]))),
        ["`max-torque` is given twice"]
    );
}

#[test]
fn profiles_and_quantities_need_no_runtime() {
    validate_profile(&data(json!({"pulse": {"period": "180deg"}}))).unwrap();
    let error = validate_profile(&data(json!({"for": {"inner": {"ramp": {"time": 0}}}}))).unwrap_err();
    let found: Vec<&str> = error.problems().iter().map(|problem| parts(problem)[0]).collect();
    let expected = [
        "`profile.for.duration` is missing",
        "`profile.for.inner.ramp.time` must be a number above zero, but this is 0",
    ];
    assert_eq!(found, expected);

    assert_eq!(parse_quantity("0.5turn").unwrap(), std::f64::consts::PI);
    assert_eq!(refusal(parse_quantity("30rmp"))[2], "did you mean the unit `rpm`?");
}
