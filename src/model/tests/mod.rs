//! `tests/models` compares what is read with MuJoCo and PyBullet. These tests pin the rest: errors, warnings, limits
//! and the finding of files.

mod errors;
mod limits;
mod reading;

use std::collections::BTreeMap;

use super::*;

/// Files in memory. The package `given` is in the folder `elsewhere`.
#[derive(Default)]
struct Folder(BTreeMap<String, Arc<[u8]>>);

impl Folder {
    fn with(mut self, path: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.0.insert(path.into(), bytes.as_ref().into());
        self
    }

    fn load(mut self, path: &str, bytes: impl AsRef<[u8]>) -> Result<Model, Problem> {
        self = self.with(path, &bytes);
        read(path, bytes.as_ref(), &mut self)
    }
}

impl Files for Folder {
    fn resolve(&mut self, from: &str, written: &str) -> String {
        let mut parts: Vec<&str> = from.split('/').filter(|_| !written.starts_with('/')).collect();
        parts.pop();
        for part in written.split('/').filter(|part| *part != ".") {
            if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
                parts.push(part);
            }
        }
        parts.join("/")
    }

    fn in_package(&mut self, package: &str, path: &str) -> Option<String> {
        (package == "given").then(|| format!("elsewhere/{path}"))
    }

    fn read(&mut self, path: &str) -> Result<Arc<[u8]>, String> {
        Ok(self.0[path].clone())
    }

    fn exists(&mut self, path: &str) -> bool {
        self.0.contains_key(path)
    }

    fn mesh(&mut self, path: &str) -> Result<Arc<Mesh>, String> {
        Err(format!("`{path}` is damaged"))
    }

    fn height_map(&mut self, _: &str) -> Result<Vec<Vec<f64>>, String> {
        Ok(vec![vec![0.2, 0.4], vec![0.3, 0.2]])
    }
}

fn load(text: impl AsRef<[u8]>) -> Result<Model, Problem> {
    Folder::default().load("model.xml", text)
}

/// In `marked`, a `§` stands where the error must start.
#[track_caller]
fn assert_refused(marked: &str, message: &str) -> Problem {
    let problem = load(marked.replace('§', "")).unwrap_err();
    assert_eq!((&problem.message[..], Some(problem.place.range.start)), (message, marked.find('§')));
    assert!(!problem.hint.is_empty());
    problem
}

fn warnings(model: &Model) -> Vec<&str> {
    model.warnings.iter().map(|warning| &warning.message[..]).collect()
}

fn robot(contents: &str) -> String {
    format!("<robot name='r'>{contents}</robot>")
}

fn link(name: &str) -> String {
    format!(
        "<link name='{name}'><inertial><mass value='1'/><inertia ixx='1' iyy='1' izz='1'/></inertial></link>"
    )
}

fn joint(parent: &str, child: &str, more: &str) -> String {
    let ends = format!("<parent link='{parent}'/><child link='{child}'/>");
    format!("<joint name='{parent}-{child}' type='revolute'>{ends}{more}</joint>")
}

fn drawn(mesh: &str) -> String {
    robot(&format!("<link name='a'><visual><geometry><mesh {mesh}/></geometry></visual></link>"))
}

/// One body, and further sections.
fn mujoco(body: &str, sections: &str) -> String {
    format!("<mujoco><worldbody><body name='b'><geom size='1'/>{body}</body></worldbody>{sections}</mujoco>")
}
