//! The session of `jounce view` for a host, which runs it on its own thread.

use std::fmt;
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use super::session::ViewedScene;
use super::supplier::{HISTORY, ParamValues, SceneSupplier, SourceTexts};
use super::{Arrival, PageMessage, SceneOwner, Tab, TabQueue, Viewer, serve};
use crate::runtime::{Error, MotionRuntime};
use crate::viewer::page::framed_page;

/// Seconds. With one thread nothing can interrupt a replay, and the page gets no answer until it ends.
const LONGEST_REPLAY: f64 = 2.0;

/// A scene that plays in the live viewer's [page](Self::page), as under `jounce view`. Unless it is made to listen, it
/// opens no socket and starts no thread: the host passes on the messages, whose contents may change in any release.
///
/// ```
/// use jounce::{LiveScene, MotionRuntime, PageMessage};
///
/// let mut scene = LiveScene::new(MotionRuntime::new(), || 0.0);
/// scene.set_source("scene", "(body (ball 10cm))")?;
/// assert!(scene.set_source("scene", "(wait 90deg)").is_err());
/// let says_why = |message: &PageMessage| matches!(message, PageMessage::Text(text) if text.contains("an angle"));
/// assert!(scene.update().iter().any(says_why));
/// # Ok::<(), jounce::Error>(())
/// ```
pub struct LiveScene {
    session: ViewedScene<Template>,
    /// `None` if the server carries the messages.
    page: Option<HostsPage>,
}

/// The page whose messages the host carries.
struct HostsPage {
    arrivals: Sender<Arrival>,
    tab: Tab,
    queue: TabQueue,
}

/// The runtime that each run starts as a clone of.
struct Template(MotionRuntime);

impl LiveScene {
    /// Each run starts as a clone of `runtime`, with its words, loader and limits. `clock` gives the seconds of real
    /// time since any fixed moment.
    pub fn new(runtime: MotionRuntime, clock: fn() -> f64) -> Self {
        let (arrivals, receiver) = channel();
        let session = ViewedScene::new(Template(runtime.clone()), runtime, Viewer::new(receiver), clock);
        Self { session, page: Some(HostsPage::join(arrivals)) }
    }

    /// Serves the page on the loopback address until the process ends, and gives its URL. With port 0 the system
    /// picks one. The server carries the messages, so [`update`](Self::update) gives none: call it once a frame.
    ///
    /// ```
    /// use std::io::{Read, Write};
    ///
    /// let (mut scene, url) = jounce::LiveScene::listen(jounce::MotionRuntime::new(), 0)?;
    /// scene.set_source("scene", "(body (ball 10cm))")?;
    /// assert!(scene.update().is_empty());
    ///
    /// let (host, path) = url.strip_prefix("http://").and_then(|rest| rest.split_once('/')).unwrap();
    /// let (mut browser, mut page) = (std::net::TcpStream::connect(host)?, String::new());
    /// browser.write_all(format!("GET /{path} HTTP/1.1\r\nHost: {host}\r\n\r\n").as_bytes())?;
    /// browser.read_to_string(&mut page)?;
    /// assert!(page.contains("<canvas"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the port cannot be opened.
    #[cfg(feature = "server")]
    pub fn listen(runtime: MotionRuntime, port: u16) -> Result<(Self, String), Error> {
        let viewer = Viewer::listen(port)?;
        let url = viewer.url().to_owned();
        let session =
            ViewedScene::new(Template(runtime.clone()), runtime, viewer, super::real_time::wall_time);
        Ok((Self { session, page: None }, url))
    }

    /// The HTML of the page, for an `iframe`. Once it has loaded, post it a message that transfers a `MessagePort`.
    /// Over that port it sends strings, and takes strings and `ArrayBuffer`s.
    pub fn page() -> String {
        framed_page()
    }

    /// Loads the scene's one script, or a new version of it. That is replayed up to the time on show, for at most
    /// two seconds of real time, and the run before stays as its ghost.
    ///
    /// # Errors
    /// If the script does not load. The page shows why, and the scene carries on as it was.
    pub fn set_source(&mut self, name: &str, text: &str) -> Result<(), Error> {
        let outcome = self.session.load(vec![(name.to_owned(), text.to_owned())]);
        outcome.inspect_err(|error| self.session.show_load_error(error))
    }

    /// Takes a string that the page has sent, for the next [`update`](Self::update).
    pub fn receive(&mut self, request: &str) {
        if let Some(page) = &self.page {
            page.arrive(Arrival::Said(page.tab.clone(), request.to_owned()));
        }
    }

    /// Takes the steps that real time has made due, does what the page has asked, and gives what to send it. Call
    /// it after [`receive`](Self::receive), and once a frame while the scene [plays](Self::is_playing).
    pub fn update(&mut self) -> Vec<PageMessage> {
        serve(&mut self.session, Duration::ZERO);
        self.session.keep_playing();
        super::requests::publish(&mut self.session);
        self.page.as_mut().map_or_else(Vec::new, HostsPage::take_messages)
    }

    /// Whether its clock runs.
    pub fn is_playing(&self) -> bool {
        self.session.is_playing()
    }
}

impl HostsPage {
    fn join(arrivals: Sender<Arrival>) -> Self {
        let (tab, queue) = Tab::new();
        let page = Self { arrivals, tab, queue };
        page.arrive(Arrival::Joined(page.tab.clone()));
        page
    }

    fn take_messages(&mut self) -> Vec<PageMessage> {
        let messages = self.queue.messages().collect::<Option<_>>();
        messages.unwrap_or_else(|| {
            // The backlog has overflowed, so the page starts afresh, as it does on a new socket.
            *self = Self::join(self.arrivals.clone());
            Vec::new()
        })
    }

    fn arrive(&self, arrival: Arrival) {
        self.arrivals.send(arrival).expect("the session keeps the receiver");
    }
}

impl SceneSupplier for Template {
    fn build(&self, sources: &SourceTexts, params: &ParamValues) -> Result<MotionRuntime, Error> {
        let mut runtime = self.0.clone();
        params.iter().try_for_each(|(name, value)| runtime.set_param(name, value.clone()))?;
        runtime.reload(sources)?;
        runtime.keep_history(HISTORY);
        Ok(runtime)
    }

    fn longest_replay(&self) -> f64 {
        LONGEST_REPLAY
    }
}

impl fmt::Debug for LiveScene {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("LiveScene").field("is_playing", &self.is_playing()).finish_non_exhaustive()
    }
}
