//! Computes like registers eight at a time, in the 16-bit lanes of a vector.
//!
//! A lane has the low 16 bits of the word that it stands for. So what moves bits down, or compares,
//! is done in lanes only if its operands have no others.

use rustc_hash::FxHashMap;

use super::graph::Binary::{self, *};
use super::graph::{Graph, Op, Word};
use super::layout::Cell;
use super::work::Assignment;

pub(super) const LANES: usize = 8;
pub(super) const LANE_BITS: u32 = 16;
const LANE_MASK: u64 = (1 << LANE_BITS) - 1;
/// Packing recurses, so it leaves deeper logic alone.
const MOST_DEPTH: u32 = 100;

/// What it takes to put eight words in their lanes, in operations for each.
const GATHER_COST: u32 = 4;

pub(super) type Lanes = [Word; LANES];

struct Packer<'a> {
    graph: &'a mut Graph,
    known: FxHashMap<Lanes, Packed>,
}

#[derive(Clone, Copy)]
struct Packed {
    vector: Word,
    /// The operations in it that work on all lanes at once, each as often as it is read.
    shared: u32,
    /// Those that are left for each lane to do alone, by the depth of what is gathered.
    alone: u32,
}

/// Replaces assignments to cells side by side with one of a vector, where their logic is alike.
pub(super) fn vectorize(graph: &mut Graph, assignments: &mut Vec<Assignment>, packs: &[Cell]) {
    let mut packer = Packer { graph, known: FxHashMap::default() };
    let mut places: FxHashMap<_, _> =
        assignments.iter().enumerate().map(|(place, it)| (it.cell.offset, place)).collect();
    let mut slots: Vec<_> = assignments.drain(..).map(Some).collect();
    for &cell in packs {
        let members: [usize; LANES] = std::array::from_fn(|lane| {
            places.remove(&(cell.offset + 2 * lane as u32)).expect("each lane is a register")
        });
        let member = |place: usize| slots[place].expect("it is in one pack");
        let packed = packer.pack(members.map(|place| member(place).value));
        let held = members.map(|place| member(place).held.expect("it is a register"));
        if packed.alone <= packed.shared {
            let held = Some(packer.pack(held).vector);
            members.iter().for_each(|&place| slots[place] = None);
            slots[members[0]] = Some(Assignment { cell, value: packed.vector, held });
        }
    }
    assignments.extend(slots.into_iter().flatten());
}

