//! The viewer: one web page, in `page/`, that plays a film of a run.
//!
//! An [`HtmlPage`] is that page with the film inside it. For a scene that is running, `live` streams the film to the
//! page and carries out what its user asks for, as messages. Only `server` knows that these travel over a socket.
//! For `video`, the page draws a film frame by frame, and sends back the pixels.

mod html_page;
#[cfg(feature = "viewer")]
mod live;
mod page;
mod problems;
#[cfg(feature = "server")]
mod server;
#[cfg(feature = "cli")]
mod video;

pub use html_page::HtmlPage;
#[cfg(feature = "cli")]
pub use live::{HISTORY, ParamValues, RealTimeClock, Replay, SceneOwner, SceneSupplier, SourceTexts};
#[cfg(feature = "viewer")]
pub use live::{LiveScene, PageMessage};
#[cfg(feature = "cli")]
pub use live::{ViewedScene, Viewer, serve, wall_time};
#[cfg(all(test, feature = "cli"))]
pub use server::PATHS;
#[cfg(feature = "cli")]
pub use video::{Footage, RenderJob, RenderPage, RenderServer};
