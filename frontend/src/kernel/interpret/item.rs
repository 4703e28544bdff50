//! One work-item on its way through a graph.

use rustc_hash::FxHashMap;

use super::{Machine, Memories, Run};
use crate::kernel::evaluate::Number;
use crate::kernel::graph::{
    Graph, Memory, MemoryKind, Narrowing, Op, Query, ROOT, Scope, Shared, Sharing, Site, Value,
    mask,
};

/// Further inputs are tokens.
const MOST_INPUTS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stop {
    Barrier(Value),
    /// Another compute unit may have a turn.
    Pause,
    End,
}

pub(super) struct Item {
    /// Its place in the range, without the offset.
    number: [u32; 3],
    bits: Vec<u64>,
    /// The open loops, the outermost first.
    path: Vec<Position>,
    private: Memories,
    /// The elements of each value that has several.
    blocks: FxHashMap<Value, Vec<u64>>,
}

struct Position {
    scope: Scope,
    /// The member that comes next.
    next: usize,
}

impl Item {
    pub(super) fn new(graph: &Graph, number: [u32; 3]) -> Self {
        let path = vec![Position { scope: ROOT, next: 0 }];
        Self {
            number,
            bits: vec![0; graph.nodes.len()],
            path,
            private: Memories::default(),
            blocks: FxHashMap::default(),
        }
    }

    pub(super) fn bits(&self, value: Value) -> u64 {
        self.bits[value.index()]
    }

    pub(super) fn resume(&mut self, run: &mut Run) -> Option<Stop> {
        let graph = run.graph;
        while let Some(position) = self.path.last_mut() {
            let scope = position.scope;
            let body = &graph.loops[scope];
            let Some(&member) = body.members.get(position.next) else {
                run.iterations_left = run.iterations_left.checked_sub(1)?;
                self.path.pop();
                if body.node.is_some_and(|node| self.bits(graph[node].inputs[0]) != 0) {
                    self.start_iteration(graph, scope, false);
                }
                continue;
            };
            position.next += 1;
            let node = &graph[member];
            match node.op {
                Op::Loop(inner) => self.start_iteration(graph, inner, true),
                Op::Barrier if self.bits(node.inputs[0]) != 0 => {
                    return Some(Stop::Barrier(member));
                }
                Op::Shared(Shared::Lock(_) | Shared::Unlock(_))
                    if self.is_contending(graph, member) =>
                {
                    if !run.use_lock(node.op, self.bits(node.inputs[1])) {
                        self.path.last_mut()?.next -= 1;
                        run.iterations_left = run.iterations_left.checked_sub(1)?;
                    }
                    return Some(Stop::Pause);
                }
                Op::Shared(_) if self.is_contending(graph, member) => {
                    self.bits[member.index()] = self.compute(run, member)? & mask(node.width);
                    return Some(Stop::Pause);
                }
                Op::Barrier | Op::Carried(_) | Op::Token | Op::Fence(_) | Op::Hazard(_) => {}
                _ => self.bits[member.index()] = self.compute(run, member)? & mask(node.width),
            }
        }
        Some(Stop::End)
    }

    /// Whether an operation on what is shared happens, and is one that other units may wait for.
    fn is_contending(&self, graph: &Graph, shared: Value) -> bool {
        graph.has_all_items
            && self.bits(graph[shared].inputs[0]) != 0
            && graph.site(shared).sharing != Some(Sharing::Plain)
    }

    /// Sets the values that a loop carries, all at once, since one may be another's input.
    fn start_iteration(&mut self, graph: &Graph, scope: Scope, is_first: bool) {
        let mut updates = Vec::new();
        for &member in &graph.loops[scope].members {
            if graph[member].op == Op::Carried(scope) {
                updates.push((member, self.bits(graph[member].inputs[usize::from(!is_first)])));
            }
        }
        for (member, bits) in updates {
            let node = &graph[member];
            let kept = node.narrowing.map_or(bits, |narrowing| narrowing.extended(bits));
            self.bits[member.index()] = kept & mask(node.width);
        }
        self.path.push(Position { scope, next: 0 });
    }

