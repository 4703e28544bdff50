//! Covers a circuit with few three-input operations, as an FPGA mapper covers it with LUTs.

use super::{Network, Node, Op, Table};
use crate::aiger::{Aig, Lit};

/// How many ways to compute a gate are kept.
const CUTS_PER_GATE: usize = 6;
/// How many operations are counted when two cuts are compared, which keeps long chains linear.
const HORIZON: usize = 16;
/// How many times each choice is then looked at again.
const IMPROVEMENTS: usize = 2;

/// Each gate's cuts: operations on variables, in falling order, that equal the gate.
struct Mapper {
    first_gate: usize,
    cuts: Vec<Op>,
    /// Where each gate's cuts start, and then where the last one's end.
    starts: Vec<usize>,
    chosen: Vec<Op>,
    /// For each variable, how many operations are expected to read it.
    sharers: Vec<f32>,
    /// For each variable, the operations that it takes, split among those that read it.
    share: Vec<f32>,
}

impl Network {
    /// The same two-valued function as [`Network::plain`], in about half the operations.
    pub fn fused(aig: &Aig) -> Self {
        Self::mapped(aig, 3)
    }

    /// The same with two operands at most, which makes one operation of an exclusive or.
    pub fn paired(aig: &Aig) -> Self {
        Self::mapped(aig, 2)
    }

    fn mapped(aig: &Aig, width: usize) -> Self {
        let gates = 0..aig.gates().len();
        let results = aig.results();
        let mut mapper = Mapper::new(aig, &results);
        for (gate, &operands) in aig.gates().iter().enumerate() {
            mapper.enumerate(operands, width);
            mapper.choose(gate);
        }
        mapper.revise_sharers(&results);
        for gate in gates.clone() {
            mapper.choose(gate);
        }
        let mut cover = Cover { reads: mapper.count_reads(&results), changed: Vec::new() };
        for _ in 0..IMPROVEMENTS {
            for gate in gates.clone() {
                cover.improve(&mut mapper, gate);
            }
        }
        Self::covering(aig, |gate| mapper.chosen[gate])
    }
}

impl Mapper {
    fn new(aig: &Aig, results: &[Lit]) -> Self {
        let variables = aig.first_gate_var() + aig.gates().len();
        let mut sharers = vec![0.0; variables];
        for lit in aig.gates().iter().flatten().chain(results) {
            sharers[lit.var()] += 1.0;
        }
        Self {
            first_gate: aig.first_gate_var(),
            cuts: Vec::new(),
            starts: vec![0],
            chosen: vec![Op::default(); aig.gates().len()],
            sharers,
            share: vec![0.0; variables],
        }
    }

    /// Moves each guess towards what the present choice of cuts gives.
    fn revise_sharers(&mut self, results: &[Lit]) {
        let reads = self.count_reads(results);
        for (sharers, reads) in self.sharers.iter_mut().zip(reads) {
            *sharers = (*sharers + 2.0 * reads as f32) / 3.0;
        }
    }

    fn cuts_of(&self, gate: usize) -> &[Op] {
        &self.cuts[self.starts[gate]..self.starts[gate + 1]]
    }

    /// The literal itself, and then its gate's cuts.
    fn ways(&self, lit: Lit) -> impl Iterator<Item = Op> + '_ {
        let table = if lit.var() == 0 { Table(0) } else { Table::OPERANDS[0] };
        let itself = Op { operands: [lit.var() as Node, 0, 0], table };
        let cuts =
            lit.var().checked_sub(self.first_gate).map_or(&[][..], |gate| self.cuts_of(gate));
        let ways = std::iter::once(itself).chain(cuts.iter().copied());
        ways.map(move |op| Op { table: op.table.inverted_if(lit.is_negated()), ..op })
    }

    fn cost(&self, cut: &Op) -> f32 {
        cut.operands.iter().map(|&leaf| self.share[leaf as usize]).sum()
    }

    fn enumerate(&mut self, [left, right]: [Lit; 2], width: usize) {
        let mut found = [Op::default(); (CUTS_PER_GATE + 1).pow(2)];
        let mut count = 0;
        for a in self.ways(left) {
            for b in self.ways(right) {
                let Some(operands) = union(a.operands, b.operands) else { continue };
                let fits = operands[width..].iter().all(|&leaf| leaf == 0);
                if fits && found[..count].iter().all(|cut| cut.operands != operands) {
                    found[count] = Op { operands, table: over(a, operands) & over(b, operands) };
                    count += 1;
                }
            }
        }
        if count > CUTS_PER_GATE {
            found[..count].sort_by(|a, b| self.cost(a).total_cmp(&self.cost(b)));
        }
        self.cuts.extend(&found[..count.min(CUTS_PER_GATE)]);
        self.starts.push(self.cuts.len());
    }

    fn choose(&mut self, gate: usize) {
        let costed = self.cuts_of(gate).iter().map(|cut| (self.cost(cut), *cut));
        let cheapest = costed.min_by(|(cost, _), (other, _)| cost.total_cmp(other));
        let (cost, cut) = cheapest.expect("two operands are a cut");
        let var = self.first_gate + gate;
        self.chosen[gate] = cut;
        self.share[var] = (1.0 + cost) / self.sharers[var].max(1.0);
    }

    /// How many of the operations in use, and of the results, read each variable.
    fn count_reads(&self, results: &[Lit]) -> Vec<i32> {
        let mut reads = vec![0; self.sharers.len()];
        results.iter().for_each(|result| reads[result.var()] += 1);
        for (gate, cut) in self.chosen.iter().enumerate().rev() {
            if reads[self.first_gate + gate] > 0 {
                cut.operands.iter().for_each(|&leaf| reads[leaf as usize] += 1);
            }
        }
        reads
    }
}

