//! Mesh files and their companions: what a host is given to draw, what is read, and what is refused.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::sync::{Arc, Mutex};

use jounce::{Geometry, MotionRuntime, Shape, Take};
use serde_json::{Value as Json, json};

use super::support::{assert_near, shown};

const IMAGE: &str = "four colours.png";

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/scripts/meshes/files/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn text(name: &str) -> String {
    String::from_utf8(sample(name)).unwrap()
}

/// Files in memory, which start as the tiles' companions, and the paths that have been asked for.
#[derive(Clone)]
struct Files(Arc<Mutex<BTreeMap<String, Vec<u8>>>>, Arc<Mutex<Vec<String>>>);

impl Files {
    fn with(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        let files = Self(Arc::default(), Arc::default());
        [IMAGE, "tile.bin", "tile.mtl"].into_iter().for_each(|name| files.save(name, sample(name)));
        files.save(name, bytes);
        files
    }

    fn save(&self, name: &str, bytes: impl Into<Vec<u8>>) {
        self.0.lock().unwrap().insert(name.into(), bytes.into());
    }

    fn runtime(&self) -> MotionRuntime {
        let (mut rt, Self(files, asked)) = (MotionRuntime::new(), self.clone());
        rt.set_loader(move |path| {
            asked.lock().unwrap().push(path.into());
            files.lock().unwrap().get(path).cloned().ok_or(ErrorKind::NotFound.into())
        });
        rt
    }

