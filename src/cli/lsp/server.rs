//! The server's main loop: the lifecycle of a session, and which handler each message goes to.

use std::io;
use std::time::{Duration, Instant};

use lsp_server::{ErrorCode, Notification, Request, RequestId, Response};
use lsp_types::notification::{
    DidChangeTextDocument, DidChangeWatchedFiles, DidCloseTextDocument, DidOpenTextDocument,
    DidSaveTextDocument, Exit, Initialized, Notification as NotificationKind, PublishDiagnostics,
};
use lsp_types::request::{
    Completion, DocumentSymbolRequest, Formatting, GotoDefinition, HoverRequest, Initialize,
    RegisterCapability, Request as RequestKind, Shutdown, SignatureHelpRequest,
};
use lsp_types::{TextDocumentPositionParams, TextDocumentSyncKind};
use serde_json::{Value as Json, from_value, json};

use super::analysis::Analysis;
use super::client::Capabilities;
use super::diagnostics::Published;
use super::wire::{self, Inbox, Incoming};
use super::workspace::Workspace;
use super::{answers, symbols, uri};
use crate::cli::streams;
use crate::ide::Cursor;
use crate::lang::limits::Limits;

/// Changes that come closer together than this are checked as one.
const DEBOUNCE: Duration = Duration::from_millis(100);

type RequestOutcome = Result<Json, (ErrorCode, String)>;

pub struct LanguageServer {
    inbox: Inbox,
    pub lifecycle: Lifecycle,
    client: Capabilities,
    workspace: Workspace,
    published: Published,
    /// When to check the files that have changed, if any have.
    due: Option<Instant>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lifecycle {
    Starting,
    Serving,
    ShutDown,
}

impl LanguageServer {
    pub fn new(limits: Limits) -> Self {
        Self {
            inbox: Inbox::of_standard_input(),
            lifecycle: Lifecycle::Starting,
            client: Capabilities::default(),
            workspace: Workspace { limits, documents: Default::default() },
            published: Published::default(),
            due: None,
        }
    }

    /// Serves until `exit` or the end of the input.
    pub fn serve(&mut self) -> io::Result<()> {
        loop {
            match self.inbox.next(self.due) {
                // One file at a time, so that a request never waits for them all.
                None => self.check_next(),
                Some(Incoming::Request(request)) => self.respond(request),
                Some(Incoming::Notification(note)) if note.method == Exit::METHOD => return Ok(()),
                Some(Incoming::Notification(Notification { method, params }))
                    if self.lifecycle == Lifecycle::Serving =>
                {
                    if let Err(error) = self.handle_notification(&method, params) {
                        streams::tell(&format!("ignoring a malformed `{method}`: {error}\n"));
                        self.workspace.mark_all_stale();
                    }
                }
                Some(Incoming::Notification(_) | Incoming::Response) => {}
                Some(Incoming::Unreadable { id, code, reason }) => {
                    wire::refuse(id, code, &reason);
                    self.workspace.mark_all_stale();
                }
                Some(Incoming::End(outcome)) => return outcome,
            }
        }
    }

    fn check_next(&mut self) {
        if !self.workspace.analyse_next() {
            self.due = None;
            for params in self.published.update(&self.workspace, &self.client) {
                wire::send(Notification::new(PublishDiagnostics::METHOD.into(), params));
            }
        }
    }

    fn respond(&mut self, Request { id, method, params }: Request) {
        let refuse = |code, reason: &str| Err((code, reason.to_owned()));
        let answer = match (self.lifecycle, method.as_str()) {
            (Lifecycle::Starting, Initialize::METHOD) => {
                (self.lifecycle, self.client) = (Lifecycle::Serving, Capabilities::new(&params));
                Ok(initialize_result())
            }
            (Lifecycle::Starting, _) => refuse(ErrorCode::ServerNotInitialized, "`initialize` comes first"),
            (Lifecycle::Serving, Initialize::METHOD) => {
                refuse(ErrorCode::InvalidRequest, "`initialize` comes once")
            }
            (Lifecycle::Serving, Shutdown::METHOD) => {
                (self.lifecycle, self.due) = (Lifecycle::ShutDown, None);
                Ok(Json::Null)
            }
            (Lifecycle::Serving, _) if self.inbox.is_cancelled(&id) => {
                refuse(ErrorCode::RequestCanceled, "the request was cancelled")
            }
            (Lifecycle::Serving, _) => self.answer(&method, params),
            (Lifecycle::ShutDown, _) => refuse(ErrorCode::InvalidRequest, "only `exit` follows `shutdown`"),
        };
        match answer {
            Ok(result) => wire::send(Response::new_ok(id, result)),
            Err((code, reason)) => wire::send(Response::new_err(id, code as i32, reason)),
        }
    }

