//! A model's file on the command line, and a model's files in a take.

use super::*;

const ARM: &str = include_str!("../scripts/files/two-links.urdf");
const BLOCK: &str = include_str!("../scripts/models/files/kit/urdf/block.urdf");
const MESH: &str = include_str!("../scripts/models/files/kit/meshes/notched.obj");
const PLANAR: &str = include_str!("../scripts/models/files/planar.xml");

/// The script that a model's file stands for, as a take holds it.
fn script_of(folder: &Folder, file: &str) -> String {
    folder.run(&["run", file, "--for", "0", "--save", "take.json"]).ends(0, &[]);
    let take: serde_json::Value = serde_json::from_str(&folder.read("take.json")).unwrap();
    let lines = take["sources"][format!("{file} (generated)")].as_array().unwrap();
    lines.iter().map(|line| format!("{}\n", line.as_str().unwrap())).collect()
}

/// The last value of an expression in a run.
fn last(folder: &Folder, args: &[&str], expr: &str) -> f64 {
    let flags = ["--for", "1s", "--record", expr, "--csv", "-"];
    let table = folder.run(&[&["run"], args, &flags].concat()).ends(0, &[]).stdout;
    table.trim_end().rsplit(',').next().unwrap().parse().unwrap()
}

#[test]
fn an_arm_is_fixed_and_has_a_param_for_each_joint_within_its_limits() {
    let folder = Folder::with(&[("arm.urdf", ARM)]);
    let script = script_of(&folder, "arm.urdf");
    assert!(
        script.contains("(param fixed true") && script.contains("(param elbow 0rad :range [-3.1rad 3.1rad])")
    );
    let reach = last(&folder, &["arm.urdf", "--set", "shoulder=30deg"], r#"x=(x (position "arm/tip"))"#);
    assert!((reach - 0.5).abs() < 1e-3, "{reach}");
    folder.run(&["run", "arm.urdf", "--set", "shoulder=3rad"]).ends(1, &["outside its range"]);
}

/// Hips, with the first few of three legs that reach 1.5 m below them.
fn walker(legs: usize) -> String {
    let link = |name: &str| {
        format!(
            r#"<link name="{name}"><collision><geometry><box size="0.5 0.5 1"/></geometry></collision>
                 <inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>
               </link>"#
        )
    };
    let leg = |(name, at): &(&str, &str)| {
        let ends = format!(r#"<parent link="hips"/><child link="{name}"/><origin xyz="{at} -1"/>"#);
        format!(r#"{}<joint name="{name}" type="continuous">{ends}</joint>"#, link(name))
    };
    let legs: String = [("a", "1 0"), ("b", "-1 1"), ("c", "-1 -1")][..legs].iter().map(leg).collect();
    format!(r#"<robot name="walker">{}{legs}</robot>"#, link("hips"))
}

#[test]
fn what_stands_by_itself_is_free_and_on_the_floor() {
    let folder =
        Folder::with(&[("three.urdf", &walker(3)), ("two.urdf", &walker(2)), ("planar.xml", PLANAR)]);
    assert!(script_of(&folder, "three.urdf").contains("(param fixed false"));
    assert!((last(&folder, &["three.urdf"], r#"y=(height "three/hips")"#) - 1.5).abs() < 1e-3);
    assert!(script_of(&folder, "two.urdf").contains("(param fixed true"));
    assert!(!script_of(&folder, "planar.xml").contains("(ground)"));
}

#[test]
fn no_name_breaks_out_of_the_script() {
    let file = if cfg!(windows) { "a) (println 7) ;.urdf" } else { "a\") (println 7)\n;.urdf" };
    for [first, second] in
        [["x&quot;) (println 7)&#10;(\\", "servo"], ["a b", "a-b"], ["nil", "1"], ["if", "pi"]]
    {
        let arm = ARM.replace("shoulder", first).replace("elbow", second);
        let folder = Folder::with(&[(file, &arm)]);
        let run = folder.run(&["run", file, "--for", "0.1s", "--hash"]).ends(0, &[]);
        assert!(!run.stdout.starts_with("7\n") && !run.stderr.contains("warning"), "{run:?}");
    }
}

#[test]
fn a_check_shows_the_line_of_a_mistake() {
    let folder = Folder::with(&[("good.urdf", ARM), ("block.urdf", BLOCK)]);
    folder.run(&["check", "good.urdf"]).output();
    folder.run(&["check", "block.urdf"]).ends(1, &["block.urdf:4:", "notched.obj"]);
    assert!(folder.run(&["check", "none.urdf"]).stderr.contains("there is no such file"));
}

#[test]
fn a_take_holds_what_was_found_and_no_folder_of_its_maker() {
    let folder = Folder::with(&[("kit/urdf/deep/block.urdf", BLOCK), ("kit/meshes/notched.obj", MESH)]);
    let (file, flags) = (folder.path("kit/urdf/deep/block.urdf"), ["--for", "0.2s", "--hash"]);
    let first = folder.run(&[&["run", file.to_str().unwrap(), "--save", "take.json"], &flags[..]].concat());
    let take = folder.read("take.json");
    let json: serde_json::Value = serde_json::from_str(&take).unwrap();
    assert_eq!(json["files"].as_object().unwrap().len(), 2);
    assert!(!take.contains(folder.0.path().file_name().unwrap().to_str().unwrap()));
    let replay = Folder::with(&[("take.json", &take)]).run(&["take.json", "--hash"]);
    assert_eq!(replay.ends(0, &[]).stdout.lines().last(), first.ends(0, &[]).stdout.lines().last());
}
