//! Carrying frames from Chromium to ffmpeg. A thread does that with blocking calls, so the slower program sets the
//! pace, and memory stays bounded. This one watches both, and ends any wait by killing them.

use std::io::{self, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::ChildStdin;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use super::chromium::Chromium;
use super::ffmpeg::Ffmpeg;
use super::format::VideoFormat;
use super::process::{POLL_INTERVAL, Process, Watchdog};
use crate::cli::failure::{CommandError, Outcome};
use crate::cli::streams;
use crate::runtime::Error;
use crate::viewer::{Footage, RenderJob, RenderPage, RenderServer};

enum Progress {
    /// Chromium has sent a frame.
    Drawn,
    /// ffmpeg has taken it.
    Taken,
    PageFailed(io::Error),
    PipeClosed,
}

/// Gives the path of the video, in `folder`.
pub fn render(
    footage: Footage,
    format: VideoFormat,
    chromium: &Chromium,
    ffmpeg: &Ffmpeg,
    folder: &Path,
) -> Outcome<PathBuf> {
    let VideoFormat { rate, size, .. } = format;
    let frames = rate.frames_within(footage.end);
    let job = RenderJob { width: size.width, height: size.height, fps: rate.fps(), frames };
    let (bar, server) = (progress_bar(frames), RenderServer::start().map_err(CommandError::Failed)?);
    let mut browser = chromium.open(&server.url, folder)?;
    let mut encoder = ffmpeg.start(folder)?;
    let (stream, input) = (connection(&server, &mut browser, &mut encoder)?, encoder.take_input());
    let (sender, progress) = channel();
    thread::spawn(move || {
        let failure =
            input.map_or(Err(Progress::PipeClosed), |input| relay(stream, footage, job, input, &sender));
        let _ = failure.map_err(|failure| sender.send(failure));
    });

    let (mut watchdog, mut drawn, mut taken) = (Watchdog::new(), 0, 0);
    while taken < frames {
        match progress.recv_timeout(POLL_INTERVAL) {
            Ok(Progress::Drawn) => drawn += 1,
            Ok(Progress::Taken) => taken += 1,
            Ok(Progress::PageFailed(error)) => {
                browser.check_running()?;
                return Err(CommandError::Failed(Error::new(
                    format!("no video was written: Chromium could not draw frame {drawn}: {error}"),
                    "try a smaller `--size`, or another browser, which `CHROMIUM` names",
                )));
            }
            Ok(Progress::PipeClosed) | Err(RecvTimeoutError::Disconnected) => {
                encoder.finish(|| 0)?;
                return Err(encoder.failure("stopped early"));
            }
            // The end of either program closes its socket or its pipe.
            Err(RecvTimeoutError::Timeout) => {}
        }
        bar.set_position(taken);
        watchdog.check(drawn + taken, if drawn > taken { &encoder } else { &browser })?;
    }
    drop(browser);
    bar.set_style(style("{bar:40} encoding"));
    ffmpeg.finish(encoder, folder, || bar.tick())
}

/// Waits for the browser to open the page.
fn connection(server: &RenderServer, browser: &mut Process, encoder: &mut Process) -> Outcome<TcpStream> {
    let mut watchdog = Watchdog::new();
    loop {
        if let Some(stream) = server.connection() {
            return Ok(stream);
        }
        browser.check_running()?;
        encoder.check_running()?;
        watchdog.check(0, browser)?;
        thread::sleep(POLL_INTERVAL);
    }
}

/// Ends ffmpeg's input when it returns.
fn relay(
    stream: TcpStream,
    footage: Footage,
    job: RenderJob,
    mut input: ChildStdin,
    progress: &Sender<Progress>,
) -> Result<(), Progress> {
    let mut page = RenderPage::start(stream, footage.into_chunks(), job).map_err(Progress::PageFailed)?;
    for _ in 0..job.frames {
        let pixels = page.frame().map_err(Progress::PageFailed)?;
        let _ = progress.send(Progress::Drawn);
        input.write_all(pixels.as_ref()).map_err(|_| Progress::PipeClosed)?;
        let _ = progress.send(Progress::Taken);
    }
    Ok(())
}

/// It is drawn only on a terminal, and goes when it is dropped.
fn progress_bar(frames: u64) -> ProgressBar {
    let target = match streams::is_screen(&io::stderr()) {
        true => ProgressDrawTarget::stderr(),
        false => ProgressDrawTarget::hidden(),
    };
    let bar = ProgressBar::with_draw_target(Some(frames), target).with_finish(ProgressFinish::AndClear);
    bar.set_style(style("{bar:40} frame {pos} of {len}, {eta} left"));
    bar.tick();
    bar
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).unwrap_or(ProgressStyle::default_bar())
}