    /// A question about a file that is not open has the answer `null`.
    fn answer(&mut self, method: &str, params: Json) -> RequestOutcome {
        let Self { workspace, client, .. } = self;
        match method {
            HoverRequest::METHOD => with::<HoverRequest>(params, |params| {
                let (analysis, cursor) = locate(workspace, &params.text_document_position_params)?;
                answers::hover(analysis, &cursor, client)
            }),
            Completion::METHOD => with::<Completion>(params, |params| {
                let (analysis, cursor) = locate(workspace, &params.text_document_position)?;
                Some(answers::completions(analysis, &cursor, client).into())
            }),
            SignatureHelpRequest::METHOD => with::<SignatureHelpRequest>(params, |params| {
                answers::signature_help(&locate(workspace, &params.text_document_position_params)?.1, client)
            }),
            GotoDefinition::METHOD => with::<GotoDefinition>(params, |params| {
                let (analysis, cursor) = locate(workspace, &params.text_document_position_params)?;
                Some(answers::definitions(analysis, &cursor).into())
            }),
            DocumentSymbolRequest::METHOD => with::<DocumentSymbolRequest>(params, |params| {
                Some(symbols::of(workspace.analysis(&params.text_document.uri)?, client))
            }),
            Formatting::METHOD => with::<Formatting>(params, |params| {
                answers::formatting(workspace.document(&params.text_document.uri)?, workspace.limits)
            }),
            _ => Err((ErrorCode::MethodNotFound, format!("there is no method `{method}`"))),
        }
    }

    fn handle_notification(&mut self, method: &str, params: Json) -> serde_json::Result<()> {
        match method {
            DidOpenTextDocument::METHOD => {
                let opened = params_of::<DidOpenTextDocument>(params)?.text_document;
                self.published.repeat(&opened.uri);
                self.workspace.set(opened.uri, opened.version, &opened.text);
            }
            DidChangeTextDocument::METHOD => {
                let params = params_of::<DidChangeTextDocument>(params)?;
                let changed = params.text_document;
                match params.content_changes.last() {
                    Some(whole) if whole.range.is_none() => {
                        self.workspace.set(changed.uri, changed.version, &whole.text)
                    }
                    // Only whole texts were asked for. To format one that is out of date would undo typing.
                    Some(_) => {
                        streams::tell("closing a file whose change came as a part, not as the whole text\n");
                        self.workspace.close(&changed.uri);
                    }
                    None => {}
                }
            }
            DidCloseTextDocument::METHOD => {
                self.workspace.close(&params_of::<DidCloseTextDocument>(params)?.text_document.uri);
            }
            // An editor that watches no files has no other way to have them read again.
            DidSaveTextDocument::METHOD => self.workspace.outdate_all_users(),
            DidChangeWatchedFiles::METHOD => {
                let changes = params_of::<DidChangeWatchedFiles>(params)?.changes;
                changes.iter().for_each(|change| self.workspace.outdate_users_of(&change.uri));
            }
            Initialized::METHOD if self.client.watches_files => wire::send(request_to_watch()),
            _ => return Ok(()),
        }
        self.due = Some(Instant::now() + DEBOUNCE);
        Ok(())
    }
}

fn with<R: RequestKind>(params: Json, answer: impl FnOnce(R::Params) -> R::Result) -> RequestOutcome {
    let params = from_value(uri::with_valid_uris(params))
        .map_err(|error| (ErrorCode::InvalidParams, error.to_string()))?;
    Ok(json!(answer(params)))
}

fn params_of<N: NotificationKind>(params: Json) -> serde_json::Result<N::Params> {
    from_value(uri::with_valid_uris(params))
}

fn locate<'a>(
    workspace: &'a mut Workspace,
    place: &TextDocumentPositionParams,
) -> Option<(&'a Analysis, Cursor<'a>)> {
    let analysis = workspace.analysis(&place.text_document.uri)?;
    Some((analysis, analysis.cursor(place.position)))
}

fn initialize_result() -> Json {
    json!({
        "serverInfo": { "name": "jounce", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "textDocumentSync": { "openClose": true, "save": true, "change": TextDocumentSyncKind::FULL },
            "hoverProvider": true,
            "completionProvider": { "triggerCharacters": ["(", ":", "\""] },
            "signatureHelpProvider": { "triggerCharacters": [" "] },
            "definitionProvider": true,
            "documentSymbolProvider": true,
            "documentFormattingProvider": true,
        },
    })
}

/// A used file may change without being open.
fn request_to_watch() -> Request {
    let registration = json!({
        "id": "scripts",
        "method": DidChangeWatchedFiles::METHOD,
        "registerOptions": { "watchers": [{ "globPattern": "**/*.jnc" }] },
    });
    Request::new(
        RequestId::from(0),
        RegisterCapability::METHOD.into(),
        json!({ "registrations": [registration] }),
    )
}