/// What `part` gives for each lane, if it gives something for all.
fn each<T>(lanes: Lanes, part: impl Fn(Word) -> Option<T>) -> Option<[T; LANES]> {
    lanes.into_iter().map(part).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn are_same<T: PartialEq>(lanes: &[T; LANES]) -> bool {
    lanes.iter().all(|lane| *lane == lanes[0])
}

impl Packer<'_> {
    fn pack(&mut self, lanes: Lanes) -> Packed {
        if let Some(&packed) = self.known.get(&lanes) {
            return packed;
        }
        let depth = lanes.iter().map(|&lane| self.graph.depth(lane)).max().unwrap_or(0);
        let mut packed = self.source(lanes);
        if packed.is_none() && depth < MOST_DEPTH {
            packed = self.binary(lanes).or_else(|| self.mux(lanes));
        }
        let packed = packed.unwrap_or_else(|| {
            let lanes = self.graph.list(lanes);
            Packed {
                vector: self.graph.vector(Op::Gather(lanes)),
                shared: 0,
                alone: depth + GATHER_COST,
            }
        });
        self.known.insert(lanes, packed);
        packed
    }

    fn made_of(&mut self, op: Op, operands: &[Packed]) -> Packed {
        Packed {
            vector: self.graph.vector(op),
            shared: operands.iter().fold(1, |sum, it| it.shared.saturating_add(sum)),
            alone: operands.iter().fold(0, |sum, it| it.alone.saturating_add(sum)),
        }
    }

    fn fit(&self, lanes: Lanes) -> bool {
        lanes.iter().all(|&lane| self.graph.mask(lane) <= LANE_MASK)
    }

    /// Constants, one word in every lane, or cells that lie side by side.
    fn source(&mut self, lanes: Lanes) -> Option<Packed> {
        let op = if each(lanes, |lane| self.graph.value(lane)).is_some() {
            Op::Constants(self.graph.list(lanes))
        } else if are_same(&lanes) {
            Op::Splat(lanes[0])
        } else {
            let Op::Load(first) = self.graph.op(lanes[0]) else { return None };
            let cells = (0..).map(|lane| Cell { offset: first.offset + 2 * lane, bytes: 2 });
            if !lanes.iter().zip(cells).all(|(&lane, cell)| self.graph.op(lane) == Op::Load(cell)) {
                return None;
            }
            Op::Load(Cell { bytes: Cell::VECTOR_BYTES, ..first })
        };
        Some(self.made_of(op, &[]))
    }

    /// The one operation of all lanes, and its operands.
    fn split(&self, lanes: Lanes) -> Option<(Binary, Lanes, Lanes)> {
        let parts = each(lanes, |lane| match self.graph.op(lane) {
            Op::Binary(op, a, b) => Some((op, a, b)),
            _ => None,
        })?;
        let ops = parts.map(|(op, ..)| op);
        are_same(&ops).then(|| (ops[0], parts.map(|(_, a, _)| a), parts.map(|(.., b)| b)))
    }

    fn binary(&mut self, lanes: Lanes) -> Option<Packed> {
        let (op, a, b) = self.split(lanes)?;
        match op {
            And | AndNot | Or | Xor | Add | Sub | Mul => Some(self.lanewise(op, a, b)),
            Shl | Shr => {
                let is_short = self.graph.mask(b[0]) < LANE_BITS.into();
                if !(are_same(&b) && is_short && (op == Shl || self.fit(a))) {
                    return None;
                }
                let a = self.pack(a);
                Some(self.made_of(Op::Lanewise(op, a.vector, b[0]), &[a]))
            }
            Eq | Lt => {
                let holds = self.compare(lanes)?;
                let distance = self.graph.constant((LANE_BITS - 1).into());
                Some(self.made_of(Op::Lanewise(Shr, holds.vector, distance), &[holds]))
            }
            MulHigh | Div | Rem => None,
        }
    }

    fn lanewise(&mut self, op: Binary, a: Lanes, b: Lanes) -> Packed {
        let operands = [self.pack(a), self.pack(b)];
        self.made_of(Op::Lanewise(op, operands[0].vector, operands[1].vector), &operands)
    }

    /// Comparisons, as lanes of all ones where they hold.
    fn compare(&mut self, lanes: Lanes) -> Option<Packed> {
        let (op, a, b) = self.split(lanes)?;
        (matches!(op, Eq | Lt) && self.fit(a) && self.fit(b)).then(|| self.lanewise(op, a, b))
    }

    fn mux(&mut self, lanes: Lanes) -> Option<Packed> {
        let parts = each(lanes, |lane| match self.graph.op(lane) {
            Op::Mux(condition, high, low) => Some([condition, high, low]),
            _ => None,
        })?;
        let [conditions, high, low] = [0, 1, 2].map(|index| parts.map(|part| part[index]));
        if !are_same(&conditions) && !self.fit(conditions) {
            return None;
        }
        let (high, low) = (self.pack(high), self.pack(low));
        if are_same(&conditions) {
            return Some(
                self.made_of(Op::Mux(conditions[0], high.vector, low.vector), &[high, low]),
            );
        }
        let operands = match self.compare(conditions) {
            Some(holds) => [holds, high, low],
            None => {
                let zero = self.graph.constant(0);
                [self.lanewise(Eq, conditions, [zero; LANES]), low, high]
            }
        };
        let [chooser, if_set, if_clear] = operands.map(|operand| operand.vector);
        Some(self.made_of(Op::Blend(chooser, if_set, if_clear), &operands))
    }
}
