use glam::{DMat3, DVec3};

use super::*;

#[test]
fn a_file_as_it_is_really_saved_reads_as_the_clean_one() {
    let clean = robot(&[link("é"), link("b"), joint("é", "b", "<origin xyz='1\n2 3'/>")].join("\n"));
    let wide: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants = [
        wide,
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        format!(" <!-- a -- b ---><?xml version='1.0'?>{clean}\n\0").into(),
        [b"<!-- Andr\xe9 -->", clean.as_bytes()].concat(),
        clean.replace("name='r'", "xsi:schemaLocation='x'").into(),
    ];
    let expected = format!("{:?}", load(&clean).unwrap());
    for bytes in variants {
        assert_eq!(format!("{:?}", load(bytes).unwrap()), expected);
    }
}

#[test]
fn all_that_is_unread_is_named_in_few_warnings() {
    let body = "\n<joint dampning='1' solreflimit='1 1'/>\n<light/><light/>\n<geomm/>\ngeom size=\"1\"/>";
    let sections = "\n<option density='1000' viscosity='0'/><tendon><spatial name='t'/></tendon>
        <actuator><muscle name='m' tendon='t'/></actuator>";
    assert_eq!(
        warnings(&load(mujoco(body, sections)).unwrap()),
        [
            "spatial tendons are not supported, so these and all that acts on them are left out: `t` (line 6)",
            "these actuators are not supported, and are left out: `m` (line 7)",
            "these are not read, so the model may move differently: `dampning` of `<joint>` (line 2), \
             `<geomm>` (line 4), text outside a tag (line 5), `density` of `<option>` (line 6)",
            "these settings for other programs are left out: `solreflimit` (line 2), `<light>` (line 3 and 1 more)",
        ]
    );
}

#[test]
fn slips_in_numbers_are_read_with_a_warning() {
    for written in ["1, 2, 3", "1 2 3.0.", "1 2 3 4", "$(optenv PLACE 1 2 3)"] {
        let origin = format!("<origin xyz='{written}'/>");
        let model = load(robot(&[link("a"), link("b"), joint("a", "b", &origin)].concat())).unwrap();
        assert_eq!(model.links[2].origin.at, DVec3::new(1.0, 2.0, 3.0));
        assert!(warnings(&model)[0].ends_with(&format!("skipped: `{written}` (line 1)")));
    }
}

#[test]
fn meshes_are_found_beside_the_file_and_in_packages() {
    for (written, path) in [
        ("a.stl", "ws/arm/urdf/a.stl"),
        ("file:///opt/a.stl", "/opt/a.stl"),
        ("package://arm/meshes/a.stl", "ws/arm/meshes/a.stl"),
        ("package://hand/a.stl", "ws/hand/a.stl"),
        ("package://renamed/meshes/a.stl", "ws/arm/meshes/a.stl"),
        ("package://given/a.stl", "elsewhere/a.stl"),
    ] {
        let folder = Folder::default().with("ws/arm/urdf/a.stl", "").with(path, "");
        let model = folder.load("ws/arm/urdf/arm.urdf", drawn(&format!("filename='{written}'"))).unwrap();
        let form = &model.links[1].geoms[0].form;
        assert!(
            matches!(form, Form::Mesh { source: MeshSource::File(file), .. } if file.path == path),
            "{form:?}"
        );
    }
}

#[test]
fn a_root_is_free_unless_it_is_massless_or_the_world() {
    let kinds = |root: &str, name, kind| {
        let model =
            load(robot(&[root, &link("b"), &joint(name, "b", "").replace("revolute", kind)].concat()))
                .unwrap();
        model.joints.iter().map(|joint| joint.kind).collect::<Vec<_>>()
    };
    use JointKind::*;
    assert_eq!(kinds(&link("a"), "a", "revolute"), [Free, Hinge]);
    assert_eq!(kinds("<link name='a'/>", "a", "fixed"), [Free, Fixed]);
    assert_eq!(kinds("<link name='a'/>", "a", "continuous"), [Fixed, Hinge]);
    assert_eq!(kinds("<link name='world'/>", "world", "planar"), [Slide, Slide, Hinge]);
}

