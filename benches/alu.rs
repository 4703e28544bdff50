//! The configurable ALU's figures. Arguments choose among `reconfiguring`, `dram`, `gap` and `scaling`.

#[path = "../tests/alu/loops.rs"]
mod loops;

use std::time::Instant;

use gatesmith::designs::accelerator::{Accelerator, AcceleratorLink, SimCarrier};
use gatesmith::designs::alu::{
    Configuration, Costs, Driver, Fabric, Heuristic, Operator, Plan, PlanOptions,
};
use gatesmith::designs::link::Link;
use gatesmith::designs::memory::Timing;
use gatesmith::prelude::*;
use loops::Case;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn options(heuristic: Heuristic, costs: Costs) -> PlanOptions {
    let mut options = PlanOptions::default();
    (options.heuristic, options.costs) = (heuristic, costs);
    options
}

/// The cycles of a simulated run. From the banks, none depends on the arguments.
fn simulate(plan: &Plan, fabric: &Fabric, driver: &mut Driver<impl Link>) -> Result<u64> {
    let program = plan.compile(fabric)?;
    let variables = program.variables().iter();
    let others = variables.filter(|variable| !plan.sizes().contains_key(&variable.name));
    let ones = others.map(|variable| (variable.name.clone(), vec![1; variable.length as usize]));
    Ok(driver.run(&program, &ones.collect())?.cycles)
}

/// A plan of one cutset, with so many multipliers, a divider if it `divides`, and the rest adders.
fn fixed(merged: &Plan, multipliers: u32, divides: bool) -> Option<Plan> {
    let adders = Fabric::default().cells() as u32 - multipliers - u32::from(divides);
    let configuration = Configuration::default()
        .with(Operator::Multiply, multipliers)
        .with(Operator::Divide, divides.into())
        .with(Operator::Add, adders);
    let mut plan = merged.clone();
    let [only] = &mut plan.cutsets[..] else { return None };
    let mut needed = only.configuration.operators();
    let serves =
        needed.all(|operator| operator == Operator::Subtract || configuration[operator] > 0);
    only.configuration = configuration;
    serves.then_some(plan)
}

/// Each example as planned, under its own best fixed configuration, and under the best for all.
fn reconfiguring() -> Result {
    let fabric = Fabric::default();
    let circuit = elaborate(&fabric)?;
    let mut sim = Sim::new(&circuit, Engine::Native)?;
    let driver = &mut Driver::new(&fabric, &mut sim, circuit.io())?;
    let six = vec![Case::fixture("six", &[])];
    let cases =
        [loops::livermore(256), loops::everyday(1000), loops::realistic(1000, 64), six].concat();
    let costs = Costs::of_fabric(&fabric);
    let merging = options(Heuristic::Match, costs.clone().with_reconfiguration(1e9)?);
    let merged = Vec::from_iter(cases.iter().map(|case| case.plan(&merging)));
    let predicted =
        |plan: &Plan| plan.compile(&fabric).map_or(u64::MAX, |it| it.predicted_cycles());

    let counts = 1..fabric.cells() as u32 - 1;
    let log_cycles = |&multipliers: &u32| -> f64 {
        let plans = merged.iter().filter_map(|plan| fixed(plan, multipliers, true));
        plans.map(|plan| (predicted(&plan) as f64).ln()).sum()
    };
    let common = counts.min_by(|a, b| log_cycles(a).total_cmp(&log_cycles(b))).ok_or("no cells")?;
    println!(
        "| loop | cutsets | cycles | best fixed for it | {common} multipliers for all | paper's costs |"
    );
    println!("|---|---|---|---|---|---|");
    let mut logs = [0.0; 3];
    for (case, merged) in cases.iter().zip(&merged) {
        let planned = case.plan(&options(Heuristic::Optimal, costs.clone()));
        let shapes =
            (0..fabric.cells() as u32 - 1).flat_map(|count| [(count, false), (count, true)]);
        let own = shapes
            .filter_map(|(count, divides)| fixed(merged, count, divides))
            .min_by_key(predicted);
        let rivals = [own, fixed(merged, common, true), Some(case.plan(&PlanOptions::default()))];
        let cycles = simulate(&planned, &fabric, driver)?;
        print!("| `{}` | {} | {cycles} |", case.name, planned.cutsets.len());
        for (rival, log) in rivals.iter().zip(&mut logs) {
            let rival = rival.as_ref().ok_or("the cutsets did not merge")?;
            let theirs = simulate(rival, &fabric, driver)?;
            *log += (theirs as f64 / cycles as f64).ln() / cases.len() as f64;
            print!(" {theirs} |");
        }
        println!();
    }
    let [own, common, paper] = logs.map(f64::exp);
    println!("| geometric mean | | 1 | {own:.3} | {common:.3} | {paper:.3} |");
    Ok(())
}

