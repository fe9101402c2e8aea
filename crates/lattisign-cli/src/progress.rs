//! A progress bar on standard error, if that is a terminal and the work lasts.

use std::io::{self, Read};
use std::sync::Mutex;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

const DELAY: Duration = Duration::from_millis(500);

/// The bar on the screen, which other output must get around.
static VISIBLE: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// Counts the bytes read. The bar vanishes when this is dropped.
pub struct Progress(Option<ProgressBar>);

impl Progress {
    /// A pipe has no `total`.
    pub fn new(total: Option<u64>) -> Self {
        let template = match total {
            Some(_) => "{wide_bar} {bytes} of {total_bytes}, {eta} left",
            None => "{spinner} {bytes}, {bytes_per_sec}",
        };
        let style = ProgressStyle::with_template(template).expect("the templates are valid");
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden());
        Self(Some(bar.with_style(style)))
    }

    /// One that is never shown.
    pub fn hidden() -> Self {
        Self(None)
    }

    pub fn advance(&self, bytes: usize) {
        let Some(bar) = &self.0 else { return };
        bar.inc(bytes as u64);
        if bar.elapsed() > DELAY
            && let Ok(mut visible) = VISIBLE.lock()
            && visible.is_none()
        {
            bar.set_draw_target(ProgressDrawTarget::stderr());
            *visible = Some(bar.clone());
        }
    }

    /// Advances as `reader` is read.
    pub fn watch(&self, reader: impl Read) -> impl Read {
        Watched(self, reader)
    }

    /// Hands the rest of `reader` to `consume`, piece by piece.
    pub fn drain(&self, mut reader: impl Read, mut consume: impl FnMut(&[u8])) -> io::Result<()> {
        let mut buffer = [0; 64 * 1024];
        loop {
            match reader.read(&mut buffer) {
                Ok(0) => return Ok(()),
                Ok(len) => {
                    consume(&buffer[..len]);
                    self.advance(len);
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
    }
}

/// Shows work that may have to start again. Without a terminal, it writes a line for each attempt.
#[derive(Default)]
pub struct Attempts {
    bar: Option<ProgressBar>,
    count: usize,
    done: f64,
}

impl Attempts {
    /// `done` runs from 0 to 1, and falls when a new attempt starts.
    pub fn show(&mut self, work: &str, done: f64) {
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{msg} {wide_bar} {elapsed}")
                .expect("the template is valid");
            ProgressBar::new(1000).with_style(style).with_finish(ProgressFinish::AndClear)
        });
        if self.count == 0 || done < self.done {
            self.count += 1;
            bar.set_message(format!("{work}, attempt {}", self.count));
            if bar.is_hidden() {
                crate::terminal::note(bar.message() + "…");
            }
        }
        self.done = done;
        bar.set_position((1000.0 * done) as u64);
    }
}

struct Watched<'a, R>(&'a Progress, R);

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.read(buffer).inspect(|&len| self.0.advance(len))
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.iter().for_each(ProgressBar::finish_and_clear);
        if let Ok(mut visible) = VISIBLE.lock() {
            *visible = None;
        }
    }
}

/// Takes the bar off the screen while `write` writes.
pub fn aside<R>(write: impl FnOnce() -> R) -> R {
    match VISIBLE.lock().ok().and_then(|visible| visible.clone()) {
        Some(bar) => bar.suspend(write),
        None => write(),
    }
}
