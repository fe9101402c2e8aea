//! The paper's generators of moduli, and secret primes. What is drawn decides no branch, but for
//! whether it is thrown away.
//!
//! Coprime moduli are not always as good as primes. [`plan`](crate::plan) says how many are needed.
//!
//! ```
//! use lattisign_compact::Random;
//! use lattisign_compact::moduli::{Generator, pairwise_coprime};
//!
//! let generator = Generator::mers_cop(9, 1 << 32)?;
//! let mut random = Random::new()?;
//! let moduli = pairwise_coprime(6, || generator.draw(&mut random))?;
//! assert!(moduli.iter().all(|w| w % 23 != 0 && w.ilog2() == 31));
//! # Ok::<(), lattisign_compact::Error>(())
//! ```

use lattisign_kernels::{declassify, with_wiped_stack};
use subtle::{Choice, ConstantTimeEq, ConstantTimeLess};
use zeroize::Zeroizing;

use crate::error::require;
use crate::modulus::Modulus;
use crate::{Error, Random};

/// The product of any more would pass 2^64.
const FIRST_PRIMES: [u64; 15] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47];

pub(crate) fn first_primes(k: usize) -> Result<&'static [u64], Error> {
    require((1..=FIRST_PRIMES.len()).contains(&k), "k must be from 1 to 15")?;
    Ok(&FIRST_PRIMES[..k])
}

/// Draws numbers that none of the first k primes divides, without trial and error. Below, M is their product.
///
/// Each is `offset + step · c`, where c < M is put together from its residues.
#[derive(Clone)]
pub struct Generator {
    residues: Vec<Residue>,
    product: Modulus,
    offset: u64,
    step: u64,
}

/// How c is drawn modulo one prime.
#[derive(Clone)]
struct Residue {
    choices: u64,
    /// The residue that would make the result a multiple. The prime itself, if there is none.
    skipped: u64,
    /// 1 modulo this prime, and 0 modulo the others.
    idempotent: u64,
}

impl Generator {
    /// BaseCop: a uniform unit below M, for k from 1 to 15.
    pub fn base_cop(k: usize) -> Result<Self, Error> {
        Self::new(k, 0, 1)
    }

    /// MersCop: a uniform unit among the M numbers up to `top`, which is from M to 2^64.
    /// A power of two gives pseudo-Mersenne numbers.
    pub fn mers_cop(k: usize, top: u128) -> Result<Self, Error> {
        Self::new(k, top.try_into().unwrap_or(-1), -1)
    }

    /// Units of the form k1 · (k2 − c) − e. They are Montgomery-friendly if k1 is a power of two and e is ±1.
    pub fn montgomery_friendly(k: usize, k1: u32, k2: u64, e: i64) -> Result<Self, Error> {
        Self::new(k, i128::from(k1) * i128::from(k2) - i128::from(e), -i128::from(k1))
    }

    fn new(k: usize, offset: i128, step: i128) -> Result<Self, Error> {
        let primes = first_primes(k)?;
        let product: u64 = primes.iter().product();
        // Either end, 0 or 2^64, is even, and so is never drawn.
        let fits = |c: u64| (0..=1 << 64).contains(&offset.saturating_add(step * i128::from(c)));
        require(
            step != 0 && fits(0) && fits(product - 1),
            "the moduli must differ, and lie between 0 and 2^64",
        )?;
        let residue = |&p: &u64| {
            let is_multiple = |c: &u64| (offset + step * i128::from(*c)) % i128::from(p) == 0;
            let choices = p - (0..p).filter(is_multiple).count() as u64;
            require(choices > 0, "one of the primes divides every such number")?;
            let idempotent = (1..p).map(|i| product / p * i).find(|x| x % p == 1).unwrap_or(0);
            Ok(Residue { choices, skipped: (0..p).find(is_multiple).unwrap_or(p), idempotent })
        };
        let residues = primes.iter().map(residue).collect::<Result<_, Error>>()?;
        Ok(Self {
            residues,
            product: Modulus::new(product),
            offset: offset as u64,
            step: step as u64,
        })
    }

    /// One modulus.
    pub fn draw(&self, random: &mut Random) -> u64 {
        let terms = self.residues.iter().map(|&Residue { choices, skipped, idempotent }| {
            let drawn = random.below(choices);
            u128::from(drawn + u64::from(drawn >= skipped)) * u128::from(idempotent)
        });
        self.offset.wrapping_add(self.step.wrapping_mul(self.product.reduce(terms.sum())))
    }
}

impl std::fmt::Debug for Generator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Generator").field("k", &self.residues.len()).finish_non_exhaustive()
    }
}

/// Whether `candidate` shares no factor with any of `kept`.
pub(crate) fn is_coprime(candidate: u64, kept: &[u64]) -> bool {
    let modulus = Modulus::new(candidate);
    let product = kept.iter().fold(1, |product, &w| modulus.multiply(product, w));
    declassify(
        (modulus.is_coprime_to(product) & candidate.ct_ne(&0)).into(),
        "a clash is never used",
    )
}

/// The first `count` of `draw`'s numbers that `fits` takes, given those before.
fn gather(
    count: usize,
    mut draw: impl FnMut() -> u64,
    fits: impl Fn(u64, &[u64]) -> bool,
) -> Result<Zeroizing<Vec<u64>>, Error> {
    /// A source of which one number in a thousand fits fails this once in 2^144 times.
    const PATIENCE: usize = 100_000;
    require(count <= 1 << 16, "at most 65,536 moduli are drawn together")?;
    let mut kept = Zeroizing::new(Vec::with_capacity(count));
    for _ in 0..count {
        let next = (0..PATIENCE).map(|_| draw()).find(|&candidate| fits(candidate, &kept));
        kept.push(next.ok_or(Error::Parameters("there are too few such moduli"))?);
    }
    Ok(kept)
}

/// `count` of `draw`'s numbers, leaving out each that shares a factor with an earlier one.
pub fn pairwise_coprime(
    count: usize,
    draw: impl FnMut() -> u64,
) -> Result<Zeroizing<Vec<u64>>, Error> {
    with_wiped_stack(|| gather(count, draw, is_coprime))
}

/// `count` distinct primes of exactly `bits` bits, from 3 to 64. Each is as likely as any other.
pub fn secret_primes(
    count: usize,
    bits: u32,
    random: &mut Random,
) -> Result<Zeroizing<Vec<u64>>, Error> {
    require((3..=64).contains(&bits), "a prime must have 3 to 64 bits")?;
    with_wiped_stack(|| primes_among(count, 0, &[], || odd_number(bits, random)))
}

pub(crate) fn odd_number(bits: u32, random: &mut Random) -> u64 {
    (random.word() | 1 << 63) >> (64 - bits) | 1
}

/// `count` distinct primes from `draw` that are above `floor`, and are not `excluded`.
pub(crate) fn primes_among(
    count: usize,
    floor: u64,
    excluded: &[u32],
    draw: impl FnMut() -> u64,
) -> Result<Zeroizing<Vec<u64>>, Error> {
    gather(count, draw, |candidate, kept| {
        let taken = kept.iter().copied().chain(excluded.iter().map(|&p| p.into()));
        let is_new = taken.fold(Choice::from(1), |is_new, p| is_new & p.ct_ne(&candidate));
        declassify((is_new & floor.ct_lt(&candidate)).into(), "what does not fit is never used")
            && Modulus::new(candidate).is_prime()
    })
}
