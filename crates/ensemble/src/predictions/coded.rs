//! A column as labels.

use std::collections::HashMap;

use ndarray::ArrayView1;
use secateur_core::Classes;
use secateur_table::{Labels, quoted};

/// The distinct cells in the order of their first rows, and each row's position among them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Coded {
    pub levels: Vec<String>,
    pub codes: Vec<usize>,
}

impl Coded {
    pub const MISSING: usize = usize::MAX;

    pub fn of_numbers(numbers: ArrayView1<f64>) -> Self {
        let (mut levels, mut small, mut other) = (Vec::new(), [Self::MISSING; 256], HashMap::new());
        let code = |&number: &f64| {
            let known = match number as u8 {
                byte if f64::from(byte) == number => &mut small[usize::from(byte)],
                _ if number.is_nan() => return Self::MISSING,
                _ => other.entry(number.to_bits()).or_insert(Self::MISSING),
            };
            if *known == Self::MISSING {
                *known = levels.len();
                levels.push((number + 0.0).to_string());
            }
            *known
        };
        let codes = numbers.iter().map(code).collect();
        Self { levels, codes }
    }

    pub fn of_labels(labels: &Labels, rows: impl Iterator<Item = usize>) -> Self {
        Self::used(labels.levels(), rows.map(|row| labels.code(row).unwrap_or(Self::MISSING)))
    }

    /// The levels that `codes` use. A code past the last of `all` is missing.
    pub fn used(all: &[String], codes: impl Iterator<Item = usize>) -> Self {
        let (mut levels, mut renumbered) = (Vec::new(), vec![Self::MISSING; all.len()]);
        let code = |code: usize| {
            let Some(new) = renumbered.get_mut(code) else { return Self::MISSING };
            if *new == Self::MISSING {
                *new = levels.len();
                levels.push(all[code].clone());
            }
            *new
        };
        let codes = codes.map(code).collect();
        Self { levels, codes }
    }

    pub fn first_missing(&self) -> Option<usize> {
        self.codes.iter().position(|&code| code == Self::MISSING)
    }

    /// The first row whose label is none of `classes`, and that label in quotes.
    pub fn first_outside(&self, classes: &Classes) -> Option<(usize, String)> {
        let level = self.levels.iter().position(|name| classes.position(name).is_none())?;
        let row = self.codes.iter().position(|&code| code == level)?;
        Some((row, quoted(&self.levels[level])))
    }

    /// The class of each row, where none is missing and `classes` has them all.
    pub fn among(&self, classes: &Classes) -> impl Iterator<Item = usize> {
        let position = |level: &String| classes.position(level).expect("every level is a class");
        let of_level: Vec<usize> = self.levels.iter().map(position).collect();
        self.codes.iter().map(move |&code| of_level[code])
    }
}
