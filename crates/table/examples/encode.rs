//! Reads a table, says how each column was read, and encodes it as model inputs.
//!
//! `cargo run -p secateur-table --example encode -- datasets/servo.csv`

use secateur_table::{Coding, Encoder, Error, Table, listed};

fn main() -> Result<(), Error> {
    let path = std::env::args().nth(1).unwrap_or_else(|| "datasets/servo.csv".into());
    let table = Table::read(path)?;

    // The encoder learns from the training rows alone, and then serves any others.
    let rows: Vec<_> = (0..table.rows()).collect();
    let (train, test) = rows.split_at(rows.len() * 4 / 5);
    let encoder = Encoder::fit(&table, train)?;
    for input in &encoder.inputs {
        match &input.coding {
            Coding::Number { fill } => println!("{}: numbers, median {fill}", input.name),
            Coding::Time { kind, .. } => println!("{}: {}", input.name, kind.plural()),
            Coding::Levels { levels, .. } => println!("{}: levels {}", input.name, listed(levels)),
        }
    }

    let encoded = encoder.encode(&table, test)?;
    println!("{} test rows of {} inputs", encoded.matrix.nrows(), encoded.matrix.ncols());
    for warning in &encoded.unseen {
        println!("warning: {warning}");
    }
    Ok(())
}
