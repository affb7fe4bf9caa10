//! Class probabilities laid out so that all candidates are tried at once.

use super::positions::{Positions, blocks};
use crate::{Predictions, Votes};

/// The members' probabilities, with those for one row and class side by side.
pub(crate) struct Scores {
    members: usize,
    classes: usize,
    cells: Cells,
}

enum Cells {
    /// Rows x classes x members.
    Probabilities(Vec<f64>),
    /// Rows x members. Spelled out as zeros and ones they would take far more memory.
    Labels(Vec<u16>),
}

impl Scores {
    pub fn new(predictions: Predictions, rows: &Positions, votes: &Votes) -> Self {
        let (members, classes) = (votes.members(), votes.classes());
        let cells = if let Predictions::Probabilities(probabilities) = predictions {
            let mut cells = vec![0.0; rows.len() * classes * members];
            for block in blocks(0..rows.len(), 16) {
                for member in 0..members {
                    for row in block.clone() {
                        let position = rows.position(row);
                        for class in 0..classes {
                            cells[(row * classes + class) * members + member] =
                                probabilities[[member, position, class]];
                        }
                    }
                }
            }
            Cells::Probabilities(cells)
        } else {
            let of_row = |row| (0..members).map(move |member| votes.labels(member)[row]);
            Cells::Labels((0..rows.len()).flat_map(of_row).collect())
        };
        Self { members, classes, cells }
    }

    /// Every member's probability for one row and class. `buffer` holds them if they are not stored.
    #[inline(always)]
    pub fn of_class<'a>(&'a self, row: usize, class: usize, buffer: &'a mut [f64]) -> &'a [f64] {
        match &self.cells {
            Cells::Probabilities(cells) => {
                &cells[(row * self.classes + class) * self.members..][..self.members]
            }
            Cells::Labels(cells) => {
                for (score, &label) in
                    buffer.iter_mut().zip(&cells[row * self.members..][..self.members])
                {
                    *score = f64::from(label == class as u16);
                }
                buffer
            }
        }
    }
}