    /// The shapes that are drawn, or the error.
    fn drawn(&self, name: &str) -> Result<Vec<Shape>, String> {
        let mut rt = self.runtime();
        let made = rt.eval(&format!(r#"(body "B" (mesh "{name}" :collide false) :type :fixed)"#));
        made.map(|_| rt.body("B").unwrap().drawn_shapes())
            .map_err(|error| error.problems()[0].message.clone())
    }
}

/// A sample, with the value at each JSON pointer replaced.
fn edited(name: &str, changes: &[(&str, Json)]) -> String {
    let mut root: Json = serde_json::from_str(&text(name)).unwrap();
    for (pointer, value) in changes {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        root.pointer_mut(parent).unwrap()[key] = value.clone();
    }
    root.to_string()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn glb(json: &str, binary: &[u8]) -> Vec<u8> {
    let length = |bytes: usize| (bytes as u32).to_le_bytes();
    let header = [*b"glTF", length(2), length(28 + json.len() + binary.len()), length(json.len()), *b"JSON"];
    [header.as_flattened(), json.as_bytes(), &length(binary.len()), b"BIN\0", binary].concat()
}

#[test]
fn each_format_gives_a_host_the_image_with_its_top_left_at_the_top_left() {
    let packed = glb(&edited("tile.gltf", &[("/buffers/0/uri", Json::Null)]), &sample("tile.bin"));
    let saved =
        ["tile.gltf", "tile.obj", "tile.dae"].map(|name| [(name, sample(name)), (name, utf16(&text(name)))]);
    for (name, bytes) in saved.into_iter().flatten().chain([("tile.glb", packed)]) {
        let shapes = Files::with(name, bytes).drawn(name).unwrap();
        let [Shape { geometry: Geometry::Mesh(mesh), material: Some(material), .. }] = &shapes[..] else {
            panic!("{name}")
        };
        assert_eq!((mesh.triangles.len(), mesh.uvs.len(), material.color), (2, 4, Some([1.0; 3])), "{name}");
        assert_eq!(*material.texture.as_ref().unwrap().image, sample(IMAGE));
        for ([x, y, _], uv) in mesh.vertices.iter().zip(&mesh.uvs) {
            assert_eq!([(1.0 + x) / 2.0, (1.0 - y) / 2.0], *uv, "{name}");
        }
    }
}

#[test]
fn a_host_is_told_what_collides_and_what_is_drawn() {
    let mut rt = Files::with("a.gltf", sample("stack.gltf")).runtime();
    rt.eval(r#"(body "B" (mesh "a.gltf" :collide false :opacity 0.5) (ball 1 :visible false))"#).unwrap();
    let body = rt.body("B").unwrap();
    let (colliding, drawn) = (body.shapes(), body.drawn_shapes());
    assert_eq!((colliding.len(), &colliding[0].geometry), (1, &Geometry::Ball { radius: 1.0 }));
    assert_eq!((drawn.len(), drawn[0].opacity), (1, 0.5));
    // The file's 0.214 in linear light is a half in sRGB.
    assert_near(drawn[0].material.as_ref().unwrap().color.unwrap()[1], 0.5, 1e-6);
}

#[test]
fn the_pieces_of_a_shattered_mesh_have_its_base_colour() {
    let mut rt = Files::with("a.gltf", sample("stack.gltf")).runtime();
    rt.eval(r#"(shatter (body (mesh "a.gltf" :collide false) (box [1 1 1] :visible false)) :pieces 2)"#)
        .unwrap();
    assert_eq!(rt.bodies().count(), 2);
    rt.bodies().for_each(|piece| assert_near(piece.appearance().color.unwrap()[1], 0.5, 1e-6));
}

#[test]
fn a_replay_does_not_ask_for_a_missing_library_of_materials() {
    let mut rt = Files::with("a.obj", sample("lost-materials.obj")).runtime();
    rt.set_source("scene", r#"(body (mesh "a.obj") :type :fixed)"#).unwrap();
    assert_eq!(rt.take_report().warnings().len(), 1);
    let mut replay = MotionRuntime::new();
    replay.load_take(&rt.take().unwrap()).unwrap();
    assert_eq!((replay.bodies().count(), replay.take_report().warnings().len()), (1, 0));
}

#[test]
fn sparse_and_quantised_accessors_are_read() {
    let sparse = json!({
        "count": 1,
        "indices": { "bufferView": 0, "byteOffset": 24, "componentType": 5121 },
        "values": { "bufferView": 0, "byteOffset": 26 },
    });
    let positions = json!({ "bufferView": 0, "componentType": 5122, "normalized": true, "count": 4, "type": "VEC3", "sparse": sparse });
    let files = Files::with(
        "a.gltf",
        edited(
            "tile.gltf",
            &[
                ("/accessors", json!([positions])),
                ("/meshes/0/primitives/0/attributes", json!({ "POSITION": 0 })),
            ],
        ),
    );
    let shorts: [i16; 24] = std::array::from_fn(|index| match index {
        3 | 10 | 14 => i16::MAX,
        12 => 2,
        13 => i16::MIN,
        _ => 0,
    });
    files.save("tile.bin", shorts.map(i16::to_le_bytes).as_flattened());
    let Geometry::Mesh(mesh) = files.drawn("a.gltf").unwrap().remove(0).geometry else { panic!() };
    assert_eq!(mesh.vertices, [[0.0; 3], [1.0, 0.0, 0.0], [-1.0, 1.0, 0.0], [0.0, 1.0, 0.0]]);
}

#[test]
fn a_skinned_mesh_is_placed_by_its_joints_and_not_by_its_node() {
    // As Blender exports a character in centimetres: the inverse bind matrix undoes the armature's scale.
    let nodes = json!([
        { "name": "Armature", "scale": [0.01, 0.01, 0.01], "translation": [5, 0, 0], "children": [1, 2] },
        { "name": "Hips", "translation": [0, 100, 0] },
        { "name": "Skin", "mesh": 0, "skin": 0 },
    ]);
    let accessors = json!([
        { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" },
        { "bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 1, "type": "MAT4" },
    ]);
    let file = json!({
        "asset": { "version": "2.0" },
        "nodes": nodes,
        "skins": [{ "joints": [1], "inverseBindMatrices": 1 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": accessors,
        "bufferViews": [{ "buffer": 0, "byteLength": 100 }],
        "buffers": [{ "byteLength": 100 }],
    });
    let corners = [0, 0, 0, 1, 0, 0, 0, 2, 0];
    let inverse_bind = [100, 0, 0, 0, 0, 100, 0, 0, 0, 0, 100, 0, 0, -100, 0, 1];
    let numbers = corners.into_iter().chain(inverse_bind).map(|number: i8| f32::from(number));
    let bytes = glb(&file.to_string(), &numbers.flat_map(f32::to_le_bytes).collect::<Vec<_>>());
    let shape = Files::with("a.glb", bytes).drawn("a.glb").unwrap().remove(0);
    let Geometry::Mesh(mesh) = shape.geometry else { panic!() };
    assert_eq!(mesh.vertices, [[5.0, 0.0, 0.0], [6.0, 0.0, 0.0], [5.0, 2.0, 0.0]]);
}

#[test]
fn a_mesh_asks_for_no_url_and_no_absolute_path() {
    for place in
        ["/home/me/", "file:///home/me/", "https://example.com/", r"\\server\share\", "C:/", "%2Fhome%2F"]
    {
        for (pointer, name) in [("/buffers/0/uri", "tile.bin"), ("/images/0/uri", IMAGE)] {
            let files =
                Files::with("a.gltf", edited("tile.gltf", &[(pointer, json!(format!("{place}{name}")))]));
            assert_eq!(files.drawn("a.gltf").is_ok(), name == IMAGE, "{place}");
            assert!(
                files.1.lock().unwrap().iter().all(|path| ["a.gltf", "tile.bin", IMAGE].contains(&&**path))
            );
        }
    }
}

#[test]
fn a_take_holds_a_meshs_companions_but_no_other_file_that_it_names() {
    for (name, bytes) in [
        ("a.gltf", edited("tile.gltf", &[("/images/0/uri", json!("secret.env"))])),
        ("a.gltf", edited("tile.gltf", &[("/buffers/0/uri", json!("secret.env"))])),
        ("a.obj", text("tile.obj").replace("tile.mtl", "secret.env")),
        ("a.obj", text("tile.obj")),
    ] {
        let files = Files::with(name, bytes);
        files.save("secret.env", "KEY=hunter2\n".repeat(10));
        let mut rt = files.runtime();
        rt.set_source(
            "scene",
            &format!(r#"(body "B" (try (mesh "{name}") (catch e (ball 1))) :type :fixed)"#),
        )
        .unwrap();
        let take = rt.take().unwrap().to_json();
        assert!(!take.contains("hunter2"), "{take}");
        let mut replay = MotionRuntime::new();
        replay.load_take(&Take::from_json("take", &take).unwrap()).unwrap();
        assert_eq!(replay.body("B").unwrap().drawn_shapes(), rt.body("B").unwrap().drawn_shapes());
    }
}

#[test]
fn an_edited_companion_or_node_changes_the_body_in_place() {
    let files = Files::with("a.obj", sample("tile.obj"));
    files.save("a.gltf", sample("stack.gltf"));
    let scene = r#"(body "B" (ball 1) (mesh "a.obj" :collide false) (mesh "a.gltf" :collide false))"#;
    let mut rt = files.runtime();
    rt.set_source("scene", scene).unwrap();
    let id = rt.body("B").unwrap().id();
    files.save("tile.mtl", "newmtl Material #1\nKd 0 0.5 1\n");
    files.save("a.gltf", text("stack.gltf").replace("handle", "hook"));
    rt.set_source("scene", scene).unwrap();
    assert_eq!(shown(&mut rt, r#"(map exists ["B/handle" "B/hook" "B/Stack"])"#), "[false true true]");

    let mut restored = MotionRuntime::new();
    restored.restore_saved(&rt.save()).unwrap();
    let body = restored.body("B").unwrap();
    assert_eq!(
        (body.id(), body.drawn_shapes()[1].material.as_ref().unwrap().color),
        (id, Some([0.0, 0.5, 1.0]))
    );
}

#[test]
fn a_broken_or_huge_file_is_refused_with_its_cause() {
    let gltf = |pointer: &str, value: Json| ("a.gltf", edited("stack.gltf", &[(pointer, value)]));
    let dae = |old: &str, new: &str| ("a.dae", text("posts.dae").replace(old, new));
    let doubling = (1..60).map(|next| json!({ "children": [next, next] })).chain([json!({ "mesh": 0 })]);
    let zeros = json!([{ "componentType": 5126, "count": u32::MAX, "type": "VEC3" }, { "componentType": 5125, "count": u32::MAX, "type": "SCALAR" }]);
    for ((name, bytes), cause) in [
        (gltf("/nodes/3/children", json!([0])), "one of its nodes is inside itself"),
        (gltf("/nodes", doubling.collect()), "more than 1000000 instances"),
        (gltf("/accessors", zeros), "more than 4194304 triangles"),
        (gltf("/accessors/0/count", json!(9)), "accessor 0 reaches past the end"),
        (gltf("/accessors/0/count", json!(7)), "it names a vertex that is not there"),
        (gltf("/bufferViews/0/byteStride", json!(u32::MAX)), "accessor 0 reaches past the end"),
        (gltf("/bufferViews/1/byteOffset", json!(u32::MAX)), "buffer view 1 reaches past the end"),
        (gltf("/nodes/1/scale", json!([1e300, 1, 1])), "a vertex is not a finite number"),
        (("a.gltf", "[".repeat(100_000)), "its JSON is broken"),
        (
            dae(r##"<instance_geometry url="#post"/>"##, r##"<instance_node url="#shared"/>"##),
            "inside itself",
        ),
        (dae("1 5 7 3", "1 5 7 8"), "line 10 names a vertex that is not there"),
        (dae("<vcount>4", "<vcount>4000000000"), "line 10 has too few indices"),
        (dae("<asset>", &"<a>".repeat(100_000)), "nested more than 500 deep"),
        (dae("<COLLADA ", r#"<!DOCTYPE a [<!ENTITY b "&b;&b;">]><COLLADA "#), "may not declare XML entities"),
    ] {
        let message = Files::with(name, bytes).drawn(name).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn no_damage_to_a_file_panics() {
    for name in ["stack.gltf", "tile.gltf", "tile.dae", "posts.dae", "tile.obj"] {
        let (whole, files) = (sample(name), Files::with(name, ""));
        for at in (0..whole.len()).filter(|&at| whole[at].is_ascii_digit()).step_by(2) {
            let damaged = format!("{at}-{name}");
            files.save(
                &damaged,
                [&whole[..at], [&b"7"[..], b"-1", b"99999", b""][at / 2 % 4], &whole[at + 1..]].concat(),
            );
        }
        let (mut rt, names) = (files.runtime(), files.0.lock().unwrap().keys().cloned().collect::<Vec<_>>());
        names.iter().for_each(|name| _ = rt.eval(&format!("(mesh {name:?})")));
    }
}
