//! Arguments that a kernel can run on, found by trying random ones in the interpreter.

use gatesmith_frontend::kernel::{Ending, Kernel, Machine, Parameter};
use gatesmith_frontend::numbers::{Element, Numbers};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::dae::Launch;
use crate::dae::plan::Plan;

/// The work-items in the test of a small kernel.
pub(crate) const MOST_ITEMS: u64 = 72;
/// A larger group gets no more time.
const MOST_IN_GROUP: u64 = 1024;
/// Bounds the time that the longest attempts take.
const MOST_OPERATIONS: u64 = 1 << 24;
/// A buffer has no more bytes than this for each item, so one of large structs has fewer items.
const ITEM_BYTES: usize = 16;

/// How hard to try. Each is for a kernel that nothing before it suits.
#[derive(Clone, Copy)]
struct Effort {
    /// For each bound on the numbers.
    attempts: usize,
    /// The items in a buffer.
    length: usize,
    /// For each work-item.
    iterations: u64,
}

const EFFORTS: [Effort; 3] = [
    Effort { attempts: 6, length: 4096, iterations: 12 },
    Effort { attempts: 6, length: 4096, iterations: 200 },
    Effort { attempts: 2, length: 1 << 16, iterations: 1000 },
];

/// Arguments, and how a run on them ends.
pub(crate) struct Case {
    pub before: Machine,
    pub after: Ending,
    /// No more loop iterations than this are run.
    pub iterations: u64,
}

impl Case {
    fn changes(&self) -> usize {
        let bytes = self.before.memory.iter().zip(&self.after.memory);
        bytes.filter(|(before, after)| before != after).count()
            + usize::from(self.after.result != 0)
    }
}

/// Random arguments in which whole numbers stay below `bound`, so that they may serve as indices.
/// If it `has_ends`, some in the buffers are -1, which ends a list.
fn invent(
    random: &mut ChaCha8Rng,
    kernel: &Kernel,
    length: usize,
    bound: u64,
    has_ends: bool,
) -> Launch {
    let mut number = |element: Element, is_scalar: bool| match element {
        Element::F32 => (random.random_range(-700..1300) as f32 / 100.0).to_bits().into(),
        Element::F64 => (f64::from(random.random_range(-700..1300)) / 100.0).to_bits(),
        _ if is_scalar => random.random_range(bound / 2..bound) % (1 << (8 * element.bytes() - 1)),
        _ if has_ends && random.random_ratio(1, 8) => u64::MAX,
        _ => random.random_range(0..bound),
    };
    let rows = if kernel.dimensions() > 1 { bound.min(4) } else { 1 };
    let planes = if kernel.dimensions() > 2 { bound.min(2) } else { 1 };
    let wanted = [(bound / rows / planes).max(1), rows, planes];
    let group = kernel.group_size().unwrap_or([1; 3]);
    let size = [0, 1, 2].map(|at| (wanted[at] as u32).next_multiple_of(group[at]));
    let mut launch = Launch::default().global_size(&size[..kernel.dimensions()]);
    for Parameter { name, is_buffer, layout, .. } in kernel.parameters() {
        if let Some(bytes) = kernel.local_bytes(name) {
            launch = launch.local(name, bytes);
            continue;
        }
        let count = length.min(ITEM_BYTES * length / layout.bytes()) * layout.numbers();
        let element_at = |index| {
            let (_, element) = layout.locate(index);
            element
        };
        launch = if *is_buffer {
            let numbers = (0..count).map(|index| number(element_at(index), false));
            launch.buffer(name, Numbers::from_bits(layout.clone(), numbers))
        } else {
            launch.scalar(name, number(element_at(0), true))
        };
    }
    launch
}

/// The cases that end soon and stay within their buffers.
fn attempts(plan: &Plan, items: u64, effort: Effort, seed: u64) -> impl Iterator<Item = Case> {
    let kernel = &plan.kernel;
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let body_lengths = plan.graph.loops.iter().map(|body| body.members.len() as u64);
    let longest_body = body_lengths.max().unwrap_or(0);
    // Loops of a fixed length take as long with few work-items.
    let group = kernel.group_size().map_or(1, |sizes| sizes.map(u64::from).iter().product());
    let allowed = items.max(MOST_ITEMS).max(group.min(MOST_IN_GROUP));
    let affordable = (MOST_OPERATIONS / longest_body.max(1)).max(allowed * EFFORTS[1].iterations);
    let iterations = affordable.min(allowed * effort.iterations);
    let bounds = [items, 12, 4, 2, 1].into_iter();
    let bounds = bounds.flat_map(move |bound| vec![bound.min(items); effort.attempts]);
    bounds.zip([false, true].into_iter().cycle()).filter_map(move |(bound, has_ends)| {
        let before =
            invent(&mut random, kernel, effort.length, bound, has_ends).machine(kernel).ok()?;
        let copies = u64::from(plan.shaping.units);
        if copies > 1 && kernel.depends_on_units(&plan.graph, &before, copies * iterations) {
            return None;
        }
        let mut after = before.clone();
        // The order of a sum's terms is then the hardware's to choose.
        let result = if plan.shaping.fast_math {
            kernel.interpret_graph(&plan.graph, &mut after, iterations)?
        } else {
            kernel.interpret(&mut after, iterations)?
        };
        Some(Case { before, after: Ending { memory: after.memory, result }, iterations })
    })
}

pub(crate) fn has_any(plan: &Plan, items: u64, seed: u64) -> bool {
    EFFORTS.into_iter().any(|effort| attempts(plan, items, effort, seed).next().is_some())
}

/// The cases of the least effort that has any, with those that change most first.
pub(crate) fn best(plan: &Plan, items: u64, seed: u64) -> Vec<Case> {
    let mut batches =
        EFFORTS.into_iter().map(|effort| attempts(plan, items, effort, seed).collect());
    let mut cases = batches.find(|cases: &Vec<Case>| !cases.is_empty()).unwrap_or_default();
    cases.sort_by_cached_key(|case| std::cmp::Reverse(case.changes()));
    cases
}
