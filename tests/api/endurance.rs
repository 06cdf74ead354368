//! A scene that runs for long holds no more memory than it did early on.

use super::support::*;

/// Each second, a new pair of bodies lands, with a joint, a point, a zone and programs. All have new names,
/// and the ground under them is new too. They go in every way: by hand, or with what carries them.
const FACTORY: &str = r#"
    (scene :rate 10hz)
    (var made 0)
    (var landings 0)
    (defn visit [n]
      (let [at [(* 5 (mod n 100)) 0 0]
            floor (body (str "Floor" n) (box [3 1 3]) :type :fixed :at (- at [0 0.5 0]))
            cart (body (str "Cart" n) (box [0.4 0.4 0.4]) :at (+ at [0 0.25 0]))
            wheel (body (str "Wheel" n) (ball 0.2) :at (+ at [0 0.25 0.5]))]
        (hinge wheel :to cart :name (str "Axle" n))
        (add-point (str "nose" n) cart [0.2 0 0])
        (zone (str "Halo" n) (ball 1) :on cart)
        (program (str "drive" n) (bind wheel (torque [0 0 (smooth 0.1 1s)]) (wait 1000s)))
        (let [idler (spawn (every 0.3s (emit :tick {:n n})))]
          (bind cart (wait-for :contact))
          (set! landings (inc landings))
          (wait 0.5s)
          (stop idler))
        (doseq [part [cart wheel floor]] (remove part))))
    (every 1s (set! made (inc made)) (spawn (visit made)))"#;

#[test]
fn an_hour_of_making_and_removing_ends_with_flat_memory() {
    let mut rt = without_journal(loaded(FACTORY));
    let mut held = 0;
    // Garbage comes and goes with the collector, so this is the least that is held in each twenty minutes.
    let [_, middle, last] = [(); 3].map(|()| {
        let after_a_second = |_| {
            held += allocation_counter::measure(|| drop(steps(&mut rt, 10))).bytes_current;
            held
        };
        (0..1200).map(after_a_second).min().unwrap()
    });
    assert_eq!(shown(&mut rt, "[(time) landings (count (bodies))]"), "[3600 3600 0]");
    assert!(last - middle < 4 * 1200, "{} bytes leak with each visit", (last - middle) / 1200);
}

#[test]
fn a_world_that_empties_again_and_again_leaks_nothing() {
    let mut rt = without_journal(loaded(
        "(scene :rate 100hz) (ground)
         (forever (let [lone (body (ball 0.5) :at [0 0.5 0])] (wait 0.02s) (remove lone) (wait 0.01s)))",
    ));
    assert_no_leak(|_| drop(steps(&mut rt, 3)));
}

#[test]
fn what_drives_a_body_without_a_name_goes_with_it() {
    let mut rt = without_journal(loaded(
        r#"(scene :rate 100hz)
           (var made 0)
           (forever
             (let [dart (body (ball 0.1)) name (str "Jet" (set! made (inc made)))]
               (bind dart (add-sensor name (speed)))
               (add-point name dart)
               (actuator name :node dart :kind :force :dir [1 0 0] :magnitude 1N :point name :over {:sensor name})
               (binding name :action "fire" :rest 1 :animate {:entity name :param "flame"})
               (wait 0.02s)
               (remove dart)))"#,
    ));
    assert_no_leak(|_| drop(steps(&mut rt, 2)));
    assert_eq!(shown(&mut rt, "[(> made 5000) (count (actuators)) (count (bindings))]"), "[true 1 1]");
}
