//! Status codes and their messages. No panic gets past [`guard`].

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use lattisign::{Error, ErrorKind};

/// How a call turned out. A later version may add codes.
pub type lattisign_status = i32;

/// Success. For a batch, every signature is valid.
pub const LATTISIGN_OK: lattisign_status = 0;
/// A signature is not valid.
pub const LATTISIGN_INVALID_SIGNATURE: lattisign_status = 1;
/// A pointer is NULL, and may not be.
pub const LATTISIGN_NULL_POINTER: lattisign_status = 2;
/// An output buffer is too short.
pub const LATTISIGN_SHORT_BUFFER: lattisign_status = 3;
/// An algorithm, a flag or a length is out of range, or buffers overlap.
pub const LATTISIGN_BAD_ARGUMENT: lattisign_status = 4;
/// The bytes are not a key of the kind needed.
pub const LATTISIGN_BAD_KEY: lattisign_status = 5;
/// A passphrase is missing or wrong.
pub const LATTISIGN_BAD_PASSPHRASE: lattisign_status = 6;
/// The system gave no randomness, or LATTISIGN_BACKEND names no back end that runs here.
pub const LATTISIGN_ENVIRONMENT: lattisign_status = 7;
/// A fault in the library or the hardware.
pub const LATTISIGN_INTERNAL: lattisign_status = 8;

/// A code, and its cause in words.
pub(crate) struct Failure(pub(crate) lattisign_status, pub(crate) String);

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::InvalidSignature => LATTISIGN_INVALID_SIGNATURE,
            ErrorKind::Passphrase => LATTISIGN_BAD_PASSPHRASE,
            ErrorKind::Key => LATTISIGN_BAD_KEY,
            ErrorKind::Argument => LATTISIGN_BAD_ARGUMENT,
            ErrorKind::Environment => LATTISIGN_ENVIRONMENT,
            _ => LATTISIGN_INTERNAL,
        };
        let subject = if matches!(error, Error::KeyFile(_)) { "cannot use this key: " } else { "" };
        Self(status, format!("{subject}{error}"))
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Runs the body of an exported function.
pub(crate) fn guard(body: impl FnOnce() -> Result) -> lattisign_status {
    let result = catch_unwind(AssertUnwindSafe(body));
    let Err(Failure(status, cause)) =
        result.unwrap_or_else(|_| Err(Failure(LATTISIGN_INTERNAL, "the library panicked".into())))
    else {
        return LATTISIGN_OK;
    };
    // A thread that is ending has no place for it.
    let _ = LAST_ERROR.try_with(|last| last.replace(CString::new(cause).unwrap_or_default()));
    status
}

/// A fixed sentence for any status. Never NULL.
#[unsafe(no_mangle)]
pub extern "C" fn lattisign_status_message(status: lattisign_status) -> *const c_char {
    let message = match status {
        LATTISIGN_OK => c"success",
        LATTISIGN_INVALID_SIGNATURE => c"a signature is not valid",
        LATTISIGN_NULL_POINTER => c"a pointer is NULL",
        LATTISIGN_SHORT_BUFFER => c"a buffer is too short",
        LATTISIGN_BAD_ARGUMENT => c"an argument is out of range",
        LATTISIGN_BAD_KEY => c"the bytes are not a key of the kind needed",
        LATTISIGN_BAD_PASSPHRASE => c"the passphrase is missing or wrong",
        LATTISIGN_ENVIRONMENT => c"there is no randomness, or LATTISIGN_BACKEND is wrong",
        LATTISIGN_INTERNAL => c"a fault in the library or the hardware",
        _ => c"an unknown status",
    };
    message.as_ptr()
}

/// The exact cause of this thread's latest failure, in UTF-8. Never NULL. It lasts until the thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn lattisign_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

#[test]
fn a_panic_becomes_a_status() {
    assert_eq!(guard(|| panic!("planted")), LATTISIGN_INTERNAL);
    assert_eq!(LAST_ERROR.take().as_c_str(), c"the library panicked");
}
