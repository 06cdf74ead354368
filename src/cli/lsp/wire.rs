//! Messages on standard input and output: JSON-RPC, each after a header that gives its length.
//!
//! `lsp-server` writes them. Its reader is not used, because that allocates whatever length a header claims, and
//! gives up on a malformed message, which JSON-RPC says to answer.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Instant;

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId};
use lsp_types::notification::{Cancel, Notification as _};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::cli::streams;

/// In bytes. A header has two short fields at most.
const MAX_FIELD_LENGTH: u64 = 1024;

pub enum Incoming {
    Request(Request),
    Notification(Notification),
    /// Ignored, since the server sends no request whose answer matters.
    Response,
    /// Something that is not a valid message, with its id if it has one.
    Unreadable {
        id: Json,
        code: ErrorCode,
        reason: String,
    },
    /// With an error if a header was wrong, since no later message can then be found.
    End(io::Result<()>),
}

/// A thread reads ahead, so that the editor is never kept waiting and a cancellation overtakes its request.
pub struct Inbox {
    receiver: Receiver<Incoming>,
    ahead: VecDeque<Incoming>,
}

impl Inbox {
    pub fn of_standard_input() -> Self {
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            let mut input = io::stdin().lock();
            let end = loop {
                match read_content(&mut input) {
                    Ok(Some(content)) => drop(sender.send(parse(&content))),
                    ended => break ended.map(drop),
                }
            };
            drop(sender.send(Incoming::End(end)));
        });
        Self { receiver, ahead: VecDeque::new() }
    }

    /// Nothing if the deadline comes first.
    pub fn next(&mut self, deadline: Option<Instant>) -> Option<Incoming> {
        self.ahead.pop_front().or_else(|| match deadline {
            Some(due) => self.receiver.recv_timeout(due.saturating_duration_since(Instant::now())).ok(),
            None => Some(self.receiver.recv().unwrap_or(Incoming::End(Ok(())))),
        })
    }

    pub fn is_cancelled(&mut self, id: &RequestId) -> bool {
        self.ahead.extend(self.receiver.try_iter());
        self.ahead.iter().any(|arrival| {
            matches!(arrival, Incoming::Notification(note)
                if note.method == Cancel::METHOD && note.params["id"] == json!(id))
        })
    }
}

/// If the editor has gone, the end of the input will say so.
pub fn send(message: impl Into<Message>) {
    streams::write_with(|| message.into().write(&mut io::stdout()));
}

/// Answers an unreadable message. Its id may be `null` or a fraction, which a [`Message`] cannot hold.
pub fn refuse(id: Json, code: ErrorCode, reason: &str) {
    let content = json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code as i32, "message": reason } })
        .to_string();
    streams::print(&format!("Content-Length: {}\r\n\r\n{content}", content.len()));
}

/// Nothing if the input ends between two messages.
fn read_content(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    if input.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let mut length = None;
    loop {
        let mut line = String::new();
        input.take(MAX_FIELD_LENGTH).read_line(&mut line)?;
        match line.strip_suffix("\r\n").and_then(|field| field.split_once(':')) {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => {
                length = value.trim().parse::<u64>().ok();
            }
            Some(_) => {}
            None if line == "\r\n" => break,
            None => return Err(io::Error::other(format!("{line:?} is no header"))),
        }
    }
    let length = length.ok_or_else(|| io::Error::other("a header gives no length"))?;
    let mut content = Vec::new();
    match input.take(length).read_to_end(&mut content)? as u64 == length {
        true => Ok(Some(content)),
        false => Err(io::Error::other("the input ends inside a message")),
    }
}

fn parse(content: &[u8]) -> Incoming {
    let unreadable = |id, code, reason| Incoming::Unreadable { id, code, reason };
    let json = match serde_json::from_slice::<Json>(content) {
        Ok(json) => json,
        Err(error) => return unreadable(Json::Null, ErrorCode::ParseError, error.to_string()),
    };
    let has = |field| json.get(field).is_some();
    // Told apart by their fields, or a request with a bad id would pass for a notification and get no answer.
    let message = match (has("method"), has("id")) {
        (true, true) => Deserialize::deserialize(&json).map(Incoming::Request),
        (false, true) if has("result") || has("error") => Ok(Incoming::Response),
        _ if json.is_object() => Deserialize::deserialize(&json).map(Incoming::Notification),
        _ => Err(serde::de::Error::custom("a message is an object")),
    };
    message.unwrap_or_else(|error| {
        let id = json.get("id").filter(|id| id.is_number() || id.is_string());
        unreadable(id.cloned().unwrap_or_default(), ErrorCode::InvalidRequest, error.to_string())
    })
}
