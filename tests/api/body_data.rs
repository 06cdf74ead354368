//! Data and tags on bodies, as a host sees them: in snapshots, takes, saved bytes, reloads and its own world.

use jounce::{HostWorld, MotionRuntime, Restored, Unsupported, Value};

use super::support::{loaded, refusal, shown, steps};

const GRUNT: &str = r#"(body "Grunt" (ball 1) :tags [:enemy :slow] :data {:hp 100 :speed 2 :rank 1})"#;

fn data(rt: &MotionRuntime, body: &str) -> String {
    rt.data(body).unwrap().to_string()
}

#[test]
fn a_host_reads_and_writes_what_scripts_do() {
    let mut rt = loaded(GRUNT);
    rt.set_data("Grunt", "hp", 70).unwrap();
    assert_eq!(shown(&mut rt, r#"(update-data "Grunt" :hp - 5)"#), "65");
    assert_eq!(rt.data("Grunt").unwrap().get("hp"), Some(&65.into()));
    assert_eq!(rt.body("Grunt").unwrap().tags().collect::<Vec<_>>(), ["enemy", "slow"]);

    let hash = rt.state_hash();
    assert_eq!(refusal(rt.data("Nobody"))[0], r#"there is no body named "Nobody""#);
    assert!(rt.set_data("Nobody", "hp", 1).is_err());
    assert!(rt.set_data("Grunt", ":hp", 1).is_err());
    assert!(rt.set_data("Grunt", "hp", Value::Opaque("(fn)".into())).is_err());
    assert_eq!(rt.state_hash(), hash);
}

#[test]
fn the_hash_tells_data_apart_and_an_empty_map_is_none() {
    let hash = |options: &str| loaded(&format!("(body (ball 1) {options})")).state_hash();
    assert_eq!(hash(""), hash(":data {}"));
    assert_ne!(hash(""), hash(":data {:hp 1}"));
    assert_ne!(hash(":data {:hp 2}"), hash(":data {:hp 1}"));
}

#[test]
fn snapshots_seeks_and_saved_bytes_bring_it_back() {
    let mut rt = loaded(&format!(r#"{GRUNT} (every 1s (update-data "Grunt" :hp - 10))"#));
    steps(&mut rt, 60);
    rt.set_data("Grunt", "rank", 2).unwrap();
    let (snapshot, bytes) = (rt.snapshot(), rt.save());
    let then = "{:hp 90 :speed 2 :rank 2}";
    steps(&mut rt, 120);
    assert_eq!(data(&rt, "Grunt"), "{:hp 80 :speed 2 :rank 2}");
    rt.seek(0.75).unwrap();
    assert_eq!(data(&rt, "Grunt"), then);
    rt.seek(0.25).unwrap();
    assert_eq!(data(&rt, "Grunt"), "{:hp 90 :speed 2 :rank 1}");
    rt.restore(&snapshot);
    assert_eq!(data(&rt, "Grunt"), then);

    let mut other = MotionRuntime::new();
    assert_eq!(other.restore_saved(&bytes).unwrap(), Restored::Directly);
    assert_eq!(data(&other, "Grunt"), then);
    assert_eq!(shown(&mut other, r#"(:rank (first (bodies)))"#), "2");
}

#[test]
fn a_reload_changes_only_the_keys_that_were_edited() {
    let mut rt = MotionRuntime::new();
    rt.set_source("level", GRUNT).unwrap();
    rt.eval(r#"(set-data "Grunt" :hp 40 :speed 0 :state :fleeing)"#).unwrap();
    rt.set_source("level", &GRUNT.replace(":speed 2 :rank 1", ":speed 3 :armour 5")).unwrap();
    assert_eq!(data(&rt, "Grunt"), "{:hp 40 :speed 3 :state :fleeing :armour 5}");
    rt.set_source("level", r#"(body "Grunt" (ball 1))"#).unwrap();
    assert_eq!(data(&rt, "Grunt"), "{:state :fleeing}");
    rt.set_source("level", "").unwrap();
    rt.set_source("level", r#"(body "Grunt" (ball 1))"#).unwrap();
    assert_eq!(data(&rt, "Grunt"), "{}");
}

/// Bodies that stand still. Those with odd keys are enemies.
#[derive(Default)]
struct Statues {
    gone: Vec<u64>,
}

impl HostWorld for Statues {
    fn contains(&self, key: u64) -> bool {
        !self.gone.contains(&key)
    }

    fn position(&self, _: u64) -> [f64; 3] {
        [0.0; 3]
    }

    fn rotation(&self, _: u64) -> [f64; 4] {
        [0.0, 0.0, 0.0, 1.0]
    }

    fn velocity(&self, _: u64) -> [f64; 3] {
        [0.0; 3]
    }

    fn angular_velocity(&self, _: u64) -> [f64; 3] {
        [0.0; 3]
    }

    fn add_load(&mut self, _: u64, _: [f64; 3], _: [f64; 3]) {}

    fn tags(&self, key: u64, each: &mut dyn FnMut(&str)) -> Result<(), Unsupported> {
        if key % 2 == 1 {
            each("enemy");
        }
        Ok(())
    }

    fn remove(&mut self, key: u64) -> Result<(), Unsupported> {
        self.gone.push(key);
        Ok(())
    }
}

#[test]
fn a_hosts_bodies_carry_data_and_keep_their_tags() {
    let (mut rt, mut world) = (MotionRuntime::for_host_world(), Statues::default());
    for (key, name) in [(0, "Hero"), (1, "Grunt")] {
        rt.add_body(name, key).unwrap();
        rt.set_data(name, "hp", 10).unwrap();
    }
    let rules = r#"(on :died {:body "tag:enemy"} [e] (print (tags (:body e))) (update-data "Hero" :hp inc))
        (spawn-on "Grunt" (let [me (self)] (print (:hp me) (tagged? :enemy) "") (remove me) (emit :died {:body me})))"#;
    rt.set_source("rules", rules).unwrap();
    let output: String = (0..3).map(|_| rt.step_with(&mut world).output().to_owned()).collect();
    assert_eq!(output, "10 true [:enemy]");
    assert_eq!(data(&rt, "Hero"), "{:hp 11}");

    // The name has a new body before the runtime has learnt that the old one is gone.
    assert!(rt.remove_body("Hero"));
    rt.add_body("Hero", 2).unwrap();
    assert_eq!(data(&rt, "Hero"), "{}");
    rt.set_data("Hero", "hp", 3).unwrap();
    assert_eq!(rt.eval_with(&mut world, r#"(:hp "Hero")"#).unwrap(), 3.into());
}

#[test]
fn a_cleanup_reads_the_data_of_a_body_that_the_host_has_removed() {
    let (mut rt, mut world) = (MotionRuntime::for_host_world(), Statues::default());
    rt.add_body("Hero", 0).unwrap();
    rt.set_data("Hero", "hp", 10).unwrap();
    rt.set_source("rules", r#"(spawn-on "Hero" (defer (print (:hp (self)))) (wait 9s))"#).unwrap();
    assert_eq!(rt.step_with(&mut world).output(), "");
    assert!(rt.remove_body("Hero"));
    assert_eq!(rt.step_with(&mut world).output(), "10");
}
