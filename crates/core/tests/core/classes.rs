use secateur_core::{Classes, Task};

#[test]
fn a_whole_number_is_one_class_however_it_is_written() {
    let classes =
        Classes::of(["1.0", "01", "+1", "-0", "0", "1e+05", "100000", "1.5", "hid", "hId"]);
    assert_eq!(classes.names(), ["0", "+1", "1.5", "1e+05", "hId", "hid"]);
    assert_eq!(classes.position("001.00"), Some(1));
    assert_eq!(classes.position("HID"), None);
    assert!(Classes::listed(vec!["1".into(), "01".into()]).is_err());
}

#[test]
fn labels_above_2_to_the_53_stay_apart() {
    assert_eq!(Classes::of(["9007199254740993", "9007199254740992.0"]).count(), 2);
}

#[test]
fn the_task_follows_from_the_target() {
    let guess = |values: u32| Task::guess(&Vec::from_iter((0..100).map(|y| f64::from(y % values))));
    assert_eq!([3, 20, 40].map(|values| guess(values).few_values), [Some(3), Some(20), None]);
    assert_eq!([3, 20].map(|values| guess(values).task), [Task::Classification, Task::Regression]);
}
