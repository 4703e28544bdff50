//! Random netlists over every operator, memory, edge, reset and pad: the engines and an
//! independent model agree, and every tool takes the Verilog without a warning.
//!
//! `GATESMITH_NETLISTS=0..10000` chooses other seeds than the usual sample.

mod batch;
#[path = "../common/mod.rs"]
mod common;
mod compiled;
mod hardware;
mod model;
mod operators;
mod pad_hardware;
mod pad_model;
mod pads;
mod recipe;

use std::ops::Range;

use batch::{BATCH, Batch, Simulator};
use common::assert_clean;
use gatesmith::prelude::*;
use pads::Style;
use recipe::{Edge, Kind, Recipe, Signal};

const SAMPLE: Range<u64> = 0..100;

fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(chosen) = std::env::var("GATESMITH_NETLISTS") else { return usual };
    let (first, end) = chosen.split_once("..").expect("a range such as 0..10000");
    first.parse().unwrap()..end.parse().unwrap()
}

fn batches(seeds: Range<u64>) -> impl Iterator<Item = Batch> {
    let firsts = seeds.clone().step_by(BATCH as usize);
    firsts.map(move |first| Batch::new(first..seeds.end.min(first + BATCH)))
}

#[test]
fn the_engines_agree_with_the_model() {
    use Simulator::*;
    let simulators = [Interpreter, Compiled(0), Verilator, Icarus];
    let mut disagreements = Vec::new();
    for batch in batches(seeds(SAMPLE)) {
        for found in simulators.iter().filter_map(|&simulator| batch.compare(simulator)) {
            let folder = format!("{}/netlists{}", env!("CARGO_TARGET_TMPDIR"), disagreements.len());
            Project::new(&batch.circuit).emit(&folder).unwrap();
            eprintln!("{found}; see {folder}");
            disagreements.push(found);
        }
    }
    assert_eq!(disagreements, [""; 0]);
}

#[test]
fn every_tool_takes_the_verilog() {
    batches(seeds(SAMPLE)).for_each(|batch| assert_clean(&batch.circuit));
}

#[test]
fn writing_the_verilog_and_importing_it_changes_no_result() {
    for batch in batches(seeds(SAMPLE)) {
        assert_eq!(batch.imported().compare(Simulator::Interpreter), None);
    }
}

#[test]
fn many_more_agree_on_the_interpreter() {
    for batch in batches(seeds(1_000_000..1_001_000)) {
        assert_eq!(batch.compare(Simulator::Interpreter), None);
    }
}

#[test]
fn machine_code_takes_over_at_any_edge() {
    for (batch, edges) in batches(seeds(2_000_000..2_000_100)).zip([1, 3, 0].into_iter().cycle()) {
        assert_eq!(batch.compare(Simulator::Compiled(edges)), None);
    }
}

#[test]
fn the_sample_has_every_operator_memory_and_reset() {
    let mut seen = std::collections::HashSet::new();
    for recipe in batches(SAMPLE).flat_map(|batch| batch.recipes) {
        seen.insert(format!("{:?}", recipe.reset.kind));
        for signal in recipe.signals.iter().filter(|signal| signal.width > 0) {
            seen.extend(match signal.kind {
                Kind::Operator(row, ..) => Some(row.to_string()),
                Kind::ReadAsync { .. } => Some("async".to_owned()),
                Kind::ReadSync { collision, .. } => Some(format!("{collision:?}")),
                _ => None,
            });
        }
    }
    assert_eq!(seen.len(), operators::OPERATORS.len() + 4 + 5);
}

/// Changes the recipes once their hardware is built, so that the two must differ.
#[track_caller]
fn is_caught(fault: impl Fn(&mut Recipe)) {
    let differs = |mut batch: Batch| {
        batch.recipes.iter_mut().for_each(&fault);
        batch.compare(Simulator::Interpreter).is_some()
    };
    assert!(batches(BATCH..5 * BATCH).any(differs));
}

#[track_caller]
fn is_caught_in_signals(fault: impl Fn(&mut Signal)) {
    is_caught(|recipe| recipe.signals.iter_mut().for_each(&fault));
}

#[test]
fn a_swapped_operand_is_caught() {
    is_caught_in_signals(|signal| {
        if let Kind::Operator(0..11, operands, 0..30) = &mut signal.kind {
            operands.swap(1, 2);
        }
    });
}

#[test]
fn a_reset_that_waits_for_an_edge_is_caught() {
    for kind in [ResetKind::AsyncHigh, ResetKind::AsyncLow] {
        is_caught(|recipe| {
            if recipe.reset.kind == kind {
                recipe.reset.kind = ResetKind::SyncHigh;
            }
        });
    }
    is_caught_in_signals(|signal| {
        if let Kind::SynchronizedReset(terms) = &mut signal.kind {
            terms.truncate(1);
        }
    });
}

#[test]
fn the_wrong_edge_is_caught() {
    is_caught(|recipe| recipe.memories.iter_mut().for_each(|ram| ram.edge = None));
    let is_register = |kind: &Kind| matches!(kind, Kind::Register { .. });
    let is_read = |kind: &Kind| matches!(kind, Kind::ReadSync { .. });
    for is_chosen in [is_register, is_read] {
        is_caught_in_signals(|signal| {
            if is_chosen(&signal.kind) {
                signal.edge = Some(Edge::Rising);
            }
        });
    }
}

#[test]
fn a_lost_driver_or_pull_is_caught() {
    let faults: [fn(&mut pads::PadRecipe); 3] = [
        |pad| pad.drivers.truncate(1),
        |pad| pad.drivers.retain(|driver| !matches!(driver.style, Style::Instance { .. })),
        |pad| pad.pulls.fill(None),
    ];
    for fault in faults {
        for is_port in [false, true] {
            is_caught_in_signals(|signal| match &mut signal.kind {
                Kind::Pad(pad) if pad.is_port == is_port => fault(pad),
                _ => {}
            });
        }
    }
}
