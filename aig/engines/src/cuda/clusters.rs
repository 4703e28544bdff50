//! The plan for one stimulus: a block for each cluster, with its values in shared memory.
#![allow(missing_docs)]

use gatesmith_frontend::aiger::plan::{Goal, Network, Node, Partition};

use super::tile::Gpu;

/// The most shared memory that an operation takes: its instruction, the end of a level, its
/// result and three imported operands.
const BYTES_PER_OPERATION: usize = 8 + 4 + 4 + 3 * 4;
/// A block does about this many operations in the time that all blocks take to meet.
const BARRIER: usize = 4096;

/// Global values lie in two banks, which swap in each cycle. A bank holds the inputs, the observed
/// literals, the latches, and then what one stage passes to another.
#[derive(Debug)]
pub struct Clusters {
    pub stages: usize,
    pub blocks: usize,
    /// The words in a bank: a power of two.
    pub bank: u32,
    /// For each stage and block: where its words start in `code`, and how many instructions,
    /// levels, imports and exports it has. Last, how many levels there are up to the last that is
    /// wider than a warp.
    pub table: Vec<[u32; 6]>,
    /// An instruction is three 16-bit operands and a table, in two words. An operand counts through
    /// false, the imports and the results. An export is a result and a global address.
    pub code: Vec<u32>,
    /// Each block has room for the code of all its stages, and keeps it from cycle to cycle.
    pub is_resident: bool,
}

impl Clusters {
    pub fn new(network: &Network, gpu: Gpu) -> Self {
        let capacity =
            ((gpu.shared_bytes - 4) / BYTES_PER_OPERATION).min(usize::from(u16::MAX) / 4);
        let goal = Goal { clusters: gpu.multiprocessors, barrier: BARRIER, capacity };
        let stages = Partition::new(network, goal).stages;
        let blocks = stages.iter().map(Vec::len).max().unwrap_or(1);
        let (bank, addresses) = addresses(network, &stages);
        // Even a cycle with nothing to compute needs its barrier.
        let table = vec![[0; 6]; stages.len().max(1) * blocks];
        let stage_count = stages.len().max(1);
        let code = Vec::new();
        let mut plan = Self { stages: stage_count, blocks, bank, table, code, is_resident: true };
        let mut encoder = Encoder {
            network,
            addresses,
            exported: vec![false; network.size()],
            scratch: vec![0; network.size()],
        };
        for (stage, clusters) in stages.into_iter().enumerate() {
            for (block, ops) in clusters.into_iter().enumerate() {
                plan.table[stage * blocks + block] = encoder.encode(ops, &mut plan.code);
            }
        }
        plan.is_resident = plan.shared_bytes() <= gpu.shared_bytes;
        plan
    }

    /// The shared memory that the fullest block takes.
    pub fn shared_bytes(&self) -> usize {
        let values = |&[_, ops, _, imports, ..]: &[u32; 6]| 1 + imports + ops;
        let gates = |&[_, ops, levels, ..]: &[u32; 6]| 2 * ops + levels;
        let code = |row @ &[.., imports, exports, _]: &[u32; 6]| {
            (gates(row) + imports + 2 * exports).next_multiple_of(2) as usize
        };
        let of_block = |block: usize| {
            let rows = self.table[block..].iter().step_by(self.blocks);
            if self.is_resident {
                rows.clone().map(code).sum::<usize>() + rows.map(values).max().unwrap_or(0) as usize
            } else {
                rows.map(|row| gates(row) + values(row)).max().unwrap_or(0) as usize
            }
        };
        4 * (0..self.blocks).map(of_block).max().unwrap_or(1)
    }
}

/// Turns clusters into code, one after another.
struct Encoder<'a> {
    network: &'a Network,
    addresses: Vec<Option<u32>>,
    /// The nodes that an earlier cluster has computed too.
    exported: Vec<bool>,
    /// A number for each node, which is zero between clusters.
    scratch: Vec<u32>,
}

