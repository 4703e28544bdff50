//! `gatesmith alu plan`.

use std::path::PathBuf;

use gatesmith_frontend::loops::{self, Dependence, Function, Statement};
use gatesmith_tools::write_whole;
use serde_json::{Value, json};

use super::Subject;
use crate::Result;
use crate::cli::output::{self, Output, rounded};
use crate::designs::alu::{AluError, Cutset, Plan};

#[derive(clap::Args)]
pub(crate) struct Explain {
    #[command(flatten)]
    subject: Subject,
    /// Write the dependence graph for Graphviz
    #[arg(long, value_name = "FILE")]
    dot: Option<PathBuf>,
}

impl Explain {
    pub(crate) fn run(&self, output: Output) -> Result<()> {
        let plan = self.subject.plan(&self.subject.flags.options()?, &self.subject.sizes())?;
        for assumption in plan.assumptions(&self.subject.sizes()) {
            // Here the sizes are among the function's arguments.
            output::warn(assumption.replace("`.sizes`", "--arg"));
        }
        let source = &plan.source;
        let dependences = loops::dependences(source, &source.statements).map_err(AluError::from)?;
        if let Some(path) = &self.dot {
            write_whole(path, loops::graphviz(source, &dependences))?;
        }
        let levels = loops::levels(source.statements.len(), &dependences);
        let statement = |(statement, level): (&Statement, usize)| {
            let label = statement.label();
            let text = source.text(statement);
            json!({ "statement": label, "line": statement.line, "level": level, "text": text })
        };
        let statements = Vec::from_iter(source.statements.iter().zip(levels).map(statement));
        if !output.json {
            return explain(&plan, &statements, &dependences, output);
        }
        output.show(&json!({
            "pass1": plan.pass1,
            "cutsets": plan.cutsets,
            "cost": plan.cost,
            "sequential_cost": plan.sequential_cost,
            "speed_up": plan.speed_up(),
            "sizes": plan.sizes(),
            "statements": statements,
            "dependences": Vec::from_iter(dependences.iter().map(|found| edge(source, found))),
            "transformations": plan.transformations,
            "transformed": plan.transformed.listing(),
            "decisions": plan.decisions,
        }))
    }
}

fn edge(function: &Function, dependence: &Dependence) -> Value {
    json!({
        "from": function.statements[dependence.from].label(),
        "to": function.statements[dependence.to].label(),
        "kind": dependence.kind,
        "variable": function.variables[dependence.variable].name,
        "distance": dependence.distance,
    })
}

fn section(title: &str, lines: &[String]) -> Result<()> {
    match lines {
        [] => Ok(()),
        _ => output::line(format!("\n{title}:\n  {}", lines.join("\n  "))),
    }
}

fn explain(plan: &Plan, statements: &[Value], edges: &[Dependence], output: Output) -> Result<()> {
    let source = &plan.source;
    let edge = |edge: &Dependence| {
        let [from, to] = [edge.from, edge.to].map(|end| source.statements[end].label());
        format!("{from} -> {to}: {}", edge.describe(source))
    };
    output.show(&statements)?;
    section("dependences, with their distances", &Vec::from_iter(edges.iter().map(edge)))?;
    section("transformations", &plan.transformations)?;
    let transformed = plan.transformed.listing();
    if transformed != source.listing() {
        section("before fission", &transformed)?;
    }
    section("decisions", &plan.decisions)?;

    let row = |cutset: &Cutset| {
        json!({
            "cutset": loops::brief(&cutset.statements),
            "configuration": cutset.configuration.to_string(),
            "reconfiguration": rounded(2, cutset.reconfiguration),
            "execution": rounded(2, cutset.execution),
        })
    };
    output::line("")?;
    output.show(&Vec::from_iter(plan.cutsets.iter().map(row)))?;
    let [cost, sequential, speed_up] =
        [plan.cost, plan.sequential_cost, plan.speed_up()].map(|it| rounded(2, it));
    output::line(format!(
        "\ncost {cost}, against {sequential} on one sequential ALU: a speed-up of {speed_up}"
    ))
}
