use jounce::{Error, HostWorld, MotionRuntime, Problem, Value};

/// A puck of one kilogram, at rest with no gravity.
pub const PUCK: &str = r#"(scene :gravity [0 0 0]) (body "Puck" (ball 0.1) :mass 1kg)"#;

pub fn loaded(script: &str) -> MotionRuntime {
    let mut rt = MotionRuntime::new();
    rt.set_source("scene", script).unwrap();
    rt
}

/// Takes steps in which nothing may fail, and gives what was printed.
#[track_caller]
pub fn steps(rt: &mut MotionRuntime, count: usize) -> String {
    let mut output = String::new();
    for _ in 0..count {
        let report = rt.step();
        assert!(report.errors().is_empty(), "{}", report.errors()[0]);
        output += report.output();
    }
    output
}

#[track_caller]
pub fn shown(rt: &mut MotionRuntime, script: &str) -> String {
    rt.eval(script).unwrap().to_string()
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}

/// A problem's message, the text at its place, and its hint.
pub fn parts(problem: &Problem) -> [&str; 3] {
    let place = problem.place.as_ref().map_or("", |place| place.text());
    [&problem.message, place, problem.hint.as_deref().unwrap_or_default()]
}

/// The parts of the only problem.
#[track_caller]
pub fn refusal<T: std::fmt::Debug>(result: Result<T, Error>) -> [String; 3] {
    let error = result.unwrap_err();
    assert_eq!(error.problems().len(), 1, "{error}");
    parts(&error.problems()[0]).map(str::to_owned)
}

/// A runtime's journal grows with each change from outside. Without it, nothing at all may be kept.
pub fn without_journal(mut rt: MotionRuntime) -> MotionRuntime {
    rt.stop_journal();
    rt
}

/// Fails if `work`, once it has warmed up, keeps more than a few bytes each time.
#[track_caller]
pub fn assert_no_leak(mut work: impl FnMut(usize)) {
    const TIMES: usize = 2000;
    (0..TIMES).for_each(&mut work);
    // Garbage comes and goes with the collector, so this compares the least that is held in two stretches.
    let mut held = 0;
    let [first, second] = [1, 2].map(|stretch| {
        let times = stretch * TIMES..(stretch + 1) * TIMES;
        let after = |time| {
            held += allocation_counter::measure(|| work(time)).bytes_current;
            held
        };
        times.map(after).min().unwrap()
    });
    assert!(second - first < 16 * TIMES as i64, "{} bytes leak each time", (second - first) / TIMES as i64);
}

/// Saved bytes as if another release had written them, so that their snapshot cannot be used.
pub fn of_another_release(mut bytes: Vec<u8>) -> Vec<u8> {
    let field = br#""release":""#;
    let start = bytes.windows(field.len()).position(|window| window == field).unwrap() + field.len();
    bytes[start] = b'x';
    bytes.truncate(bytes.len() - 4);
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// A host's world that moves its own bodies after the scripts' turn.
pub trait SteppedWorld: HostWorld {
    fn step(&mut self, dt: f64);
}

/// A runtime, and the host's world that it drives.
pub struct Hosted<W> {
    pub rt: MotionRuntime,
    pub world: W,
}

impl<W: SteppedWorld> Hosted<W> {
    /// Gives what was printed.
    #[track_caller]
    pub fn steps(&mut self, count: usize) -> String {
        let mut output = String::new();
        for _ in 0..count {
            let report = self.rt.step_with(&mut self.world);
            assert!(report.errors().is_empty(), "{}", report.errors()[0]);
            self.world.step(self.rt.dt());
            output += report.output();
        }
        output
    }

    #[track_caller]
    pub fn play(&mut self, script: &str, count: usize) -> String {
        self.rt.set_source("script", script).unwrap();
        self.steps(count)
    }

    #[track_caller]
    pub fn eval(&mut self, script: &str) -> Value {
        self.rt.eval_with(&mut self.world, script).unwrap_or_else(|error| panic!("{error}"))
    }
}
