//! `gatesmith prove`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use super::named_files::folder;
use super::output::{line, warn};
use super::{Output, Task, Verdict, generate};
use crate::dsl::elaborate;
use crate::sim::Tested;
use crate::synth::{Cover, CoverStatus, HUNTER, Proof, ProofOptions, Property, PropertyStatus};
use crate::{Generator, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "Proof")]
pub(crate) struct Prove {
    /// When to stop searching; what is still open is then reported as bounded
    #[arg(long, global = true, value_name = "SECONDS")]
    #[arg(default_value_t = ProofOptions::DEFAULT_TIME_LIMIT.as_secs())]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    time_limit: u64,
    /// The folder for counterexamples [default: out/TOP/traces]
    #[arg(short, long, global = true, value_name = "DIR", value_parser = folder())]
    out: Option<PathBuf>,
    /// Exit with 1 unless there are properties, each is proved, and each cover is reached
    #[arg(id = "later.strict", long = "strict", global = true)]
    strict: bool,
}

impl Task for Prove {
    fn run<G: Generator>(&self, generator: G, output: Output) -> Result<Verdict> {
        let (design, _) = generate(generator)?;
        gatesmith_synth::check_proof_size(design.known_size())?;
        let circuit = elaborate(&design)?;
        let usual = || Path::new("out").join(circuit.name()).join("traces");
        let proof = ProofOptions::new()
            .time_limit(Duration::from_secs(self.time_limit))
            .hunter(HUNTER)
            .traces(self.out.clone().unwrap_or_else(usual))
            .prove(&circuit)?;

        let properties = proof.properties.iter().map(property_row);
        let rows: Vec<_> = properties.chain(proof.covers.iter().map(cover_row)).collect();
        output.show_as(&proof, &rows)?;
        if !output.json {
            point_to_traces(&proof)?;
        }
        warn_of_gaps(circuit.name(), &proof);
        let passed = if self.strict { proof.is_proved() } else { !proof.has_failure() };
        Ok(passed.into())
    }
}

fn row(kind: &str, name: &str, instance: &str, result: String) -> Value {
    let name = name.replace(char::is_control, " ");
    json!({ "check": kind, "name": name, "instance": instance, "result": result })
}

fn property_row(property: &Property) -> Value {
    let depth = property.depth.unwrap_or_default();
    let result = match property.status {
        PropertyStatus::Proved => "proved".to_owned(),
        PropertyStatus::Failed => format!("failed in cycle {}", depth - 1),
        _ => format!("bounded: holds for {depth} cycles"),
    };
    let kind = if property.assumption { "assume" } else { "assert" };
    row(kind, &property.name, &property.instance, result)
}

fn cover_row(cover: &Cover) -> Value {
    let result = match cover.status {
        CoverStatus::Reached => format!("reached in cycle {}", cover.cycle.unwrap_or_default()),
        CoverStatus::Unreachable => "failed: unreachable".to_owned(),
        _ => format!("not found in {} cycles", cover.depth.unwrap_or_default()),
    };
    row("cover", &cover.name, &cover.instance, result)
}

fn point_to_traces(proof: &Proof) -> Result<()> {
    for Property { name, location, vcd, .. } in &proof.properties {
        if let Some(vcd) = vcd {
            line(format!("\n{location}: {name:?} fails; see {}", vcd.display()))?;
        }
    }
    Ok(())
}

fn warn_of_gaps(top: &str, proof: &Proof) {
    let total = proof.properties.len();
    let bounded = proof.properties.iter().filter(|it| it.status == PropertyStatus::Bounded).count();
    if total == 0 {
        warn(format!("`{top}` has no assertions, so nothing was proved"));
    } else if bounded > 0 {
        warn(format!("{bounded} of {total} properties are only bounded, not proved"));
    }
    for Cover { name, location, status, .. } in &proof.covers {
        match status {
            CoverStatus::Reached => {}
            CoverStatus::Unreachable => warn(format!("{location}: no run reaches {name:?}")),
            _ => warn(format!("{location}: no run was found that reaches {name:?}")),
        }
    }
}
