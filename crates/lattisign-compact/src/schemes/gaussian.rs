//! Falcon's sampler of Gaussian integers.

use crate::Random;

pub(super) const MIN_WIDTH: f64 = 1.278_026_325_7;
const MAX_WIDTH: f64 = 1.8205;

/// 2^72 times the chance that a half Gaussian of the largest width exceeds each index.
const TAILS: [u128; 18] = [
    3024686241123004913666,
    1564742784480091954050,
    636254429462080897535,
    199560484645026482916,
    47667343854657281903,
    8595902006365044063,
    1163297957344668388,
    117656387352093658,
    8867391802663976,
    496969357462633,
    20680885154299,
    638331848991,
    14602316184,
    247426747,
    3104126,
    28824,
    198,
    1,
];

/// An integer z, with a chance proportional to exp(−(z − centre)² / 2·width²).
pub(super) fn sample_vartime(centre: f64, width: f64, random: &mut Random) -> f64 {
    debug_assert!((MIN_WIDTH - 1e-9..=MAX_WIDTH).contains(&width));
    // Only a damaged key gives a centre that is huge or no number, where no sample would ever be accepted.
    let centre = if centre.abs() < 1e12 { centre } else { 0.0 };
    let floor = centre.floor();
    loop {
        let bits = u128::from(random.word()) << 64 | u128::from(random.word());
        let size = TAILS.iter().filter(|&&tail| tail > bits >> 56).count() as f64;
        let z = if bits & 1 == 1 { 1.0 + size } else { -size };
        let excess = (size / MAX_WIDTH).powi(2) - ((z - (centre - floor)) / width).powi(2);
        if random.fraction() < MIN_WIDTH / width * (excess / 2.0).exp() {
            return floor + z;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn weight(distance: f64, width: f64) -> f64 {
        (-(distance / width).powi(2) / 2.0).exp()
    }

    #[test]
    fn the_table_is_the_half_gaussians() {
        let beyond = |first: usize| (first..40).map(|k| weight(k as f64, MAX_WIDTH)).sum::<f64>();
        for (i, tail) in TAILS.into_iter().enumerate() {
            let exact = 72f64.exp2() * beyond(i + 1) / beyond(0);
            // Each of the terms was rounded down.
            assert!((exact - tail as f64).abs() < (18 - i) as f64 + exact * 1e-13);
        }
    }

    #[test]
    fn any_centre_gives_a_sample() {
        for centre in [f64::NAN, f64::INFINITY, f64::MIN] {
            assert!(
                sample_vartime(centre, MIN_WIDTH, &mut Random::from_seed(&[2; 32])).is_finite()
            );
        }
    }

    #[test]
    fn samples_pass_a_chi_squared_test() {
        let mut random = Random::from_seed(&[2; 32]);
        for (centre, width) in [(0.0, MIN_WIDTH), (-7.3, 1.325), (1000.5, 1.44), (0.9, MAX_WIDTH)] {
            let samples: Vec<_> =
                (0..200_000).map(|_| sample_vartime(centre, width, &mut random)).collect();
            let total: f64 =
                (-30..30).map(|i| weight(centre.round() + f64::from(i) - centre, width)).sum();
            let cells = (-4..=4).map(|i| centre.round() + f64::from(i)).map(|z| {
                let expected = 200_000.0 * weight(z - centre, width) / total;
                (samples.iter().filter(|&&sample| sample == z).count() as f64 - expected).powi(2)
                    / expected
            });
            // Nine degrees of freedom pass 33.7 once in 10,000 times.
            assert!(cells.sum::<f64>() < 33.7);
        }
    }
}
