//! `serve`: reads the service's files and starts it.

mod transparency;

use std::net::{TcpListener, ToSocketAddrs};
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use lattisign::Zeroizing;
use lattisign::keyfile::MAX_FILE_LEN;
use lattisign_formats::words::{cannot_write, shown};
use lattisign_pki::Certificate;
use lattisign_server::{
    Level, Mount, Occasion, Options, Store, StoreOptions, Tls, Tokens, Watched,
};

use crate::io::input::{self, is_dash};
use crate::keys::passphrase;
use crate::ui::report::Outcome;

pub const HELP: &str = r#"Example:
  lattisign serve --dir keys &
  export VAULT_ADDR=http://127.0.0.1:8200 VAULT_TOKEN=$(head -n 1 keys/token)
  lattisign keygen -o vault://app
  lattisign sign -k vault://app app.tar.gz
  lattisign key rotate vault://app
  curl -H "X-Vault-Token: $VAULT_TOKEN" $VAULT_ADDR/v1/transit/sign/app -d '{"input": "aGVsbG8="}'

Each line of the token file reads TOKEN [name=NAME] [ops=sign,verify,manage,append] [keys=a,b]. A token has at least 32 characters, and a bare one may do everything. Edits to that file, and a renewed certificate, take effect in about two seconds."#;

#[derive(clap::Args)]
pub struct Args {
    /// The folder of key files. It is made if need be
    #[arg(long, value_name = "DIR")]
    dir: PathBuf,
    /// Where to listen. Beyond loopback, this needs TLS or --allow-plain-http
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8200")]
    listen: String,
    /// Serve the keys under /v1/PATH, such as team/release
    #[arg(long, value_name = "PATH", default_value_t, value_parser = mount)]
    mount: Mount,
    /// Who may do what. If it is missing, it is made with one random token [default: DIR/token]
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Encrypt and decrypt the key files with this file's first line
    #[arg(long, value_name = "FILE")]
    passphrase_file: Option<PathBuf>,
    /// Write nothing, and follow the changes of the server that does. Any number may share DIR
    #[arg(long)]
    read_only: bool,
    /// Serve HTTPS with this certificate and its chain, as PEM
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The certificate's private key: ML-DSA, ECDSA, Ed25519 or RSA
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Serve beyond loopback without TLS, as behind a proxy that adds it
    #[arg(long, conflicts_with = "tls_cert")]
    allow_plain_http: bool,
    /// Verify each signature before releasing it, against hardware faults
    #[arg(long)]
    verify_after_signing: bool,
    /// How much to log on standard error
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log: Log,
    #[command(flatten)]
    transparency: transparency::Args,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Log {
    /// Damaged key files and the server's own failures
    Error,
    /// Also refused tokens
    Warn,
    /// Also starting, stopping and changes to keys
    Info,
    /// Every request
    Debug,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let files = [&args.token_file, &args.passphrase_file, &args.tls_cert, &args.tls_key];
    input::at_most_one_dash(files.into_iter().flatten())?;
    args.transparency.require_apart(&args.dir)?;
    lattisign_server::survive_signals().context("cannot watch for signals")?;
    let _log = lattisign_server::Log::start(match args.log {
        Log::Error => Level::ERROR,
        Log::Warn => Level::WARN,
        Log::Info => Level::INFO,
        Log::Debug => Level::DEBUG,
    })?;
    let read = if Store::has_keys(&args.dir) { passphrase::read } else { passphrase::read_new };
    let given = args.passphrase_file.as_deref().map(read).transpose()?;
    let passphrase = given.as_ref().map(|given| Zeroizing::new(given.as_bytes().to_vec()));
    ensure!(passphrase.as_ref().is_none_or(|words| !words.is_empty()), "the passphrase is empty");
    let explain = |error| passphrase::explain(given.as_ref(), error);
    let tls = read_tls(args, passphrase.clone()).map_err(explain)?;

    let cannot_listen = || format!("cannot listen on {}", args.listen);
    let addresses = Vec::from_iter(args.listen.to_socket_addrs().with_context(cannot_listen)?);
    let is_local = addresses.iter().all(|address| address.ip().to_canonical().is_loopback());
    ensure!(
        is_local || tls.is_some() || args.allow_plain_http,
        "{} is not a loopback address, and tokens would cross the network in the clear: \
         give --tls-cert and --tls-key, or else --allow-plain-http",
        args.listen
    );

    let Args { read_only, verify_after_signing, .. } = *args;
    let store =
        Store::open(&args.dir, StoreOptions { read_only, passphrase, verify_after_signing });
    let store = store.with_context(|| shown(&args.dir)).map_err(explain)?;
    let tokens = read_tokens(args)?;
    let transparency = args.transparency.open(&args.dir)?;
    let listener = TcpListener::bind(&addresses[..]).with_context(cannot_listen)?;
    let mount = args.mount.clone();
    lattisign_server::serve(Options {
        listener,
        mount,
        store,
        tokens,
        tls,
        transparency,
        coalesce: true,
    })?;
    Ok(Outcome::Success)
}

fn mount(text: &str) -> Result<Mount, String> {
    let mount: Mount = text.parse()?;
    match mount.to_string().split('/').next() {
        Some("log" | "witness") => {
            Err("log/ and witness/ are reserved for the log's routes".into())
        }
        _ => Ok(mount),
    }
}

fn read_tls(args: &Args, passphrase: Option<Zeroizing<Vec<u8>>>) -> Result<Option<Watched<Tls>>> {
    let Some((chain, key)) = args.tls_cert.clone().zip(args.tls_key.clone()) else {
        return Ok(None);
    };
    let paths = vec![chain.clone(), key.clone()];
    let watched = Watched::new(paths, move |occasion| {
        let read = |path| input::read_secret_text(path, MAX_FILE_LEN);
        let text = read(&chain)?;
        let tls = Tls::from_pem(&text, &read(&key)?, passphrase.as_deref().map(Vec::as_slice));
        // At the start there is no other to keep, and some clients do not look.
        ensure!(
            occasion == Occasion::Start || !has_expired(&text),
            "{} has expired",
            shown(&chain)
        );
        tls.with_context(|| format!("cannot use {} and {} for TLS", shown(&chain), shown(&key)))
    });
    watched.map(Some)
}

fn has_expired(chain: &[u8]) -> bool {
    Certificate::load_all(chain).is_ok_and(|all| all[0].not_after() < SystemTime::now())
}

fn read_tokens(args: &Args) -> Result<Watched<Tokens>> {
    const MAX_LEN: usize = 1 << 20;
    let path = args.token_file.clone().unwrap_or_else(|| args.dir.join("token"));
    if !args.read_only && !is_dash(&path) && !path.exists() {
        Tokens::create_file(&path).with_context(|| cannot_write(&path))?;
    }
    Watched::new(vec![path.clone()], move |occasion| {
        let text = input::read_secret_text(&path, MAX_LEN)?;
        ensure!(
            text.len() <= MAX_LEN,
            "{}: a token file has at most {MAX_LEN} bytes",
            shown(&path)
        );
        let parse = if occasion == Occasion::Start { Tokens::parse } else { Tokens::parse_edited };
        parse(&text).with_context(|| shown(&path))
    })
}
