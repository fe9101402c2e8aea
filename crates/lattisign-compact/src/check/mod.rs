//! Secret checks of a public equation, for any scheme.
//!
//! Describe the equation, stream its matrix in once, and keep the check in place of the matrix.
//!
//! ```
//! use lattisign_compact::Random;
//! use lattisign_compact::check::{Bounded, Equation, LinearCheck};
//!
//! // M · x = y, where M has two rows of three entries.
//! let x = Bounded { len: 3, bound: 100 };
//! let y = Bounded { len: 2, bound: 10_000 };
//! let mut check = LinearCheck::new(Equation::over_integers(9, x, y)?, 128, &mut Random::new()?)?;
//! let key = check.add_key(|matrix| {
//!     (0..6).try_for_each(|i| matrix.set(i / 3, i % 3, i as i64 + 1))
//! })?;
//!
//! assert!(check.holds(key, &[1, 0, -2], &[-5, -8]));
//! assert!(!check.holds(key, &[1, 0, -2], &[-5, -9]));
//! # Ok::<(), lattisign_compact::Error>(())
//! ```
//!
//! The bounds hold only under these rules:
//!
//! - The matrix is authentic, and the check stays secret and unchanged. Whoever reads any of it can
//!   forge towards this verifier, under every key that it holds.
//! - Only the verdict leaves the verifier.
//! - The scheme's other tests, such as norms and hashes, are still made.

mod cocyclic;
mod linear;
mod rows;

pub use cocyclic::{CocyclicCheck, Lattice, LatticeReader};
pub use linear::{Bounded, Equation, Integer, LinearCheck, MatrixReader};
