//! A TLS 1.3 client that fetches `/` from a server named localhost, whose CA may use ML-DSA.
//!
//! ```sh
//! cargo run -p lattisign-rustls --example client -- 127.0.0.1:8443 ca.pem
//! ```

use std::error::Error;
use std::io::{self, Write};
use std::net::TcpStream;
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [address, ca, identity @ ..] = &arguments[..] else {
        return Err("usage: client ADDRESS CA [CERTIFICATE KEY]".into());
    };

    let mut roots = RootCertStore::empty();
    roots.add(CertificateDer::from_pem_file(ca)?)?;
    let provider =
        Arc::new(lattisign_rustls::provider(rustls::crypto::aws_lc_rs::default_provider()));
    let builder = ClientConfig::builder_with_provider(provider)
        .with_protocol_versions(&[&rustls::version::TLS13])?
        .with_root_certificates(roots);
    let config = match identity {
        [certificate, key] => builder.with_client_auth_cert(
            vec![CertificateDer::from_pem_file(certificate)?],
            PrivateKeyDer::from_pem_file(key)?,
        )?,
        _ => builder.with_no_client_auth(),
    };

    let connection = ClientConnection::new(Arc::new(config), "localhost".try_into()?)?;
    let mut stream = StreamOwned::new(connection, TcpStream::connect(address)?);
    stream.write_all(b"GET / HTTP/1.0\r\n\r\n")?;
    io::copy(&mut stream, &mut io::stdout())?;
    Ok(())
}
