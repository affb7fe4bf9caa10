use std::convert::Infallible;

use secateur_core::tree::{Leaf, Node, NotATree, Side, Split, Test, Tree, TreeSum, Unfolded};

fn at_most(threshold: f64) -> Split {
    Split { input: 0, test: Test::AtMost(threshold), missing: Side::Low }
}

#[test]
fn only_trees_are_trees() {
    let split = |children| Node::Split { split: at_most(0.0), children };
    let leaf = || Node::Leaf(Leaf::one(0, 0.0));
    assert!(Tree::new(vec![split([2, 1]), leaf(), leaf()]).is_ok());
    for nodes in [
        vec![],
        vec![leaf(), leaf()],
        vec![split([1, 1]), leaf()],
        vec![split([0, 1]), leaf()],
        vec![split([1, 3]), leaf(), leaf()],
        vec![split([1, 2]), split([2, 3]), leaf(), leaf()],
    ] {
        assert_eq!(Tree::new(nodes), Err(NotATree));
    }
}

#[test]
fn a_set_of_levels_sends_other_codes_high() {
    let test = Test::Among([7, 0, 7].into_iter().collect());
    let split = Split { input: 0, test, missing: Side::Low };
    assert!([0.0, 7.0, f64::NAN].iter().all(|&cell| split.side(cell) == Side::Low));
    assert!([1.0, -1.0, 1e30].iter().all(|&cell| split.side(cell) == Side::High));
}

#[test]
fn an_unfolded_search_tree_finds_each_number() {
    let Ok(tree) = Tree::unfold::<_, Infallible>((0, 11), |(from, to)| {
        let middle = (from + to) / 2;
        Ok(match to - from {
            0 => Unfolded::Leaf(Leaf::one(1, from.into())),
            _ => Unfolded::Split(at_most(middle.into()), [(from, middle), (middle + 1, to)]),
        })
    });
    assert_eq!(Tree::new(tree.nodes().to_vec()).as_ref(), Ok(&tree));
    assert_eq!((tree.leaf_count(), tree.output()), (12, Some(1)));
    let sum = TreeSum { base: vec![5.0, 0.5], trees: vec![tree] };
    assert!(sum.suits(1) && !sum.suits(0));
    (0..12).map(f64::from).for_each(|x| assert_eq!(sum.scores(&[x]), [5.0, x + 0.5]));
}