/// Which operations are in use, to count exactly what another cut would add or save.
struct Cover {
    reads: Vec<i32>,
    /// The variables whose reads have been changed, so that it can be undone.
    changed: Vec<Node>,
}

/// A cut that a gate could take.
struct Candidate {
    cut: Op,
    /// How many operations it would bring into use.
    added: usize,
    cost: f32,
}

impl Cover {
    /// Adds `change`, 1 or -1, to the reads of a cut's leaves, and likewise under each gate that
    /// this brings into or out of use, for up to `most` gates. Returns how many those were.
    fn change(&mut self, mapper: &Mapper, cut: Op, change: i32, most: usize) -> usize {
        let mut next = self.changed.len();
        let mut gates = 0;
        self.changed.extend(cut.operands);
        while let Some(&var) = self.changed.get(next) {
            let reads = &mut self.reads[var as usize];
            let turns = *reads == 0 || *reads + change == 0;
            *reads += change;
            next += 1;
            if turns && var as usize >= mapper.first_gate && gates < most {
                self.changed.extend(mapper.chosen[var as usize - mapper.first_gate].operands);
                gates += 1;
            }
        }
        gates
    }

    fn undo(&mut self, since: usize, change: i32) {
        self.changed.drain(since..).for_each(|var| self.reads[var as usize] -= change);
    }

    fn improve(&mut self, mapper: &mut Mapper, gate: usize) {
        let old = mapper.chosen[gate];
        let in_use = self.reads[mapper.first_gate + gate] > 0;
        if mapper.cuts_of(gate).len() == 1 {
            return;
        }
        if in_use {
            self.change(mapper, old, -1, HORIZON);
        }
        let mark = self.changed.len();
        let candidates = mapper.cuts_of(gate).iter().map(|&cut| {
            let added = self.change(mapper, cut, 1, HORIZON);
            self.undo(mark, 1);
            Candidate { cut, added, cost: mapper.cost(&cut) }
        });
        let best = candidates.min_by(|a, b| a.added.cmp(&b.added).then(a.cost.total_cmp(&b.cost)));
        let new = best.map_or(old, |best| best.cut);
        self.undo(0, -1);
        if in_use && new != old {
            self.change(mapper, new, 1, usize::MAX);
            self.change(mapper, old, -1, usize::MAX);
            self.changed.clear();
        }
        mapper.chosen[gate] = new;
    }
}

/// The leaves of both cuts, if they are no more than three.
fn union(a: [Node; 3], b: [Node; 3]) -> Option<[Node; 3]> {
    let a = [a[0], a[1], a[2], 0];
    let b = [b[0], b[1], b[2], 0];
    let mut in_a = 0;
    let mut in_b = 0;
    let leaves = [(); 3].map(|()| {
        let leaf = a[in_a].max(b[in_b]);
        in_a += usize::from(a[in_a] == leaf);
        in_b += usize::from(b[in_b] == leaf);
        leaf
    });
    (a[in_a] == 0 && b[in_b] == 0).then_some(leaves)
}

/// A cut's table over `leaves`, which include its own.
fn over(cut: Op, leaves: [Node; 3]) -> Table {
    let place = |leaf| leaves.iter().position(|&other| other == leaf && leaf != 0);
    cut.table.of(cut.operands.map(|leaf| place(leaf).map_or(Table(0), |at| Table::OPERANDS[at])))
}
