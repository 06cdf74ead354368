//! Finding Chromium, and starting it with no window, no network and none of the user's profile.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::process::{Installed, Process, no_room};
use crate::cli::failure::Outcome;
use crate::runtime::Error;

const CHROMIUM: Installed = Installed {
    title: "Chromium, Chrome or Edge",
    variable: "CHROMIUM",
    names: &[
        "chromium",
        "chromium-browser",
        "google-chrome",
        "google-chrome-stable",
        "chrome",
        "microsoft-edge",
        "microsoft-edge-stable",
        "msedge",
    ],
    how_to_install: "install one, as with `apt install chromium`",
};

const FLAGS: &[&str] = &[
    "--headless",
    // WebGL in software, where there is no GPU. The only page is our own.
    "--enable-unsafe-swiftshader",
    // A slow frame is for our own watchdog to judge.
    "--disable-gpu-watchdog",
    "--disable-background-timer-throttling",
    "--disable-renderer-backgrounding",
    "--disable-dev-shm-usage",
    // No name resolves, so nothing but our server can be reached.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-features=MediaRouter,OptimizationHints,Translate",
    "--disable-breakpad",
    "--disable-extensions",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--no-first-run",
    "--no-default-browser-check",
    // Otherwise it may ask to unlock the user's keyring.
    "--password-store=basic",
    "--use-mock-keychain",
    "--mute-audio",
];

pub struct Chromium(PathBuf);

impl Chromium {
    pub fn find() -> Result<Self, Error> {
        CHROMIUM.find(usual_places()).map(Self)
    }

    /// Ubuntu's Chromium is a snap, which cannot see the system's temporary folder.
    pub fn temporary_folder(&self) -> PathBuf {
        let is_snap = Path::new("/snap/bin/chromium").exists()
            && (self.0.starts_with("/snap") || self.0.ends_with("bin/chromium-browser"));
        let own = env::home_dir().filter(|_| is_snap).map(|home| home.join("snap/chromium/common"));
        own.filter(|folder| fs::create_dir_all(folder).is_ok()).unwrap_or_else(env::temp_dir)
    }

    pub fn open(&self, url: &str, folder: &Path) -> Outcome<Process> {
        // Any user can read a command line, so the URL with its token goes by way of a private file.
        let start = folder.join("start.html");
        fs::write(&start, format!("<script>location.replace(\"{url}\")</script>")).map_err(no_room)?;
        let mut profile = std::ffi::OsString::from("--user-data-dir=");
        profile.push(folder.join("profile"));
        let mut command = Command::new(&self.0);
        command.args(FLAGS).arg(profile);
        // It refuses to start as root with its sandbox on. The file that we have just made tells who we are.
        #[cfg(unix)]
        if fs::metadata(&start).is_ok_and(|file| std::os::unix::fs::MetadataExt::uid(&file) == 0) {
            command.arg("--no-sandbox");
        }
        // It keeps some files outside its profile. The path of its socket must be short, so that one is relative.
        command.env("TMPDIR", ".").env("XDG_CONFIG_HOME", folder).env("XDG_CACHE_HOME", folder).arg(start);
        Process::start("Chromium", command, folder)
    }
}

fn usual_places() -> Vec<PathBuf> {
    let (roots, paths): (Vec<PathBuf>, &[&str]) = if cfg!(windows) {
        let roots = ["PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"].into_iter().filter_map(env::var_os);
        let paths = &[
            r"Chromium\Application\chrome.exe",
            r"Google\Chrome\Application\chrome.exe",
            r"Microsoft\Edge\Application\msedge.exe",
        ];
        (roots.map(Into::into).collect(), paths)
    } else if cfg!(target_os = "macos") {
        let paths = &[
            "Applications/Chromium.app/Contents/MacOS/Chromium",
            "Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
            "Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
        ];
        ([PathBuf::from("/")].into_iter().chain(env::home_dir()).collect(), paths)
    } else {
        (vec!["/".into()], &["snap/bin/chromium", "opt/google/chrome/chrome", "opt/microsoft/msedge/msedge"])
    };
    paths.iter().flat_map(|path| roots.iter().map(move |root| root.join(path))).collect()
}
