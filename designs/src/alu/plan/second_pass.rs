//! Pass 2: merges neighbours where that costs no more than reconfiguring between them.

use super::allocation::{Choice, Curves};
use super::on_fabric;
use super::problem::{Group, Problem, rounded};

/// The cutset that later ones may still join.
struct Open {
    group: Group,
    /// The number that pass 1 gave its first part.
    first: usize,
    curves: Curves,
    time: f64,
}

pub(crate) fn merge(
    problem: &Problem,
    groups: &[Group],
    decisions: &mut Vec<String>,
) -> Vec<Group> {
    let mut incoming = groups.iter().zip(1..).map(|(group, first)| Open {
        group: group.clone(),
        first,
        curves: Curves::of(problem, &group.tasks),
        time: problem.time(&group.tasks, group.configuration),
    });
    let Some(mut open) = incoming.next() else { return Vec::new() };
    let mut closed = Vec::new();
    for next in incoming {
        let old = Some(open.group.configuration);
        let change = problem.change(old, next.group.configuration, open.time);
        let [before, after, between] = [open.time, next.time, change].map(rounded);
        let apart = format!("{before} + {after} + {between} to reconfigure");
        let pair = match (open.first, next.first) {
            (first, last) if first + 1 == last => format!("cutsets {first} and {last}"),
            (first, last) => format!("cutsets {first}-{} and {last}", last - 1),
        };
        let curves = open.curves.plus(&next.curves);
        let together = match problem.options.costs.fabric() {
            Some(_) => {
                on_fabric::fastest(problem, &[&open.group.tasks[..], &next.group.tasks].concat())
            }
            None => curves.fastest(problem),
        };
        let outcome = match together {
            Some(Choice { configuration, time, .. }) if time <= open.time + next.time + change => {
                open.group.tasks.extend(next.group.tasks);
                open.group.configuration = configuration;
                open.curves = curves;
                open.time = time;
                format!("merge: {} under {configuration}, against {apart}", rounded(time))
            }
            together => {
                closed.push(std::mem::replace(&mut open, next).group);
                match together {
                    Some(Choice { configuration, time, .. }) => {
                        let time = rounded(time);
                        format!("stay apart: {apart}, against {time} under {configuration}")
                    }
                    None => "stay apart: their operators do not fit together".into(),
                }
            }
        };
        decisions.push(format!("pass 2: {pair} {outcome}"));
    }
    closed.push(open.group);
    closed
}