impl Encoder<'_> {
    /// Adds a cluster to `code`, and returns its row of [`Clusters::table`].
    fn encode(&mut self, mut ops: Vec<Node>, code: &mut Vec<u32>) -> [u32; 6] {
        let start = code.len();
        let (mut imports, level_ends) = arrange(self.network, &mut ops, &mut self.scratch);
        imports.sort_unstable_by_key(|&node| self.addresses[node as usize]);
        self.add_instructions(&imports, &ops, code);
        let exports = self.exports(&ops);
        code.extend(&level_ends);
        code.extend(imports.iter().filter_map(|&node| self.addresses[node as usize]));
        code.extend(exports.as_flattened());
        [start, ops.len(), level_ends.len(), imports.len(), exports.len(), wide_levels(&level_ends)]
            .map(|count| count as u32)
    }

    fn add_instructions(&mut self, imports: &[Node], ops: &[Node], code: &mut Vec<u32>) {
        for (place, &node) in (1..).zip(imports.iter().chain(ops)) {
            self.scratch[node as usize] = place;
        }
        for op in ops.iter().map(|&node| self.network.op(node)) {
            let [a, b, c] = op.operands.map(|operand| self.scratch[operand as usize]);
            code.extend([a | b << 16, c | u32::from(op.table.0) << 16]);
        }
        for &node in imports.iter().chain(ops) {
            self.scratch[node as usize] = 0;
        }
    }

    /// Only the first cluster to compute a value exports it.
    fn exports(&mut self, ops: &[Node]) -> Vec<[u32; 2]> {
        let mut exports = Vec::new();
        for (result, &node) in (0..).zip(ops) {
            let is_first = !std::mem::replace(&mut self.exported[node as usize], true);
            if is_first && let Some(address) = self.addresses[node as usize] {
                exports.push([result, address]);
            }
        }
        exports.sort_unstable_by_key(|&[_, address]| address);
        exports
    }
}

fn wide_levels(ends: &[u32]) -> usize {
    let width = |level: usize| ends[level] - level.checked_sub(1).map_or(0, |before| ends[before]);
    (0..ends.len()).rfind(|&level| width(level) > 32).map_or(0, |last| last + 1)
}

/// The size of a bank, and the global address of each node that has one.
fn addresses(network: &Network, stages: &[Vec<Vec<Node>>]) -> (u32, Vec<Option<u32>>) {
    let mut crosses = vec![false; network.size()];
    for cluster in stages.iter().flatten() {
        for node in cluster.iter().flat_map(|&op| network.operands(op)) {
            crosses[node as usize] |= cluster.binary_search(&node).is_err();
        }
    }
    for &node in &network.next_state {
        crosses[node as usize] = false;
    }
    let signals = network.inputs().chain(network.observed.iter().copied()).chain(network.latches());
    let crossing =
        stages.iter().flatten().flatten().copied().filter(|&node| crosses[node as usize]);
    let mut addresses = vec![None; network.size()];
    let mut end = 0u32;
    for node in signals.chain(crossing) {
        if addresses[node as usize].is_none() {
            addresses[node as usize] = Some(end);
            end += 1;
        }
    }
    let bank = end.next_power_of_two();
    for (latch, &next) in network.latches().zip(&network.next_state) {
        addresses[next as usize] = addresses[latch as usize].map(|address| address ^ bank);
    }
    (bank, addresses)
}

/// Sorts a cluster by level. Returns what it reads from outside, and where each level ends.
/// `levels` is all zero before, and marks the cluster's operations after.
fn arrange(network: &Network, ops: &mut [Node], levels: &mut [u32]) -> (Vec<Node>, Vec<u32>) {
    let mut imports = Vec::new();
    for &node in ops.iter() {
        imports.extend(network.operands(node).filter(|&operand| levels[operand as usize] == 0));
        let deepest = network.operands(node).map(|operand| levels[operand as usize]).max();
        levels[node as usize] = 1 + deepest.unwrap_or(0);
    }
    imports.sort_unstable();
    imports.dedup();
    ops.sort_by_key(|&node| levels[node as usize]);
    let sizes = ops.chunk_by(|&a, &b| levels[a as usize] == levels[b as usize]).map(<[_]>::len);
    let ends = sizes.scan(0, |end, size| {
        *end += size as u32;
        Some(*end)
    });
    (imports, ends.collect())
}