/// Cycles an element, for vectors that are far longer than the banks.
fn dram() -> Result {
    const ELEMENTS: i32 = 100_000;
    let fabric = Fabric::default().with_dram(true);
    let native = SimOptions::new(Engine::Native);
    let carrier = SimCarrier::start(&Accelerator::new(&fabric)?, &native, 1 << 23, Timing::Dram)?;
    let driver = &mut Driver::over(&fabric, AcceleratorLink::open(carrier, &fabric)?);
    println!("| loop | from the banks | from DRAM |\n|---|---|---|");
    for name in ["sum", "dot", "hydro"] {
        let case = Case::fixture(name, &[("n", ELEMENTS)]);
        let plan = case.plan(&options(Heuristic::Match, Costs::of_fabric(&fabric)));
        let cycles = [plan.cost, simulate(&plan, &fabric, driver)? as f64];
        let [own, slowed] = cycles.map(|cycles| cycles / f64::from(ELEMENTS));
        println!("| `{name}` | {own:.2} | {slowed:.2} |");
    }
    Ok(())
}

/// How much more the heuristics cost than the search, over 200 loops of 2 to 12 statements.
fn gap() -> Result {
    let mut gaps = [Vec::new(), Vec::new()];
    let mut complete = 0;
    let mut slowest = 0f64;
    for seed in 0..200 {
        let case = loops::random(seed, 2 + seed as usize % 11, 100);
        let start = Instant::now();
        let best = case.plan(&options(Heuristic::Optimal, Costs::default()));
        slowest = slowest.max(start.elapsed().as_secs_f64());
        complete += usize::from(best.decisions[0].contains("and all "));
        for (gaps, heuristic) in gaps.iter_mut().zip([Heuristic::Match, Heuristic::Space]) {
            let cost = case.plan(&options(heuristic, Costs::default())).cost;
            gaps.push(if cost == best.cost { 0.0 } else { 100.0 * (cost / best.cost - 1.0) });
        }
    }
    for (mut gaps, name) in gaps.into_iter().zip(["match", "space"]) {
        gaps.sort_by(f64::total_cmp);
        let mean = gaps.iter().sum::<f64>() / 200.0;
        let least = gaps[0];
        let median = gaps[100];
        let most = gaps[199];
        println!(
            "{name}: mean {mean:.1}%, least {least:.1}%, median {median:.1}%, most {most:.1}%"
        );
    }
    println!("{complete} searches took every configuration; the slowest took {slowest:.1} s");
    Ok(())
}

fn scaling() -> Result {
    let cases = [1000, 10_000].map(loops::long);
    let mut best = [f64::INFINITY; 2];
    for _ in 0..5 {
        for (best, case) in best.iter_mut().zip(&cases) {
            let start = Instant::now();
            case.plan(&PlanOptions::default());
            *best = best.min(start.elapsed().as_secs_f64());
        }
    }
    let [short, long] = best;
    println!("1,000 statements: {short:.3} s; 10,000: {long:.3} s; {:.1} times", long / short);
    Ok(())
}

fn main() -> Result {
    let chosen = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    let names = ["reconfiguring", "dram", "gap", "scaling"];
    let parts = [reconfiguring, dram, gap, scaling].into_iter().zip(names);
    parts
        .filter(|(_, name)| chosen.is_empty() || chosen.iter().any(|word| word == name))
        .try_for_each(|(part, _)| part())
}
