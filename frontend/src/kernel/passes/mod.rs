//! From the graph of one work-item to that of the hardware, in small steps.
//!
//! Each pass makes a new graph that the interpreter runs to the same end.

mod addresses;
mod barriers;
mod bounds;
mod cache;
mod coalesce;
mod dependences;
mod extremes;
mod forward;
mod items;
mod lines;
mod memories;
mod narrow;
mod order;
mod promote;
mod range;
mod ranges;
mod rewrite;
mod settle;
mod share;
mod tables;
mod trips;
mod turns;
mod unroll;
mod windows;

pub(super) use range::WorkItems;
pub(super) use rewrite::inline;
pub(super) use settle::settle;
pub(super) use share::lock_numbers;

use super::Kernel;
use super::graph::Graph;

/// What a kernel's hardware is to be like.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Shaping {
    /// The iterations that a loop is to do at once.
    pub lanes: u32,
    /// The copies of the kernel that share out its work-items.
    pub units: u32,
    pub beat_bytes: u64,
    /// The terms of a sum of floats may be added in any order.
    pub fast_math: bool,
    pub has_caches: bool,
}

impl Shaping {
    /// With those that are interleaved.
    pub const MOST_LANES: u32 = 64;
    /// The most compute units.
    pub const MOST_UNITS: u32 = 64;
}

impl Default for Shaping {
    fn default() -> Self {
        Self { lanes: 1, units: 1, beat_bytes: 64, fast_math: false, has_caches: true }
    }
}

pub(super) struct Pass {
    pub name: &'static str,
    pub run: fn(&Graph, &Kernel, &Shaping) -> Graph,
}

/// These give the kernel's meaning as one nest of loops, which is what is analysed.
pub(super) const FOR_MEANING: [Pass; 5] = [
    Pass { name: "share buffers", run: |graph, _, shaping| share::among(graph, shaping.units) },
    Pass { name: "separate memories", run: |graph, _, _| memories::separate(graph) },
    Pass { name: "check bounds", run: |graph, _, _| bounds::add_checks(graph) },
    Pass { name: "copy tables", run: |graph, _, _| tables::look_up(graph) },
    Pass {
        name: "loop over work-items",
        run: |graph, kernel, _| match kernel.range.cooperate {
            true => barriers::split(graph, &kernel.range),
            false => items::wrap(graph, &kernel.range),
        },
    },
];

/// These follow, and make its hardware fast.
pub(super) const FOR_SPEED: [Pass; 11] = [
    FORWARD,
    Pass { name: "promote to registers", run: |graph, _, _| promote::to_registers(graph) },
    Pass { name: "unroll short loops", run: |graph, _, _| unroll::short_loops(graph) },
    FORWARD,
    Pass {
        name: "add caches",
        run: |graph, kernel, shaping| cache::add_caches(graph, shaping, &kernel.parameters),
    },
    Pass { name: "slide windows", run: |graph, _, _| windows::slide(graph) },
    Pass { name: "buffer rows", run: |graph, _, shaping| lines::buffer_rows(graph, shaping) },
    Pass { name: "add lanes", run: |graph, _, shaping| unroll::lanes(graph, shaping) },
    Pass { name: "coalesce", run: |graph, _, shaping| coalesce::into_blocks(graph, shaping) },
    Pass { name: "order accesses", run: |graph, _, _| order::order_accesses(graph) },
    Pass { name: "narrow", run: |graph, _, _| narrow::operations(graph) },
];

const FORWARD: Pass =
    Pass { name: "forward", run: |graph, _, _| forward::within_iterations(graph) };

/// What a function of the library needs, which has tables but no work-items and stays in bounds.
pub(super) fn for_function(graph: &Graph) -> Graph {
    let graph = tables::look_up(&memories::separate(graph));
    items::wrap(&narrow::factors(&graph), &WorkItems::default())
}
