//! The options that name a pruning method, a size and a metric.

use anyhow::{Context, Result, anyhow};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use secateur_core::{Metric, Settings, Task};
use secateur_pruning::{Keep, METHODS, Method};
use serde_json::Value;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The pruning method [default: ordered, or moving-margin if the metric is the error rate; greedy for fit's mixed pool]
    #[arg(long, value_name = "NAME", value_parser = method_parser())]
    method: Option<String>,
    /// An option of the method, such as voting=soft; may be repeated
    #[arg(long = "option", value_name = "KEY=VALUE", value_parser = parse_option)]
    options: Vec<(String, Value)>,
    /// How many members to keep, or `auto` to choose by cross-validation. For greedy it counts
    /// steps, and for a method that sets its own size it is a cap [default: a fifth, or no cap]
    #[arg(long, value_name = "N|auto", value_parser = parse_keep)]
    keep: Option<Keep>,
    /// What to select, choose the size and judge by [default: mse for regression, brier for
    /// probabilities, error for bare labels]
    #[arg(long, value_name = "NAME", value_parser = metric_parser())]
    metric: Option<Metric>,
}

impl Args {
    /// Finds a mistake in a named method's options, which need not wait for a large file to be read.
    pub fn check(&self) -> Result<()> {
        self.method.as_ref().map(|name| Method::new(name, &self.options())).transpose()?;
        Ok(())
    }

    pub fn method(&self, task: Task, has_probabilities: bool) -> Result<Method> {
        let metric = self.metric.unwrap_or(Metric::default_for(task, has_probabilities));
        metric.check_task(task)?;
        self.method_or(Method::default_name(metric), task)
    }

    /// The named method, or else the `usual` one, with the given options.
    pub fn method_or(&self, usual: &str, task: Task) -> Result<Method> {
        let method = Method::new(self.method.as_deref().unwrap_or(usual), &self.options())?;
        let advice = "choose another, or the other task with --task";
        method.check_task(task).map_err(|error| anyhow!("{error}; {advice}"))?;
        Ok(method)
    }

    pub fn keep(&self) -> Keep {
        self.keep.unwrap_or_default()
    }

    pub fn metric(&self) -> Option<Metric> {
        self.metric
    }

    fn options(&self) -> Settings {
        self.options.iter().cloned().collect()
    }
}

fn method_parser() -> PossibleValuesParser {
    PossibleValuesParser::new(METHODS.iter().map(|info| {
        let tasks: Vec<String> = info.tasks.iter().map(Task::to_string).collect();
        PossibleValue::new(info.name.as_str()).help(format!(
            "{} ({})",
            info.summary,
            tasks.join(", ")
        ))
    }))
}

fn metric_parser() -> impl TypedValueParser<Value = Metric> {
    let value = |metric: Metric| {
        PossibleValue::new(metric.name()).help(format!("{} ({})", metric.title(), metric.task()))
    };
    PossibleValuesParser::new(Metric::ALL.map(value)).try_map(|name| name.parse::<Metric>())
}

fn parse_keep(text: &str) -> Result<Keep> {
    if text == "auto" {
        return Ok(Keep::Auto);
    }
    Ok(Keep::Count(text.parse().context("expected a number of members, or `auto`")?))
}

fn parse_option(text: &str) -> Result<(String, Value)> {
    let (key, value) = text.split_once('=').context("expected KEY=VALUE")?;
    // Numbers and truth values are spelled as in JSON, and words need no quotes.
    Ok((key.into(), value.parse().unwrap_or_else(|_| value.into())))
}
