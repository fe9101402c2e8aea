//! The header in the repository is the one that the source gives. `LATTISIGN_REWRITE=1` rewrites it.

use std::path::Path;

#[test]
fn the_header_is_current() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut generated = Vec::new();
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs"));
    builder.generate().unwrap().write(&mut generated);
    let header = folder.join("include/lattisign.h");
    if std::env::var_os("LATTISIGN_REWRITE").is_some() {
        std::fs::write(&header, &generated).unwrap();
    }
    assert_eq!(
        std::fs::read_to_string(header).unwrap().replace('\r', "").as_bytes(),
        generated,
        "run this with LATTISIGN_REWRITE=1"
    );
}
