use secateur_core::{Effect, Mean, Paired};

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
