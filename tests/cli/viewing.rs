//! `jounce view` and `:view`, with a test in the page's place. Each talks only to the server that it starts.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use super::*;

const PATIENCE: Duration = Duration::from_secs(60);
const STILL: &str = r#"(scene :gravity [0 0 0] :for 1s) (body "Puck" (ball 10cm) :mass 2kg)"#;
const X: &str = r#"(x (position "Puck"))"#;

struct Served {
    child: Child,
    folder: Folder,
    host: String,
    query: String,
}

impl Served {
    fn script(text: &str) -> Self {
        Self::start(&[("a.jnc", text)], &["view", "a.jnc", "--no-open"], "")
    }

    fn start(files: &[(&str, &str)], args: &[&str], input: &str) -> Self {
        let folder = Folder::with(files);
        let mut command = folder.command(args);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        child.stdin.as_mut().unwrap().write_all(input.as_bytes()).unwrap();
        let mut lines = BufReader::new(child.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let url = lines.find(|line| line.starts_with("http://127.0.0.1:")).unwrap();
        let (host, query) = url["http://".len()..].split_once('/').unwrap();
        Self { child, folder, host: host.into(), query: query.into() }
    }

    fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.host).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream
    }

    fn answer(&self, request: &str) -> String {
        let (mut stream, mut answer) = (self.connect(), String::new());
        stream.write_all(request.as_bytes()).unwrap();
        stream.read_to_string(&mut answer).unwrap();
        answer
    }

    fn open(&self) -> Page {
        let url = format!("ws://{}/socket{}", self.host, self.query);
        Page(tungstenite::client(url, self.connect()).unwrap().0)
    }

    /// A page on which the scene has played to its end.
    fn played(&self) -> Page {
        let mut page = self.open();
        page.wait_for_pause();
        page
    }

    fn save(&self, name: &str, text: &str) {
        fs::write(self.folder.path(name), text).unwrap();
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

struct Page(WebSocket<TcpStream>);

impl Page {
    fn send(&mut self, request: Value) {
        self.0.send(Message::text(request.to_string())).unwrap();
    }

    /// A chunk of film is given as a notice of the type `chunk`.
    fn next(&mut self) -> Value {
        match self.0.read().unwrap() {
            Message::Text(text) => serde_json::from_str(&text).unwrap(),
            Message::Binary(_) => json!({"type": "chunk"}),
            _ => json!({"type": "ping"}),
        }
    }

    #[track_caller]
    fn wait_for(&mut self, kind: &str) -> Value {
        let began = Instant::now();
        loop {
            assert!(began.elapsed() < PATIENCE, "no `{kind}` has come");
            let notice = self.next();
            if notice["type"] == kind {
                return notice;
            }
        }
    }

    fn wait_for_pause(&mut self) {
        while self.wait_for("state")["playing"] == true {}
    }

    fn play(&mut self) {
        self.send(json!({"type": "play"}));
        self.wait_for_pause();
    }

    fn enter(&mut self, text: &str, step: Option<u64>) -> Value {
        self.send(json!({"type": "enter", "id": 1, "text": text, "step": step}));
        self.wait_for("reply")
    }

    #[track_caller]
    fn expect(&mut self, text: &str, expected: f64) {
        let reply = self.enter(text, None);
        let found: f64 = reply["value"].as_str().unwrap_or_else(|| panic!("{reply}")).parse().unwrap();
        assert!((found - expected).abs() < 0.01, "{text} is {found}, not {expected}");
    }
}

#[test]
fn only_a_get_of_its_own_paths_with_its_token_host_and_origin_is_answered() {
    let served = Served::script(PUCK);
    let (host, query) = (format!("Host: {}\r\n", served.host), &served.query);
    let socket = "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: a\r\n";
    let cases = [
        ("200", format!("GET /{query}"), format!("{host}Origin: http://{}\r\n", served.host)),
        ("200", format!("GET /{query}"), host.replace("127.0.0.1", "localhost")),
        ("403", "GET /".into(), host.clone()),
        ("403", "GET /?token=".into(), host.clone()),
        ("403", format!("GET /?token={}", "0".repeat(32)), host.clone()),
        ("403", format!("GET /{query}0"), host.clone()),
        ("403", "GET /socket".into(), format!("{host}{socket}")),
        ("403", format!("GET /{query}"), String::new()),
        ("403", format!("GET /{query}"), host.replace("127.0.0.1", "elsewhere.invalid")),
        ("403", format!("GET /{query}"), format!("{host}Host: elsewhere.invalid\r\n")),
        ("403", format!("GET /{query}"), format!("{host}Origin: null\r\n")),
        ("403", format!("GET /socket{query}"), format!("{host}{socket}Origin: http://elsewhere.invalid\r\n")),
        ("403", format!("GET /socket{query}"), format!("{host}{socket}Origin: http://127.0.0.1\r\n")),
        ("404", format!("GET /a.jnc{query}"), host.clone()),
        ("404", format!("GET /../a.jnc{query}"), host.clone()),
        ("405", format!("POST /{query}"), host.clone()),
        ("400", format!("GET /socket{query}"), host.clone()),
        ("400", "\0".into(), host.clone()),
        ("431", format!("GET /{query}"), format!("{host}Cookie: {}\r\n", "a".repeat(40_000))),
    ];
    for (status, line, headers) in cases {
        let answer = served.answer(&format!("{line} HTTP/1.1\r\n{headers}\r\n"));
        assert_eq!(&answer[9..12], status, "{line}\n{headers:.200}");
        assert!(answer.contains("Referrer-Policy: no-referrer"));
        assert!(answer.contains("Content-Security-Policy: default-src 'none'"));
    }
}

#[test]
fn a_stalled_request_and_an_oversized_message_are_dropped_and_hold_nobody_up() {
    let served = Served::script(STILL);
    let (mut stalled, mut answer) = (served.connect(), String::new());
    stalled.write_all(b"GET / HT").unwrap();
    let (mut page, mut greedy) = (served.played(), served.open());
    let _ = greedy.0.send(Message::text(" ".repeat(2 << 20)));
    let began = Instant::now();
    while greedy.0.read().is_ok() {
        assert!(began.elapsed() < PATIENCE, "the socket is still open");
    }
    page.send(json!({"type": "nonsense"}));
    page.expect("(time)", 1.0);
    stalled.read_to_string(&mut answer).unwrap();
    assert!(answer.starts_with("HTTP/1.1 408"));
}

#[test]
fn it_plays_to_its_length_and_a_later_tab_gets_the_film_and_the_output() {
    let served = Served::script(&format!("{PUCK} (scene :for 0.5s) (println \"hello\")"));
    served.played().expect(X, 1.0);
    let mut page = served.open();
    assert_eq!([page.next(), page.next()].map(|notice| notice["type"].clone()), ["begin", "chunk"]);
    assert_eq!(page.wait_for("show")["step"], 60);
    assert_eq!(page.wait_for("output")["text"], "hello\n");
    page.send(json!({"type": "step"}));
    page.expect("(* 120 (time))", 61.0);
    page.send(json!({"type": "restart"}));
    page.expect(X, 0.0);
}

#[test]
fn a_bodys_card_has_its_tags_and_its_data_as_they_were_at_a_step() {
    let served = Served::script(&format!(
        r#"{STILL} (set-body "Puck" :tags [:toy] :data {{:hp 9}}) (after 0.5s (set-data "Puck" :hp "<b>"))"#
    ));
    let mut page = served.played();
    for (step, hp) in [(30, "9"), (90, r#""<b>""#)] {
        page.send(json!({"type": "why", "id": 7, "body": "Puck", "step": step}));
        let reply = page.wait_for("reply");
        assert_eq!([&reply["tags"], &reply["data"]], [&json!(["toy"]), &json!([[":hp", hp]])]);
    }
}

#[test]
fn looking_at_the_past_keeps_the_film_and_changing_it_cuts_it() {
    let served = Served::script(&format!(r#"{STILL} (during 0.5s (force "Puck" [4N 0 0]))"#));
    let mut page = served.played();
    for (step, force) in [(30, json!([4.0, 0.0, 0.0])), (90, Value::Null)] {
        page.send(json!({"type": "why", "id": 7, "body": "Puck", "step": step}));
        assert_eq!(page.wait_for("reply")["influences"][0]["force"], force);
    }
    assert_eq!(page.enter("(round (* 120 (time)))", Some(30))["value"], "30");
    assert_eq!(page.enter("(sped)", Some(30))["problems"][0]["place"]["text"], "(sped)");
    page.expect("(time)", 1.0);
    page.send(json!({"type": "input", "name": "go", "value": 1, "step": 30}));
    assert_eq!(page.wait_for("cut")["step"], 30);
    page.expect("(time)", 0.25);
}

#[test]
fn set_to_carry_on_a_slider_acts_from_its_step_unless_something_was_made_from_it() {
    let text = r#"(param push 0N :range [0 9]) (param m 2kg) (scene :gravity [0 0 0] :for 1s)
        (body "Puck" (ball 10cm) :mass m) (force "Puck" [push 0 0])"#;
    let served = Served::script(text);
    let mut page = served.played();
    page.send(json!({"type": "carryOn", "carryOn": true}));
    page.send(json!({"type": "param", "id": 1, "name": "push", "value": 4, "step": 60}));
    page.wait_for("reply");
    page.play();
    page.expect(r#"(speed "Puck")"#, 1.0);
    page.send(json!({"type": "param", "id": 2, "name": "m", "value": 1, "step": 120}));
    assert_eq!(page.wait_for("show"), json!({"type": "show", "step": 120, "leavesGhost": true}));
    page.wait_for("reply");
    page.send(json!({"type": "carryOn", "carryOn": false}));
    page.expect(r#"(speed "Puck")"#, 2.0);
    served.save("a.jnc", &text.replace("m 2kg", "m 4kg"));
    page.wait_for("show");
    page.expect(r#"(speed "Puck")"#, 0.5);
}

#[test]
fn a_save_replays_keys_and_drags_to_the_moment_on_show_or_carries_on() {
    let text = |push: u32| {
        format!(
            r#"{STILL} (def mass 1) (body "Cart" (ball 1) :at [0 9 0]) (force "Cart" [(* {push} (input "go")) 0 0])"#
        )
    };
    let served = Served::script(&text(1));
    let mut page = served.played();
    page.send(json!({"type": "input", "name": "go", "value": 1, "step": 12}));
    page.send(json!({"type": "drag", "body": "Puck", "grip": [0.1, 0, 0], "goal": [2.1, 0, 0], "step": 12}));
    page.play();
    page.expect(X, 2.0);
    page.send(json!({"type": "at", "step": 90}));
    page.expect(r#"(speed "Cart")"#, 0.9);
    served.save("a.jnc", &text(4));
    assert_eq!(page.wait_for("show"), json!({"type": "show", "step": 90, "leavesGhost": true}));
    page.expect(r#"(speed "Cart")"#, 4.0 * 0.65);
    page.expect(X, 2.0);

    page.send(json!({"type": "carryOn", "carryOn": true}));
    page.wait_for("state");
    served.save("a.jnc", &(text(8) + "(println 1)"));
    page.wait_for("output");
    page.play();
    page.expect(r#"(speed "Cart")"#, 4.0 * 0.65 + 8.0 * 0.25);
}

#[test]
fn a_broken_file_is_waited_for_and_a_broken_save_of_a_used_one_keeps_the_scene() {
    let served = Served::start(&[("a.jnc", "(body"), ("b.jnc", STILL)], &["view", "a.jnc", "--no-open"], "");
    let mut page = served.open();
    assert_eq!(page.wait_for("problems")["problems"][0]["place"]["text"], "(body");
    served.save("a.jnc", r#"(use "b.jnc")"#);
    assert_eq!(page.wait_for("problems")["problems"], json!([]));
    page.wait_for_pause();
    served.save("b.jnc", "\"😀\" (sped)");
    let place = &page.wait_for("problems")["problems"][0]["place"];
    assert_eq!((&place["file"], &place["start"]), (&json!("b.jnc"), &json!(6)));
    page.expect(r#"(* (time) (mass "Puck"))"#, 2.0);
}

#[test]
fn the_prompt_and_the_page_act_on_one_scene() {
    let mut served = Served::start(&[("a.jnc", PUCK)], &["repl", "a.jnc"], ":run 1s\n:view\n");
    let mut page = served.open();
    assert_eq!(page.wait_for("show")["step"], 120);
    assert_eq!(page.enter("(def k 7) k", None)["value"], "7");
    served.child.stdin.as_mut().unwrap().write_all(b":rewind 0.5s\n").unwrap();
    assert_eq!(page.wait_for("cut")["step"], 60);
    page.expect(X, 1.0);
}

#[test]
fn a_parameter_that_is_set_in_place_reaches_an_action_that_began_at_that_step() {
    let served = Served::script(&format!("{STILL} (param push 10N)"));
    let mut page = served.played();
    page.send(json!({"type": "carryOn", "carryOn": true}));
    page.enter(r#"(during 50ms (force "Puck" [push 0 0]))"#, Some(60));
    page.send(json!({"type": "param", "id": 2, "name": "push", "value": 0}));
    page.wait_for("reply");
    page.play();
    page.expect(r#"(speed "Puck")"#, 0.0);
}

#[test]
fn in_the_repl_a_slider_replays_what_was_loaded_and_typed_and_outlasts_a_restart() {
    let text = r#"(param m 2kg) (scene :gravity [0 0 0]) (body "Puck" (ball 10cm) :mass m)"#;
    let typed = ":run 0.5s\n(impulse \"Puck\" [2 0 0])\n:run 0.5s\n:view\n";
    let served = Served::start(&[("a.jnc", text)], &["repl", "a.jnc"], typed);
    let mut page = served.open();
    page.expect(X, 0.5);
    page.send(json!({"type": "param", "id": 2, "name": "m", "value": 500, "unit": "g", "step": 30}));
    assert_eq!(page.wait_for("show"), json!({"type": "show", "step": 30, "leavesGhost": true}));
    page.wait_for("reply");
    page.expect(X, 2.0);
    page.send(json!({"type": "param", "id": 3, "name": "m", "value": -1}));
    assert_eq!(page.wait_for("reply")["problems"][0]["severity"], "error");
    page.expect(X, 2.0);
    page.send(json!({"type": "restart"}));
    page.expect("(time)", 0.0);
    page.expect(r#"(mass "Puck")"#, 0.5);
}

#[test]
fn in_the_repl_a_form_that_fails_or_only_prints_keeps_the_future() {
    let forms = [
        r#"(impulse "Pukc" [1 0 0])"#,
        "(println 1)",
        r#"(do (impulse "Puck" [0 9 0]) (impulse "Pukc" [1 0 0]))"#,
    ];
    let served = Served::start(&[("a.jnc", PUCK)], &["repl", "a.jnc"], ":run 1s\n:view\n");
    let mut page = served.open();
    let position = page.enter(r#"(position "Puck")"#, None)["value"].clone();
    for form in forms {
        page.enter(form, Some(30));
    }
    assert_eq!(page.enter(r#"(position "Puck")"#, None)["value"], position);
}

#[test]
fn what_no_save_could_mend_is_refused_at_once() {
    jounce(&["view", "missing.jnc", "--no-open"]).ends(2, &["there is no such file"]);
    jounce(&["view", "-", "--no-open"]).ends(2, &["standard input"]);
    jounce(&["view", "rocket", "--no-open", "--set", "thrst=1"]).ends(2, &["did you mean `thrust`?"]);
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    jounce(&["view", "rocket", "--no-open", "--port", &port]).ends(2, &["cannot listen on port"]);
}

#[test]
fn a_request_to_play_that_crosses_the_scenes_end_is_dropped() {
    let served = Served::script("(scene :for 0.1s)");
    let mut page = served.open();
    while page.wait_for("state")["stops"] != 1 {}
    page.send(json!({"type": "play", "stops": 0}));
    page.send(json!({"type": "step"}));
    page.expect("(time)", 0.1 + 1.0 / 120.0);
    page.send(json!({"type": "play", "stops": 0}));
    (0..20).for_each(|_| page.expect("(* 120 (time))", 13.0));
    page.send(json!({"type": "play", "stops": 1}));
    while page.wait_for("state")["playing"] != true {}
}
