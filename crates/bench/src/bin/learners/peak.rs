//! How near a whole network fit comes to the core's peak rate of multiply-adds.

use std::hint::black_box;

use anyhow::Result;
use pulp::{Simd, WithSimd};
use secateur_bench::{cpu_timed, print_head};
use secateur_core::simd::{InstructionSet, dispatch};
use secateur_learner::{Generator, NetworkParams, Samples, Target, single};

/// Runs independent chains of multiply-adds in registers, and returns how many it did.
struct Chains;

impl WithSimd for Chains {
    type Output = usize;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> usize {
        const STEPS: usize = 20_000_000;
        let mut chains = black_box([simd.splat_f32s(1.0); 12]);
        let half = black_box(simd.splat_f32s(0.5));
        for _ in 0..STEPS {
            for chain in &mut chains {
                *chain = simd.mul_add_f32s(*chain, half, half);
            }
        }
        STEPS * black_box(chains).len() * S::F32_LANES
    }
}

pub fn run() -> Result<()> {
    let (done, seconds) = cpu_timed(|| dispatch(Chains))?;
    let peak = done as f64 / seconds;
    print_head(
        &format!(
            "Whole fits against the peak of {:.0} G multiply-adds/s ({})",
            peak / 1e9,
            InstructionSet::chosen()?.name()
        ),
        "Rows | Inputs | Hidden units | ns a row and evaluation | G multiply-adds/s | Share of peak",
    );
    for (generator, rows, hidden, fits) in [
        (Generator::Friedman2, 32, 3, 2000),
        (Generator::Friedman1, 300, 5, 500),
        (Generator::Peak, 5000, 15, 10),
        (Generator::Peak, 100_000, 15, 1),
    ] {
        let (inputs, targets) = generator.draw(rows, generator.default_noise(), 1);
        let samples = Samples::new(inputs.view(), Target::Values(&targets))?;
        let learner = NetworkParams { hidden, ..Default::default() };
        let fit = |seed| Ok(single(&learner, &samples, seed)?.convergence()[0].evaluations);
        let (evaluations, seconds) = cpu_timed(|| (0..fits).map(fit).sum::<Result<usize>>())?;
        let row_passes = (evaluations? * rows) as f64;
        // Only the layers' products count: not the sigmoids, the optimiser or the setting up.
        let products = 2 * (generator.inputs() + 1) * hidden + 3 * hidden + 2;
        let rate = row_passes * products as f64 / seconds;
        println!(
            "| {rows} | {} | {hidden} | {:.1} | {:.0} | {:.0}% |",
            generator.inputs(),
            seconds * 1e9 / row_passes,
            rate / 1e9,
            100.0 * rate / peak,
        );
    }
    Ok(())
}
