//! What a front end reads of a scene, and what it makes of a run.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use jounce::{ActivityState, BodyKind, Cell, Geometry, MotionRuntime, Table, Take, TestSuite, Value};

fn scene(text: &str) -> MotionRuntime {
    let mut runtime = MotionRuntime::new();
    runtime.set_source("scene", text).unwrap();
    runtime
}

#[test]
fn a_body_has_its_shapes_and_its_look() {
    let runtime = scene(
        r#"(ground)
        (body "Lamp" [(box [1 2 3]) (ball 0.5 :at [0 2 0])] :at [0 5 0] :color [1 0 0] :opacity 0.5)
        (body "Rock" (hull [[0 0 0] [1 0 0] [0 1 0] [0 0 1]]) :at [9 1 0])"#,
    );
    let [ground, lamp, rock] = ["ground", "Lamp", "Rock"].map(|name| runtime.body(name).unwrap());
    assert_eq!((ground.kind(), lamp.kind()), (BodyKind::Fixed, BodyKind::Dynamic));
    assert_eq!(ground.shapes()[0].geometry, Geometry::Plane);
    assert_eq!(lamp.shapes()[0].geometry, Geometry::Box { size: [1.0, 2.0, 3.0] });
    assert_eq!(lamp.shapes()[1].pose.position, [0.0, 2.0, 0.0]);
    assert_eq!((lamp.appearance().color, lamp.appearance().opacity), (Some([1.0, 0.0, 0.0]), 0.5));
    assert!(matches!(&rock.shapes()[0].geometry, Geometry::Mesh(mesh) if mesh.triangles.len() == 4));
}

#[test]
fn joints_soft_bodies_zones_and_media_say_where_they_are() {
    let runtime = scene(
        r#"(body "Arm" (box [1 0.1 0.1]) :at [0.5 2 0]) (hinge "Arm" :at [0 2 0])
        (rope "Line" :from [2 2 0] :to [3 2 0] :segments 4)
        (zone "Goal" (ball 1) :at [7 0 0]) (medium "Sea" :level -3)"#,
    );
    let hinge = runtime.joints().next().unwrap();
    assert_eq!((hinge.kind, hinge.bodies), ("hinge", [Some(runtime.body("Arm").unwrap().id()), None]));
    assert_eq!(hinge.anchors, [[-0.5, 0.0, 0.0], [0.0, 2.0, 0.0]]);
    let rope = runtime.soft_bodies().next().unwrap();
    assert_eq!((&*rope.name, rope.kind, rope.meshes[0].vertices.len()), ("Line", "rope", 5));
    let places: Vec<_> =
        runtime.zones().chain(runtime.media()).map(|(name, shape)| (name, shape.pose.position)).collect();
    assert_eq!(places, [("Goal", [7.0, 0.0, 0.0]), ("Sea", [0.0, -3.0, 0.0])]);
}

