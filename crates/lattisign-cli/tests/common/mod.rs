//! Running the program in a scratch folder.

#![allow(dead_code, reason = "each test program uses a part")]

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use fips204::traits::{SerDes, Verifier};

/// A file that OpenSSL wrote for the key that [`Scratch`] starts with.
pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("../lattisign/tests/keyforms/ml-dsa-44")
            .join(name),
    )
    .unwrap()
}

/// What those files' signatures are of.
pub const MESSAGE: &str = "release 1.2.3\n";

/// Another implementation's verdict under that key.
pub fn is_valid(message: &[u8], signature: &[u8], context: impl AsRef<[u8]>) -> bool {
    let key = fips204::ml_dsa_44::PublicKey::try_from_bytes(fixture("pub.raw").try_into().unwrap())
        .unwrap();
    key.verify(message, signature.try_into().unwrap(), context.as_ref())
}

/// A folder that starts with `k.key` and `k.pub`.
pub struct Scratch(tempfile::TempDir);

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: Vec<u8>,
    /// Standard output and then standard error.
    pub text: String,
}

impl Scratch {
    pub fn new() -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        scratch.write("k.key", fixture("seed.pem")).write("k.pub", fixture("pub.pem"));
        scratch
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(&name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// The names at the top of the folder, sorted and joined by spaces.
    pub fn listing(&self) -> String {
        let mut names: Vec<_> = self
            .0
            .path()
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names.join(" ")
    }

    /// Arguments are split at each space.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lattisign"));
        command
            .args(arguments.split(' '))
            .current_dir(&self.0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.pipe(b"", arguments)
    }

    pub fn pipe(&self, input: &[u8], arguments: &str) -> Ran {
        let mut child = self.command(arguments).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap().into()
        })
    }
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        let text = String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into();
        Self { code: output.status.code(), stdout: output.stdout, text }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32, saying: &str) -> Self {
        assert!(
            self.code == Some(code) && self.text.contains(saying),
            "wanted {code} and {saying:?}, got {:?}:\n{}",
            self.code,
            self.text
        );
        self
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0, "")
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_slice(&self.stdout).unwrap()
    }

    /// One field of each result that is not valid.
    pub fn failed(&self, field: &str) -> serde_json::Value {
        let json = self.json();
        json["results"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|result| result["valid"] == false)
            .map(|result| result[field].clone())
            .collect()
    }
}
