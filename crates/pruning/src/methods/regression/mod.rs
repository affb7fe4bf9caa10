//! Methods that lower the squared error of an average.

pub mod gasen;
pub mod lasso;
pub mod perrone_cooper;
