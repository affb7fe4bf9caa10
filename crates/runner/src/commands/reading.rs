//! The options that settle how a table is read, which every command that reads one shares.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use secateur_table::{DateOrder, Decimal, Quotes, Reading, Separator, SummaryRows};
use serde::de::DeserializeOwned;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Unusual files (an error names the one that is needed)")]
pub struct Args {
    /// The file has no header; its columns are 0, 1, ...
    #[arg(long, conflicts_with = "header_line")]
    no_header: bool,
    /// The line of the header, or its row in a sheet
    #[arg(long, value_name = "N")]
    header_line: Option<usize>,
    /// The line of the first row of data
    #[arg(long, value_name = "N")]
    data_line: Option<usize>,
    /// Each row starts with its name, for which the header has no cell
    #[arg(long)]
    row_names: bool,
    /// One character, or tab, space, or spaces for aligned columns
    #[arg(long, value_name = "CHAR")]
    separator: Option<Separator>,
    /// How a quote stands inside quotes; none if quotes are plain text
    #[arg(long, value_name = "STYLE", value_parser = one_of::<Quotes>(&["double", "backslash", "none"]))]
    quotes: Option<Quotes>,
    /// What comment lines start with; '' if there are none
    #[arg(long, value_name = "TEXT")]
    comment: Option<String>,
    /// The text encoding, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The words and numbers that mark a missing cell [default: NA, ?, null and the like, unless
    /// quoted]
    #[arg(long, value_name = "WORD,...", value_delimiter = ',', allow_hyphen_values = true)]
    missing: Option<Vec<String>>,
    /// The decimal mark
    #[arg(long, value_name = "MARK", value_parser = one_of::<Decimal>(&["point", "comma"]))]
    decimal: Option<Decimal>,
    /// How to read a date such as 01/02/2024
    #[arg(long, value_name = "ORDER", value_parser = one_of::<DateOrder>(&["dmy", "mdy", "ymd"]))]
    date_order: Option<DateOrder>,
    /// What to do with rows that may hold totals or means
    #[arg(long, value_name = "ACTION", value_parser = one_of::<SummaryRows>(&["drop", "keep"]))]
    summary_rows: Option<SummaryRows>,
    #[command(flatten)]
    _end: End,
}

/// Clap would keep the heading for the options that follow these.
#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = None)]
struct End {}

impl From<Args> for Reading {
    fn from(args: Args) -> Self {
        Self {
            no_header: args.no_header,
            header_line: args.header_line,
            data_line: args.data_line,
            row_names: args.row_names,
            separator: args.separator,
            quotes: args.quotes,
            comment: args.comment,
            encoding: args.encoding,
            sheet: args.sheet,
            missing: args.missing,
            decimal: args.decimal,
            date_order: args.date_order,
            summary_rows: args.summary_rows,
        }
    }
}

/// Parses an option by the names that its type has in a config.
pub fn one_of<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.into()))
}