#[test]
fn poses_come_in_the_order_made_without_allocating() {
    let (mut runtime, mut poses) =
        (scene(r#"(body "A" (ball 1)) (body "B" (ball 1) :at [5 0 0])"#), Vec::new());
    runtime.eval(r#"(remove "A")"#).unwrap();
    runtime.advance(0.02);
    runtime.eval(r#"(body "C" (ball 1) :at [9 0 0])"#).unwrap();
    runtime.read_poses(&mut poses);
    assert_eq!(allocation_counter::measure(|| runtime.read_poses(&mut poses)).count_total, 0);
    assert_eq!(poses, Vec::from_iter(runtime.bodies().map(|body| (body.id(), body.interpolated_pose()))));
}

#[test]
fn influences_and_programs_point_at_their_forms() {
    let mut runtime = scene(r#"(body "A" (ball 1)) (during 2s (force "A" [3 0 0]))"#);
    runtime.step();
    let influences = runtime.body("A").unwrap().influences();
    assert_eq!(Vec::from_iter(influences.iter().map(|each| each.source)), ["gravity", "action"]);
    assert_eq!(influences[1].force, [3.0, 0.0, 0.0]);
    assert_eq!(influences[1].place.as_ref().unwrap().text(), r#"(force "A" [3 0 0])"#);
    let program = runtime.programs()[0];
    let info = runtime.describe(program).unwrap();
    assert!(info.drives.contains("A") && matches!(info.activities[0].state, ActivityState::Timed(_)));
    runtime.stop(program);
    assert!(runtime.describe(program).is_none());
}

#[test]
fn a_scene_tells_its_parameters_controls_length_and_text() {
    let text = r#"(scene :for 3s :rate 60) (param drop 50cm :range [0m 2m]) (controls {"go" ["s" "w"]})"#;
    let runtime = scene(text);
    let drop = runtime.parameters().next().unwrap();
    assert_eq!((drop.name(), drop.value(), drop.range()), ("drop", Some(0.5.into()), Some([0.0, 2.0])));
    assert_eq!(drop.unit(), "m");
    assert_eq!(Vec::from_iter(runtime.controls()), [("go", vec!["s", "w"])]);
    assert_eq!((runtime.length(), runtime.rate(), runtime.source_text("scene")), (Some(3.0), 60, Some(text)));
}

#[test]
fn definitions_read_back_as_the_same_rig() {
    const BODIES: &str =
        r#"(body "A" (ball 1)) (body "B" (ball 1) :at [5 0 0]) (hinge "B") (zone "Z" (ball 3))"#;
    let mut original = scene(&format!(
        r#"{BODIES}
        (actuator "Jet" :node "A" :kind :force :dir {{:frame :world :v [0 2 0]}} :at [1 0 0] :magnitude 2kN
                  :profile {{:delay {{:after 10ms :inner {{:periodic {{:period 1 :shape :half-sine}}}}}}}})
        (actuator "Kick" :node "A" :kind :impulse :dir [1 0 0] :profile {{:pulse {{:period 1 :count 2}}}}
                  :offset 0.25 :instances [{{:offset 0}} {{:offset 0.5}}])
        (actuator "Twist" :node "A" :kind :torque :over {{:angle "B" :turns 2}}
                  :profile {{:curve {{:keys [[0 0] [1 1]] :interp :smooth :loop true}}}})
        (actuator "Drive" :node "A" :kind :motor :speed 2 :max-torque 5 :on false :over {{:phase "Jet"}})
        (actuator "Mill" :node "B" :kind :spin :speed 30rpm :mode :switchable :ramp-up 1s)
        (actuator "Fin" :node "A" :kind :blade :normal [0 0 1] :area 2)
        (binding "Jet" :action "go" :as :axis :rest 0.5 :animate {{:entity "Flame" :param "size" :trigger "pop"}})
        (binding "Kick" :event "enter" :actor "A")
        (binding "Mill" :interactable "Lever")
        (binding "Drive" :zone "Z")"#
    ));
    let mut copy = scene(BODIES);
    for name in original.actuators() {
        let definition = original.actuator_definition(name).unwrap();
        copy.set_actuator(&definition).unwrap();
        assert_eq!(copy.actuator_definition(name), Some(definition));
    }
    for name in original.bindings() {
        let definition = original.binding_definition(name).unwrap();
        copy.set_binding(&definition).unwrap();
        assert_eq!(copy.binding_definition(name), Some(definition));
    }
    assert_eq!(copy.actuator_definition("Jet").unwrap().get("magnitude"), Some(&Value::Number(2000.0)));
    assert_eq!(copy.actuator_definition("Nothing"), None);
    for runtime in [&mut original, &mut copy] {
        runtime.seek(0.3).unwrap();
    }
    assert!(original.bodies().map(|body| body.pose()).eq(copy.bodies().map(|body| body.pose())));
}

#[test]
fn a_table_gains_columns_as_records_start() {
    let (mut runtime, mut table) = (scene(r#"(scene :rate 2) (record "on" true)"#), Table::new());
    table.add_row(&runtime).unwrap();
    runtime.step();
    runtime.add_record("at", "[1m 2m]").unwrap();
    table.add_row(&runtime).unwrap();
    let (mut csv, mut json, mut rows) = (Vec::new(), Vec::new(), Vec::new());
    table.write_csv(&mut csv).unwrap();
    table.write_json(&mut json).unwrap();
    table
        .each_row(|row| {
            rows.push(row.to_vec());
            Ok(())
        })
        .unwrap();
    assert_eq!(String::from_utf8(csv).unwrap(), "t,on,at.x,at.y\n0,true,,\n0.5,true,1,2\n");
    assert!(String::from_utf8(json).unwrap().contains(r#"{"t":0.5,"on":true,"at.x":1,"at.y":2}"#));
    assert_eq!(rows[0], [Cell::Number(0.0), Cell::Bool(true), Cell::Empty, Cell::Empty]);
    assert_eq!((table.row_count(), table.columns()[0].unit()), (2, "s".into()));
    assert!(runtime.add_record("two", "1 2").is_err());
}

#[cfg(feature = "export")]
#[test]
fn a_run_becomes_a_plot_a_gltf_file_and_a_page_that_can_be_written_twice() {
    let mut runtime = scene(r#"(body "A" (ball 1))"#);
    let (mut table, mut gltf, mut page) = (Table::new(), jounce::Gltf::new(), jounce::HtmlPage::new());
    assert_eq!(table.write_svg(Vec::new()).unwrap_err().kind(), std::io::ErrorKind::InvalidData);
    for _ in 0..3 {
        let report = runtime.step();
        table.add_row(&runtime).unwrap();
        gltf.add_frame(&runtime);
        page.add_frame(&runtime, &report);
    }
    let [mut svg, mut png, mut glb, mut first, mut second] = [const { Vec::new() }; 5];
    table.write_svg(&mut svg).unwrap();
    table.write_png(&mut png).unwrap();
    gltf.write(&mut glb).unwrap();
    page.write(&mut first).unwrap();
    page.write(&mut second).unwrap();
    assert!(String::from_utf8(svg).unwrap().contains("<svg") && png.starts_with(b"\x89PNG"));
    assert!(glb.starts_with(b"glTF") && gltf.notes().is_empty());
    assert!(first == second && page.notes().is_empty());
}

#[test]
fn a_loaded_take_repeats_its_inputs_and_can_be_sought_in() {
    let mut original = scene(r#"(scene :rate 60) (body "A" (ball 1)) (force "A" [(input "go") 0 0])"#);
    original.seek(0.1).unwrap();
    let midway = original.state_hash();
    original.step();
    original.set_input("go", 1.0).unwrap();
    original.seek(0.2).unwrap();
    let take = Take::from_json("take", &original.take().unwrap().to_json()).unwrap();
    assert_eq!(Vec::from_iter(take.files()), ["scene"]);

    let mut replay = scene(r#"(body "Other" (ball 1))"#);
    replay.load_take(&take).unwrap();
    while replay.time() < take.length() {
        replay.step();
    }
    assert_eq!(Some(replay.state_hash()), take.hash());
    replay.seek(0.1).unwrap();
    assert_eq!(replay.state_hash(), midway);
    assert!(MotionRuntime::for_host_world().load_take(&take).is_err());
}

#[test]
fn a_take_cannot_raise_the_limits() {
    let (mut original, mut replay) = (MotionRuntime::new(), MotionRuntime::new());
    let mut limits = original.limits();
    limits.bodies = 1 << 30;
    original.set_limits(limits);
    limits.bodies = 10;
    replay.set_limits(limits);
    replay.load_take(&original.take().unwrap()).unwrap();
    assert_eq!(replay.limits().bodies, 10);
}

#[test]
fn each_test_of_a_suite_has_a_fresh_scene() {
    let text = r#"(var n 0) (test "a" (set! n 1) (expect (= n 1))) (test "b" (expect (= n 1)))"#;
    let suite = TestSuite::new(MotionRuntime::new(), "tests", text).unwrap();
    let verdicts =
        Vec::from_iter(suite.tests().map(|test| (test.name().to_owned(), test.run().errors().len())));
    assert_eq!(verdicts, [("a".into(), 0), ("b".into(), 1)]);
    assert!(TestSuite::new(MotionRuntime::for_host_world(), "tests", text).is_err());
}

#[test]
fn the_interrupt_flag_stops_a_script() {
    let mut runtime = MotionRuntime::new();
    runtime.set_interrupt(Some(Arc::new(AtomicBool::new(true))));
    assert_eq!(runtime.eval("(while true 1)").unwrap_err().problems()[0].message, "interrupted");
}
