//! Cycles on the default fabric, which are the same on every machine.

use gatesmith::designs::alu::{Costs, Fabric};
use gatesmith::prelude::*;

use crate::loops::{Case, livermore};
use crate::support::{agree, options};

/// For each case: with the paper's costs, and with the fabric's.
fn cycles(cases: &[Case]) -> Vec<[u64; 2]> {
    let fabric = Fabric::default();
    let ways = [options(|_| ()), options(|o| o.costs = Costs::of_fabric(&fabric))];
    let runs = agree(cases, &ways, &fabric, Engine::Native);
    runs.iter().map(|runs| [runs[0].cycles, runs[1].cycles]).collect()
}

fn looped(body: &str) -> Case {
    let heading = "int f(int s, int a[], int b[], int c[])";
    Case::new(
        &format!("{heading} {{ for (int i = 3; i < 1003; i++) {{ {body} }} return s; }}"),
        &[],
    )
}

#[test]
fn a_loop_takes_what_its_ports_or_its_recurrence_allow() {
    // With the cycles for 1,000 iterations.
    let expected = [
        // Trees, at four loads a cycle.
        ("s += a[i];", 250),
        ("if (a[i] > s) s = a[i];", 250),
        ("s -= a[i] * b[i];", 500),
        // Operators chain, and so do statements.
        ("a[i] = (a[i] * s + b[i]) / c[i];", 1000),
        ("int t = a[i] - b[i]; if (t < 0) c[i] = -t; else c[i] = t;", 1000),
        // An adder's own result is there a cycle later, and a multiplier's after three.
        ("a[i] += a[i - 1];", 1000),
        ("a[i] *= a[i - 1];", 3000),
        ("a[i] *= a[i - 3];", 1000),
        // A bypass, in place of seven cycles through the memory.
        ("a[b[i] & 3] += c[i];", 3000),
    ];
    let found = cycles(&expected.map(|(body, _)| looped(body)));
    for ((body, least), [_, found]) in expected.into_iter().zip(found) {
        assert!((least..least + 60).contains(&found), "{body}: {found}");
    }
}

#[test]
fn a_sum_and_the_livermore_loops_are_quick_under_either_costs() {
    let found = cycles(&[livermore(256), vec![Case::fixture("sum", &[("n", 1024)])]].concat());
    for (found, most) in found.into_iter().zip([300, 300, 1300, 820, 300]) {
        assert!(found.iter().all(|&cycles| cycles <= most), "{found:?} against {most}");
    }
}
