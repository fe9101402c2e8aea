//! A TLS 1.3 server that greets each client. With a CA's file, it asks for the client's certificate too.
//!
//! ```sh
//! openssl req -x509 -newkey ML-DSA-65 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost
//! cargo run -p lattisign-rustls --example server -- 127.0.0.1:8443 cert.pem key.pem
//! openssl s_client -connect 127.0.0.1:8443 -CAfile cert.pem -ign_eof
//! ```

use std::error::Error;
use std::io::{self, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig, ServerConnection, StreamOwned};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [address, chain, key, client_ca @ ..] = &arguments[..] else {
        return Err("usage: server ADDRESS CERTIFICATES KEY [CLIENT_CA]".into());
    };

    let provider =
        Arc::new(lattisign_rustls::provider(rustls::crypto::aws_lc_rs::default_provider()));
    let clients = match client_ca.first() {
        None => WebPkiClientVerifier::no_client_auth(),
        Some(file) => {
            let mut roots = RootCertStore::empty();
            roots.add(CertificateDer::from_pem_file(file)?)?;
            WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone()).build()?
        }
    };
    let chain = CertificateDer::pem_file_iter(chain)?.collect::<Result<_, _>>()?;
    let config = ServerConfig::builder_with_provider(provider)
        .with_protocol_versions(&[&rustls::version::TLS13])?
        .with_client_cert_verifier(clients)
        .with_single_cert(chain, PrivateKeyDer::from_pem_file(key)?)?;

    let config = Arc::new(config);
    let listener = TcpListener::bind(address)?;
    println!("listening on {}", listener.local_addr()?);
    loop {
        let connection = ServerConnection::new(config.clone())?;
        let socket = listener.accept()?.0;
        std::thread::spawn(|| greet(connection, socket).inspect_err(|error| eprintln!("{error}")));
    }
}

fn greet(connection: ServerConnection, socket: TcpStream) -> io::Result<()> {
    socket.set_read_timeout(Some(Duration::from_secs(10)))?;
    let mut stream = StreamOwned::new(connection, socket);
    stream.write_all(b"hello from lattisign\n")?;
    stream.conn.send_close_notify();
    stream.flush()
}
