use secateur_learner::*;

use crate::both_learners;

fn pools() -> Vec<Pool> {
    let (inputs, values) = Generator::Friedman3.draw(12, 0.1, 1);
    let labels: Vec<usize> = (0..12).map(|row| row % 3).collect();
    let targets = [Target::Values(&values), Target::Classes { labels: &labels, count: 3 }];
    let fit = |target| {
        let samples = Samples::new(inputs.view(), target).unwrap();
        let [networks, trees] =
            both_learners().map(|learner| bag(&*learner, &samples, 2, 1).unwrap());
        let mut mixed = networks.clone();
        mixed.append(trees.clone()).unwrap();
        [networks, trees, mixed.subset(&[2, 1])]
    };
    targets.into_iter().flat_map(fit).collect()
}

#[test]
fn a_restored_pool_predicts_the_same() {
    let inputs = Generator::Friedman3.draw(50, 0.1, 2).0;
    for pool in pools() {
        let restored = Pool::from_bytes(&pool.to_bytes().unwrap()).unwrap();
        assert_eq!(restored.predict(inputs.view()).unwrap(), pool.predict(inputs.view()).unwrap());
    }
}

#[test]
fn damaged_bytes_are_refused_or_safe_to_use() {
    let inputs = Generator::Friedman3.draw(3, 0.1, 2).0;
    for bytes in pools().iter().map(|pool| pool.to_bytes().unwrap()) {
        for at in 0..bytes.len() {
            assert!(Pool::from_bytes(&bytes[..at]).is_err());
            for byte in [0, 1, 255] {
                let mut damaged = bytes.clone();
                damaged[at] = byte;
                if let Ok(pool) = Pool::from_bytes(&damaged) {
                    assert_eq!(pool.predict(inputs.view()).is_ok(), pool.inputs() == 4);
                }
            }
        }
    }
    assert!(matches!(Pool::from_bytes(&99u32.to_le_bytes()), Err(Error::NewerLayout(99))));
}
