//! Methods that bound the error of the best subset, or find it.

pub mod exact;
pub mod sdp;
