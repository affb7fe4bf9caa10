//! From a config file to a [`Study`] that is ready to run.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::data::{StudyData, fingerprint, in_terms_of_keys};
use super::plan::{Plan, Position};
use super::{Manifest, Scenario, Study, memory};
use crate::config::{Draft, Found, Overrides};
use crate::{Catalogue, Monitor};

impl Study {
    /// Reads a config and its data sets. Faults in either are found here, before any training.
    pub fn load(
        path: &Path,
        overrides: &Overrides,
        catalogue: Catalogue,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        let draft = Draft::read(path, overrides, &catalogue)?;
        for key in &draft.idle_keys {
            monitor.warn(&format!("`{key}` has no effect in this kind of study"));
        }
        let (mut datasets, mut data, mut facts, mut missing) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let external = Vec::from_iter(
            draft.external().map(|(label, path)| (label.to_owned(), path.to_owned())),
        );
        let mut inputs = Vec::from_iter(external.iter().map(|(_, path)| Path::to_owned(path)));
        for request in &draft.requests {
            let (name, paths) = (&request.dataset.name, request.paths());
            if let Some(path) = paths.iter().find(|path| request.optional && !path.exists()) {
                monitor.warn(&format!(
                    "going on without the data set `{name}`: there is no {}",
                    path.display()
                ));
                missing.push(name.clone());
                continue;
            }
            let (rows, found) = StudyData::load(request, draft.validation(), monitor)
                .map_err(in_terms_of_keys)
                .with_context(|| format!("data set `{name}`"))?;
            inputs.extend(paths.into_iter().map(Path::to_owned));
            datasets.push(request.dataset.clone());
            data.push(rows);
            facts.push(found);
        }
        ensure!(!data.is_empty(), "none of the data sets is present");

        let (output, partial) = (draft.output.clone(), draft.partial);
        let found = facts.iter().map(|facts| Found { task: facts.task, stored: facts.members });
        let config = draft
            .finish(datasets, &Vec::from_iter(found), |path| fingerprint(path).ok(), &catalogue)
            .with_context(|| path.display().to_string())?;
        for name in catalogue.unused_by(&config) {
            monitor.warn(&format!("`{name}` takes no part, since the config does not name it"));
        }
        let mut manifest = Manifest {
            format: Manifest::FORMAT,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            partial,
            missing,
            config,
            datasets: facts,
            problems: Vec::new(),
            files: Default::default(),
        };
        manifest.problems = scenarios(&manifest, &catalogue)?;

        let plan = Plan::new(&manifest, &catalogue)?;
        memory::check(&plan)?;
        // Rows that cannot be split or encoded show in the first fold.
        let encoding = |scenario: &Scenario| (scenario.dataset, plan.has_raw_inputs(scenario));
        for (dataset, raw) in BTreeSet::from_iter(manifest.problems.iter().map(encoding)) {
            data[dataset]
                .parts(&manifest.config, plan.seed(dataset), Position { repeat: 0, fold: 0 }, raw)
                .with_context(|| format!("data set `{}`", manifest.datasets[dataset].name))?;
        }
        Ok(Self { output, manifest, data, catalogue, inputs, external })
    }
}

fn scenarios(manifest: &Manifest, catalogue: &Catalogue) -> Result<Vec<Scenario>> {
    let mut scenarios = Vec::new();
    for (position, variant) in manifest.config.variants.iter().enumerate() {
        let pipeline = variant.pipeline(catalogue)?;
        for (index, facts) in manifest.datasets.iter().enumerate() {
            let scenario = Scenario {
                name: String::new(),
                dataset: index,
                variant: position,
                pruning_share: match facts.members {
                    Some(_) => 0.0,
                    None => pipeline.pruning_share(facts.task, manifest.part_sizes(index).0),
                },
            };
            scenarios.push(Scenario { name: manifest.title(&scenario), ..scenario });
        }
    }
    Ok(scenarios)
}
