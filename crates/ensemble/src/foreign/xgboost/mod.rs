//! XGBoost's file: one document, in JSON or in its binary form UBJSON.

mod read;
mod ubjson;
mod write;

pub(super) use read::read;
pub(super) use write::write;

/// All of a file but its trees.
#[derive(Clone, Debug)]
pub(super) struct Shell {
    /// The document, as that of a plain `gbtree`.
    document: serde_json::Value,
    /// A tree's `tree_param`, most of which all trees share.
    tree_param: serde_json::Map<String, serde_json::Value>,
    /// The scores that the document's `base_score` stands for.
    base: Vec<f64>,
    /// The trees in a round.
    pub groups: usize,
    is_binary: bool,
    /// Before 1.6, `default_left` held `true` and `false`.
    has_truths: bool,
}