    fn compute(&mut self, run: &mut Run, value: Value) -> Option<u64> {
        let graph = run.graph;
        let node = &graph[value];
        let mut inputs = [Number::default(); MOST_INPUTS];
        for (number, &input) in inputs.iter_mut().zip(&node.inputs) {
            *number = Number { bits: self.bits(input), width: graph[input].width };
        }
        if let Some(narrowing @ Narrowing { bits: width, .. }) = node.narrowing {
            let [a, b, ..] = inputs.map(|input| Number { bits: input.bits & mask(width), width });
            return graph.evaluate(node.op, &[a, b], width).map(|bits| narrowing.extended(bits));
        }
        match (node.op, &inputs[..node.inputs.len().min(MOST_INPUTS)]) {
            (Op::Parameter(index), _) => Some(run.machine.values[index]),
            (Op::Size(index), _) => Some(run.machine.sizes[index]),
            (Op::Item(query, dimension), _) => Some(self.answer(run, query, dimension).into()),
            (Op::Address(memory), _) => Some(Memory::start(memory)),
            (Op::Final(_), [last]) => Some(last.bits),
            (Op::Check(_), [fails]) => (fails.bits == 0).then_some(0),
            (Op::Join, _) => {
                self.blocks
                    .insert(value, node.inputs.iter().map(|&input| self.bits(input)).collect());
                Some(0)
            }
            (Op::Lane(lane), _) => Some(self.blocks[&node.inputs[0]][lane as usize]),
            (op, [_, address, ..]) if op.is_access() && graph.site(value).block.is_some() => {
                self.access_block(run, value, address.bits).map(|()| 0)
            }
            (op, [enable, ..]) if op.is_access() && enable.bits == 0 => Some(0),
            (Op::Shared(shared), [enable, ..]) if enable.bits == 0 || !shared.is_access() => {
                Some(0)
            }
            (Op::Load | Op::Read(_) | Op::Shared(Shared::Load), [_, address, ..]) => {
                self.load(run, value, address.bits)
            }
            (Op::Store | Op::Write(_) | Op::Shared(Shared::Store), [_, address, data, ..]) => {
                self.store(run, value, address.bits, data.bits)
            }
            (Op::Shared(Shared::Update(atomic)), [_, address, operand, rest @ ..]) => {
                let old = self.load(run, value, address.bits)?;
                let expected = rest.first().map_or(0, |expected| expected.bits);
                self.store(run, value, address.bits, atomic.apply(old, operand.bits, expected))?;
                Some(old)
            }
            (op, inputs) => graph.evaluate(op, inputs, node.width),
        }
    }

    fn load(&mut self, run: &mut Run, access: Value, address: u64) -> Option<u64> {
        run.touch(access, address, None)?;
        let bytes = self.bytes(run, access, address)?;
        Some(bytes.iter().rfold(0, |high, &low| high << 8 | u64::from(low)))
    }

    fn store(&mut self, run: &mut Run, access: Value, address: u64, data: u64) -> Option<u64> {
        run.touch(access, address, Some(data))?;
        let bytes = self.bytes(run, access, address)?;
        bytes.copy_from_slice(&data.to_le_bytes()[..bytes.len()]);
        Some(0)
    }

    fn access_block(&mut self, run: &mut Run, access: Value, address: u64) -> Option<()> {
        let node = &run.graph[access];
        let site = run.graph.site(access);
        let mut loaded = Vec::new();
        for (lane, enable) in self.blocks[&node.inputs[0]].clone().into_iter().enumerate() {
            let address = address / site.bytes * site.bytes + lane as u64 * site.element_bytes();
            loaded.push(match (enable, node.op.writes()) {
                (0, _) => 0,
                (_, true) => {
                    self.store(run, access, address, self.blocks[&node.inputs[2]][lane])?
                }
                (_, false) => self.load(run, access, address)?,
            });
        }
        self.blocks.insert(access, loaded);
        Some(())
    }

    fn answer(&self, run: &Run, query: Query, dimension: usize) -> u32 {
        let number = self.number[dimension];
        let local_size = run.local_size[dimension];
        let Machine { global_size, global_offset, dimensions, .. } = *run.machine;
        match query {
            Query::GlobalId => number.wrapping_add(global_offset[dimension]),
            Query::GlobalSize => global_size[dimension],
            Query::GlobalOffset => global_offset[dimension],
            Query::LocalId => number % local_size,
            Query::LocalSize => local_size,
            Query::GroupId => number / local_size,
            Query::Groups => global_size[dimension].div_ceil(local_size),
            Query::Dimensions => dimensions,
            Query::Exists => 1,
            Query::Unit => run.unit as u32,
            Query::IsFirst => (0..3).all(|at| self.answer(run, Query::LocalId, at) == 0).into(),
        }
    }

    /// The memory that an access touches, if that is aligned and within one of its targets.
    fn bytes<'a>(
        &'a mut self,
        run: &'a mut Run,
        access: Value,
        address: u64,
    ) -> Option<&'a mut [u8]> {
        let graph = run.graph;
        let site = graph.site(access);
        let offset = address & mask(Memory::OFFSET_BITS);
        let (number, offset) = match graph[access].op {
            Op::Read(number) | Op::Write(number)
                if graph.memories[number].kind != MemoryKind::Cache =>
            {
                (number, address)
            }
            _ => match site.memories().find(|&number| Memory::start(number) == address - offset) {
                Some(number) => (number, offset),
                None => return in_buffer(run.machine, site, address),
            },
        };
        let memory = &graph.memories[number];
        let end = offset.checked_add(site.element_bytes())?;
        let is_allowed = match memory.kind {
            MemoryKind::Passed(parameter) => end <= run.machine.values[parameter],
            MemoryKind::Constant => !graph[access].op.writes(),
            _ => true,
        };
        if !is_allowed || !(offset.is_multiple_of(site.element_bytes()) || memory.is_table()) {
            return None;
        }
        let is_private = memory.kind == MemoryKind::Private;
        let memories = if is_private { &mut self.private } else { &mut run.memories };
        memories.bytes(graph, number).get_mut(offset as usize..end as usize)
    }
}

fn in_buffer<'a>(machine: &'a mut Machine, site: &Site, address: u64) -> Option<&'a mut [u8]> {
    let end = address.checked_add(site.element_bytes())?;
    let Machine { values, sizes, memory, .. } = machine;
    let holds = |buffer: usize| values[buffer] <= address && end <= values[buffer] + sizes[buffer];
    if !address.is_multiple_of(site.element_bytes()) || !site.buffers().any(holds) {
        return None;
    }
    memory.get_mut(address as usize..end as usize)
}
