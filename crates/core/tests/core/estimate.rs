use rand::Rng;
use secateur_core::{Effect, Forecast, Mean, Metric, Paired, Scorecard, Seed, Target};

#[test]
fn the_standard_error_is_that_of_a_paired_t_test() {
    // R: t.test(c(1, 2, 4, 3), c(2, 5, 5, 7), paired = TRUE)$stderr
    let paired = Paired::of(&[1.0, 2.0, 4.0, 3.0], &[2.0, 5.0, 5.0, 7.0], None);
    assert!((paired.change.standard_error - 0.75).abs() < 1e-12);
    assert_eq!((paired.own.value, paired.rival.value, paired.effect), (2.5, 4.75, Effect::Lower));
}

#[test]
fn copies_of_a_row_within_its_group_do_not_shrink_the_standard_error() {
    // R: sd(c(1, 2, 6)) / sqrt(3)
    let expected = 1.527_525_231_651_947;
    let copies = Mean::of(&[1.0, 1.0, 2.0, 2.0, 6.0, 6.0], Some(&[0, 0, 1, 1, 2, 2]));
    for mean in [Mean::of(&[1.0, 2.0, 6.0], None), copies] {
        assert!((mean.standard_error - expected).abs() < 1e-12);
    }
}

#[test]
fn a_steady_difference_in_rounding_is_no_effect() {
    assert_eq!(Paired::of(&[1.0; 9], &[1.0_f64.next_up(); 9], None).effect, Effect::Unclear);
}

/// A sharp and a blunt ranking of 200 random rows, each row as often as `copies` says.
fn rankings(seed: u64, copies: usize) -> [Scorecard; 2] {
    let mut rng = Seed::new(seed).rng();
    let mut cards = [Metric::Auc; 2].map(Scorecard::new);
    for _ in 0..200 {
        let class = usize::from(rng.gen_bool(0.3));
        let sharp = 0.3 * class as f64 + rng.gen_range(0.0..0.7);
        for (card, p) in cards.iter_mut().zip([sharp, (sharp + rng.gen_range(0.0..1.0)) / 2.0]) {
            let forecast = Forecast::Classes { labels: &[0], probabilities: &[1.0 - p, p] };
            let truth = Target::Classes { labels: &[class], count: 2 };
            (0..copies).for_each(|_| card.add(forecast, truth).unwrap());
        }
    }
    cards
}

#[test]
fn the_bootstrap_gives_the_spread_of_a_change_in_auc_over_fresh_samples() {
    let change = |seed| {
        let [sharp, blunt] = rankings(seed, 1);
        sharp.score() - blunt.score()
    };
    let spread = Mean::of(&Vec::from_iter((0..400).map(change)), None).standard_error * 20.0;
    let [sharp, blunt] = rankings(0, 1);
    let paired = Paired::of_scorecards(&sharp, &blunt, None, Seed::new(1));
    assert!((paired.change.standard_error / spread - 1.0).abs() < 0.2, "{paired:?} {spread}");
    assert!(paired.change.value > 0.0 && paired.effect == Effect::Lower);
    assert_eq!(Paired::of_scorecards(&blunt, &sharp, None, Seed::new(1)).effect, Effect::Higher);
    assert_eq!(Paired::of_scorecards(&sharp, &sharp, None, Seed::new(1)).effect, Effect::Unclear);
}

#[test]
fn the_bootstrap_draws_whole_groups() {
    let groups = Vec::from_iter((0..1000).map(|row| 7 * (row / 5)));
    let ([sharp, blunt], [sharp_copies, blunt_copies]) = (rankings(0, 1), rankings(0, 5));
    assert_eq!(
        Paired::of_scorecards(&sharp_copies, &blunt_copies, Some(&groups), Seed::new(1)),
        Paired::of_scorecards(&sharp, &blunt, None, Seed::new(1))
    );
}

#[test]
fn one_group_shows_no_effect() {
    let by_mean = Paired::of(&[1.0, 2.0], &[3.0, 4.0], Some(&[7, 7]));
    let [sharp, blunt] = rankings(1, 1);
    let by_bootstrap = Paired::of_scorecards(&sharp, &blunt, Some(&[7; 200]), Seed::new(1));
    assert_eq!([by_mean.effect, by_bootstrap.effect], [Effect::Unclear; 2]);
}
