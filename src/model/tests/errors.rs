use super::*;

#[test]
fn broken_xml_is_refused_at_its_place() {
    let malformed = |marked, cause| assert_refused(marked, &format!("this is not well-formed XML: {cause}"));
    malformed("§", "it has no elements");
    malformed("<robot>\n<link name='a'>§", "it ends too soon");
    malformed("<robot><!-- é -->\n<link name='é'>§</robot>", "expected 'link' tag, not 'robot'");
    malformed("<robot name='a' §name='b'/>", "attribute 'name' is already defined");
    assert_refused("<robot>§<!-- <link/></robot>", "this `<!--` is never closed");
    assert_refused("<robot>§\0<link/></robot>", "this file is not in UTF-8, or is not text");
    assert_eq!(load(b"<robot><link name='\xe9'/></robot>").unwrap_err().place.range.start, 19);
    assert_refused("§<sdf/>", "`<sdf>` does not start a URDF or MJCF model");
}

#[test]
fn xacro_must_be_expanded_first() {
    let problems = [
        assert_refused(
            &robot("§<xacro:include filename='a'/>"),
            "`<xacro:include>` is xacro, which is not URDF yet",
        ),
        assert_refused(
            &drawn("§filename='$(find a)/b.stl'"),
            "`filename` must be a path, but is `$(find a)/b.stl`",
        ),
        assert_refused(
            &robot("<link name='a'><inertial><mass §value='${m}'/></inertial></link>"),
            "`value` must be a number, but is `${m}`",
        ),
    ];
    assert!(problems.iter().all(|problem| problem.hint.contains("expand it first")));
}

#[test]
fn links_must_form_one_tree() {
    let links = ["a", "b", "c"].map(link).join("\n");
    let refused = |joints: &[String], message| {
        assert_refused(&robot(&format!("{links}\n{}", joints.join("\n"))), message)
    };
    let here = |text| format!("§{text}");
    refused(
        &[here(joint("b", "c", "")), joint("c", "b", "")],
        "the links form a cycle, in which `c` is its own ancestor",
    );
    refused(
        &[joint("a", "b", ""), here(joint("c", "c", ""))],
        "the links form a cycle, in which `c` is its own ancestor",
    );
    refused(
        &[joint("a", "c", ""), here(joint("b", "c", ""))],
        "the link `c` has two parents, by this joint and the one on line 4",
    );
    refused(&[here(link("b"))], "there is already a link `b`, on line 2");
    let twin = joint("b", "c", "").replace("b-c", "a-b");
    refused(&[joint("a", "b", ""), here(twin)], "there is already a joint `a-b`, on line 4");
    let misspelt =
        refused(&[joint("a", "bb", "").replace("link='bb'", "§link='bb'")], "there is no link `bb`");
    assert_eq!(misspelt.hint, "did you mean `b`?");
    assert_refused(&robot(&format!("{}§{}", link("a"), link("b"))), "no joints connect the link `b` to `a`");
    assert_refused("§<robot/>", "`<robot>` has no `<link>`");
}

#[test]
fn bad_numbers_are_refused() {
    let pair = |more| robot(&[link("a"), link("b"), joint("a", "b", more)].concat());
    assert_refused(&pair("<origin §xyz='1 2'/>"), "`xyz` must be 3 numbers, but is `1 2`");
    assert_refused(&pair("<origin §xyz='0 nan 0'/>"), "`xyz` must be 3 numbers, but is `0 nan 0`");
    assert_refused(&pair("<axis §xyz='0 0 0'/>"), "`xyz` must be a direction, but is `0 0 0`");
    assert_refused(&pair("<dynamics §damping='-1'/>"), "`damping` must be 0 or more, but is `-1`");
    let comma = assert_refused(&pair("<limit §upper='1,5'/>"), "`upper` must be a number, but is `1,5`");
    assert_eq!(comma.hint, "write a decimal point, and separate numbers by spaces");
}

#[test]
fn only_local_files_are_looked_for() {
    for url in ["https://example.invalid/a.stl", "model://a/b.stl", "//host/a.stl", r"\\host\a.stl"] {
        let message = format!("`{url}` is not a local file, and a model never reaches the network");
        assert_refused(&drawn(&format!("§filename='{url}'")), &message);
    }
    assert_refused(&drawn("§filename='a.stl'"), "cannot find `a.stl`");
    let package =
        assert_refused(&drawn("§filename='package://arm/a.stl'"), "cannot find `package://arm/a.stl`");
    assert_eq!(package.hint, r#"say where its package is, with `:packages {"arm" "folder"}`"#);
}

#[test]
fn wrong_mjcf_is_refused() {
    for (body, message) in [
        ("<geom §class='x'/>", "there is no class `x`"),
        ("<geom type='box' §size='1 1'/>", "this box has no size"),
        ("<geom type='mesh' §mesh='m'/>", "there is no mesh `m`"),
        ("<geom size='1' quat='1 0 0 0' §euler='0 0 0'/>", "`quat` and `euler` both give the orientation"),
        ("<geom size='1' §quat='0 0 0 0'/>", "`quat` must be a rotation, but is `0 0 0 0`"),
        (
            "<geom size='1' §fromto='1 1 1 1 1 1'/>",
            "`fromto` must be two different points, but is `1 1 1 1 1 1`",
        ),
        ("§<joint axis='0 0 0'/>", "this joint's `axis` is zero"),
        ("§<joint limited='true'/>", "`<joint>` is limited, but has no `range`"),
        ("§<joint range='2 1' limited='true'/>", "`range` runs backwards, from 2 to 1"),
        ("<joint/>§<freejoint/>", "a free joint must be the only joint of its body"),
        ("§<body name='b'/>", "there is already a body `b`, on line 1"),
        ("§<composite type='cable'/>", "`<composite>` is not supported, and the model would lack its bodies"),
    ] {
        assert_refused(&mujoco(body, ""), message);
    }
    for (sections, message) in [
        ("<actuator><motor §joint='k'/></actuator>", "there is no joint `k`"),
        ("<equality><joint §joint1='j'/></equality>", "`joint1` must be a hinge or a slide, but is `j`"),
        ("<equality>§<weld body1='b' body2='b'/></equality>", "`<weld>` joins a body to itself"),
        ("<compiler §angle='radians'/>", "`angle` must be one of `degree`, `radian`, but is `radians`"),
        ("<worldbody>§<joint/></worldbody>", "the world cannot have a joint"),
        ("<include §file='model.xml'/>", "`model.xml` is already included"),
        (
            "<asset><mesh name='m' vertex='0 0 0 1 0 0 0 1 0' §face='0 1 3'/></asset><worldbody><geom type='mesh' mesh='m'/></worldbody>",
            "`face` must be three indices below 3 for each triangle, but is `0 1 3`",
        ),
    ] {
        assert_refused(&mujoco("<joint name='j' type='ball'/>", sections), message);
    }
}

#[test]
fn an_error_in_an_included_file_has_its_place_there() {
    let folder = Folder::default().with("parts/a.xml", "<mujocoinclude>\n\n<geom size='x'/></mujocoinclude>");
    let problem = folder.load("model.xml", mujoco("<include file='parts/a.xml'/>", "")).unwrap_err();
    assert_eq!(format!("{:?}", problem.place), "parts/a.xml:3");
}
