//! Times Secateur beside its peers.
