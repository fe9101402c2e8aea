//! Choosing the back end that new keys use.

use lattisign_kernels::Backend;

use crate::Error;

/// The name of the back end in use: `avx512`, `avx2` or `portable`.
///
/// It is the fastest that this CPU can run, unless the environment variable `LATTISIGN_BACKEND`
/// names another. The variable is read once. If it names no back end that runs here, this and every
/// key constructor return an error.
pub fn backend() -> Result<&'static str, Error> {
    chosen().map(Backend::name)
}

#[cfg(not(feature = "std"))]
pub(crate) fn chosen() -> Result<Backend, Error> {
    Ok(Backend::fastest())
}

#[cfg(feature = "std")]
pub(crate) fn chosen() -> Result<Backend, Error> {
    static CHOSEN: std::sync::LazyLock<Result<Backend, Error>> = std::sync::LazyLock::new(|| {
        named(std::env::var_os("LATTISIGN_BACKEND").unwrap_or_default().to_string_lossy().trim())
    });
    CHOSEN.clone()
}

#[cfg(feature = "std")]
fn named(name: &str) -> Result<Backend, Error> {
    use crate::algorithm::same_name;

    if name.is_empty() {
        return Ok(Backend::fastest());
    }
    Backend::available().find(|backend| same_name(backend.name(), name)).ok_or_else(|| {
        let known = Backend::NAMES.iter().any(|known| same_name(known, name));
        let available = Backend::available().map(Backend::name).collect::<alloc::vec::Vec<_>>();
        let (name, available) = (name.into(), available.join(", "));
        match known {
            true => Error::UnavailableBackend { name, available },
            false => Error::UnknownBackend { name, available },
        }
    })
}
