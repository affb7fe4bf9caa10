//! Reads CSV, ARFF, Parquet and xlsx tables and encodes them as model inputs.