#[test]
fn a_missing_mass_or_an_impossible_inertia_comes_from_the_shapes() {
    let cube = "<collision><geometry><box size='0.1 0.1 0.1'/></geometry></collision>";
    let inertial = |inertia| format!("<inertial><mass value='3'/><inertia {inertia}/></inertial>");
    for (inertial, mass) in
        [(String::new(), 1.0), (inertial("ixx='1'"), 3.0), (inertial("ixx='1' iyy='1' izz='1' ixy='2'"), 3.0)]
    {
        let model = load(robot(&format!("<link name='a'>{inertial}{cube}</link>"))).unwrap();
        assert!((model.links[1].mass.mass - mass).abs() < 1e-12);
        assert!(model.links[1].mass.inertia.abs_diff_eq(DMat3::IDENTITY * (mass * 0.01 / 6.0), 1e-12));
        assert_eq!(model.warnings.len(), 1);
    }
}

#[test]
fn a_point_mass_on_a_sound_link_is_kept_with_next_to_no_inertia() {
    let point = "<link name='b'><inertial><mass value='2'/></inertial></link>";
    let model = load(robot(&[&link("a"), point, &joint("a", "b", "").replace("revolute", "fixed")].concat()))
        .unwrap();
    let moments = model.links[2].mass.inertia.diagonal();
    assert!(moments.min_element() > 0.0 && moments.max_element() < 1e-11 && model.warnings.is_empty());
}

#[test]
fn a_keyframe_may_stop_short_and_skips_actuators_that_are_left_out() {
    let sections = "<actuator><muscle joint='a'/><motor joint='a'/></actuator>
        <keyframe><key qpos='0.5' ctrl='1 2'/><key name='long' qpos='1 2 3'/></keyframe>";
    let model = load(mujoco("<joint name='a'/><joint type='slide' ref='7'/>", sections)).unwrap();
    let [key] = &model.keyframes[..] else { panic!("{:?}", model.keyframes) };
    assert_eq!(key.positions, [0.5, 7.0].map(JointPosition::Scalar));
    assert_eq!((&key.controls[..], &model.actuators[0].name[..]), (&[2.0][..], "a"));
    assert!(warnings(&model)[1].ends_with("are left out: `long` (line 2)"));
}

#[test]
fn an_explicit_pair_collides_and_nothing_else_does() {
    let geoms =
        ["a", "b", "c"].map(|name| format!("<geom name='{name}' size='1' contype='0' conaffinity='0'/>"));
    let model = load(mujoco(&geoms.concat(), "<contact><pair geom1='b' geom2='a'/></contact>")).unwrap();
    let bits = |geom: &Geom| geom.surface.map(|surface| (surface.contype, surface.conaffinity));
    assert_eq!(
        model.links[1].geoms.iter().map(bits).collect::<Vec<_>>(),
        [Some((1, 1)), Some((2, 0)), Some((0, 2)), None]
    );
}

#[test]
fn a_height_field_spans_its_height() {
    for source in ["file='h.png'", "nrow='2' ncol='2' elevation='5 7 6 5'"] {
        let sections = format!("<asset><hfield name='h' size='1 2 4 1' {source}/></asset>");
        let text = mujoco("<geom type='hfield' hfield='h'/>", &sections);
        let model = Folder::default().with("h.png", "").load("model.xml", text).unwrap();
        let Form::Heightfield { rows, width: 2.0, depth: 4.0 } = &model.links[1].geoms[1].form else {
            panic!()
        };
        assert!(
            rows.concat().iter().zip([0.0, 4.0, 2.0, 0.0]).all(|(ours, right)| (ours - right).abs() < 1e-12)
        );
    }
}
