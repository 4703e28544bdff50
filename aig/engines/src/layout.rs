//! Gives each value a slot, and gives the slot to another value once the last reader is done.

use gatesmith_frontend::aiger::plan::{Network, Node, Op, Pool, Table};

/// Slot 0 is always false.
pub(crate) type Slot = u32;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Instruction {
    pub operands: [Slot; 3],
    pub result: Slot,
    pub table: Table,
}

/// An operation's place in a schedule. Those with one `time` may run in any order, or at once.
#[derive(Clone, Copy)]
pub(crate) struct Scheduled {
    pub node: Node,
    pub op: Op,
    pub time: u32,
}

/// A cycle: fill `inputs`, run `code`, read `observed`, and then run `commits`.
pub(crate) struct Layout {
    pub slots: u32,
    pub inputs: Vec<Slot>,
    pub latches: Vec<Slot>,
    pub observed: Vec<Slot>,
    /// An instruction for each operation of the schedule.
    pub code: Vec<Instruction>,
    /// Copies to the latches that were still to be read when their next state was computed.
    pub commits: Vec<Instruction>,
}

/// The times from a value's write to its last read.
#[derive(Clone, Copy, Default)]
struct Life {
    born: u32,
    dies: u32,
    /// The one operation that reads it last, or 0 if there are several.
    last_reader: Node,
}

impl Layout {
    /// `schedule` is in order of time, from 1. The first `near` slots are the fastest: if they
    /// cannot hold everything, they go to the values with the shortest lives.
    pub(crate) fn new(network: &Network, schedule: &[Scheduled], near: u32) -> Self {
        let end = schedule.last().map_or(0, |last| last.time) + 1;
        let lives = lives(network, schedule, end);
        let overwrites = overwrites(network, &lives);
        let is_pooled =
            |node: Node| !network.latches().contains(&node) && overwrites[node as usize] == 0;
        let pooled = (1..network.size() as Node).filter(|&node| is_pooled(node));
        let pooled: Vec<_> = pooled.map(|node| lives[node as usize]).collect();
        let latches = network.latches().len() as u32;
        let all_near = 1 + latches + most_alive(&pooled, end, end) <= near;
        let shortest_far = if all_near { end } else { shortest_left_out(&pooled, end, near - 1) };

        let mut slots = vec![0; network.size()];
        let first_latch = if all_near { 1 } else { near };
        let met = schedule.iter().flat_map(|Scheduled { node, op, .. }| {
            op.operands.into_iter().chain([overwrites[*node as usize]])
        });
        for (latch, slot) in by_first_use(network, met).zip(first_latch..) {
            slots[latch as usize] = slot;
        }
        let mut pools = [1, first_latch + latches].map(Pool::starting_at);
        let pool_of = |node: Node| {
            let Life { born, dies, .. } = lives[node as usize];
            usize::from(all_near || dies - born >= shortest_far)
        };
        for input in network.inputs() {
            slots[input as usize] = pools[pool_of(input)].take();
        }
        let mut code = Vec::new();
        let mut freed = vec![false; network.size()];
        for together in schedule.chunk_by(|a, b| a.time == b.time) {
            for &Scheduled { node, op, .. } in together {
                slots[node as usize] = match overwrites[node as usize] {
                    0 => pools[pool_of(node)].take(),
                    latch => slots[latch as usize],
                };
                let operands = op.operands.map(|operand| slots[operand as usize]);
                code.push(Instruction { operands, result: slots[node as usize], table: op.table });
            }
            for node in together.iter().flat_map(|scheduled| network.operands(scheduled.node)) {
                let is_dead = lives[node as usize].dies == together[0].time && is_pooled(node);
                if is_dead && !std::mem::replace(&mut freed[node as usize], true) {
                    pools[pool_of(node)].free.push(slots[node as usize]);
                }
            }
        }

        let slot = |node: Node| slots[node as usize];
        let held = network.latches().zip(&network.next_state).filter(|&(_, &next)| is_pooled(next));
        let commit = |(latch, &next): (Node, &Node)| Instruction {
            operands: [slot(next), 0, 0],
            result: slot(latch),
            table: Table::OPERANDS[0],
        };
        let mut commits: Vec<_> = held.map(commit).collect();
        commits.sort_unstable_by_key(|commit| commit.result);
        Self {
            slots: pools[1].end,
            inputs: network.inputs().map(slot).collect(),
            latches: network.latches().map(slot).collect(),
            observed: network.observed.iter().copied().map(slot).collect(),
            code,
            commits,
        }
    }
}

/// For each node that is a next state, the latch that it overwrites directly, or else 0.
fn overwrites(network: &Network, lives: &[Life]) -> Vec<Node> {
    let mut overwrites = vec![0; network.size()];
    for (latch, &next) in network.latches().zip(&network.next_state) {
        let old = lives[latch as usize];
        let new = lives[next as usize];
        if old.dies < new.born || (old.dies == new.born && old.last_reader == next) {
            overwrites[next as usize] = latch;
        }
    }
    overwrites
}

fn lives(network: &Network, schedule: &[Scheduled], end: u32) -> Vec<Life> {
    let mut lives = vec![Life::default(); network.size()];
    for &Scheduled { node, time, .. } in schedule {
        lives[node as usize].born = time;
        for operand in network.operands(node) {
            let life = &mut lives[operand as usize];
            life.last_reader = if life.dies == time { 0 } else { node };
            life.dies = time;
        }
    }
    // An input that nothing reads is never freed either.
    let unread = Vec::from_iter(network.inputs().filter(|&input| lives[input as usize].dies == 0));
    for &node in network.observed.iter().chain(&network.next_state).chain(&unread) {
        lives[node as usize].dies = end;
    }
    lives
}

/// The most values alive at once, among those that live no longer than `longest`.
fn most_alive(lives: &[Life], end: u32, longest: u32) -> u32 {
    let mut changes = vec![0i32; end as usize + 2];
    for life in lives.iter().filter(|life| life.dies - life.born <= longest) {
        changes[life.born as usize] += 1;
        changes[life.dies as usize + 1] -= 1;
    }
    let alive = changes.iter().scan(0, |alive, change| {
        *alive += change;
        Some(*alive as u32)
    });
    alive.max().unwrap_or(0)
}

/// The shortest life that is left out if `room` slots go to the shortest lives.
fn shortest_left_out(lives: &[Life], end: u32, room: u32) -> u32 {
    Vec::from_iter(0..=end).partition_point(|&longest| most_alive(lives, end, longest) <= room)
        as u32
}

/// The latches in the order that they are `met` in a cycle, which lets a cache fetch ahead.
pub(crate) fn by_first_use(
    network: &Network,
    met: impl Iterator<Item = Node>,
) -> impl Iterator<Item = Node> {
    let latches = network.latches();
    let mut seen = vec![false; network.size()];
    let met = met.chain(network.latches()).filter(move |node| latches.contains(node));
    met.filter(move |&latch| !std::mem::replace(&mut seen[latch as usize], true))
}
