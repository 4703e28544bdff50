//! Builds the circuit that an engine or the solver is given.

use gatesmith_aig::graph::{Graph, Node};
use gatesmith_aig::{Latch, Lit, Parts};
use gatesmith_aig_engines::{Backend, RandomRun, Runner};
use gatesmith_frontend::aiger::Aig;
use gatesmith_sim::Result;

#[derive(Default)]
pub(crate) struct Builder {
    pub graph: Graph<()>,
    /// The inputs that an engine draws at random. They come first in the circuit.
    drawn: Vec<Lit>,
    given: Vec<Lit>,
    latches: Vec<(Lit, Latch)>,
}

impl Builder {
    pub(crate) fn drawn_input(&mut self) -> Lit {
        let input = self.graph.leaf(());
        self.drawn.push(input);
        input
    }

    pub(crate) fn given_input(&mut self) -> Lit {
        let input = self.graph.leaf(());
        self.given.push(input);
        input
    }

    /// A latch that keeps its value, until [`feed`](Self::feed) says otherwise.
    pub(crate) fn latch(&mut self, init: bool) -> Lit {
        let latch = self.graph.leaf(());
        self.latches.push((latch, Latch { next: latch, init: Some(init) }));
        latch
    }

    pub(crate) fn feed(&mut self, latch: Lit, next: Lit) {
        let index = self.latches.partition_point(|(other, _)| *other < latch);
        self.latches[index].1.next = next;
    }

    pub(crate) fn drawn_inputs(&self) -> usize {
        self.drawn.len()
    }

    /// A latch for each of `aig`'s that `cone` has, low if it is uninitialised, and false for the rest.
    pub(crate) fn latches_of(&mut self, aig: &Aig, cone: &[bool]) -> Vec<Lit> {
        let latches = aig.latches().iter().zip(&cone[1 + aig.inputs()..]);
        let copy = |(latch, &is_kept): (&Latch, &bool)| match is_kept {
            true => self.latch(latch.init == Some(true)),
            false => Lit::FALSE,
        };
        latches.map(copy).collect()
    }

    /// Copies one cycle of the gates that `cone` has. Returns what each variable became.
    pub(crate) fn cycle(
        &mut self,
        aig: &Aig,
        cone: &[bool],
        inputs: &[Lit],
        state: &[Lit],
    ) -> Vec<Lit> {
        let mut image = [&[Lit::FALSE], inputs, state].concat();
        for (&[a, b], &is_kept) in aig.gates().iter().zip(&cone[aig.first_gate_var()..]) {
            image.push(match is_kept {
                true => self.graph.and(a.within(&image), b.within(&image)),
                false => Lit::FALSE,
            });
        }
        image
    }

    /// The same for a `state` from [`latches_of`](Self::latches_of), which is fed its next values.
    pub(crate) fn machine(
        &mut self,
        aig: &Aig,
        cone: &[bool],
        inputs: &[Lit],
        state: &[Lit],
    ) -> Vec<Lit> {
        let image = self.cycle(aig, cone, inputs, state);
        for (latch, &copy) in aig.latches().iter().zip(state).filter(|(_, it)| **it != Lit::FALSE) {
            self.feed(copy, latch.next.within(&image));
        }
        image
    }

    /// Every input and latch, with the gates that they and `outputs` need. It comes with what each
    /// of those nodes became.
    pub(crate) fn parts(&self, outputs: &[Lit]) -> (Parts, Vec<Lit>) {
        let nodes = &self.graph.nodes;
        let mut is_needed = vec![false; nodes.len()];
        for lit in outputs.iter().chain(self.latches.iter().map(|(_, latch)| &latch.next)) {
            is_needed[lit.var()] = true;
        }
        for (index, node) in nodes.iter().enumerate().rev() {
            if let Node::And(a, b) = *node
                && is_needed[index]
            {
                is_needed[a.var()] = true;
                is_needed[b.var()] = true;
            }
        }

        let mut parts = Parts { inputs: self.drawn.len() + self.given.len(), ..Parts::default() };
        let mut image = vec![Lit::FALSE; nodes.len()];
        let latches = self.latches.iter().map(|(latch, _)| latch);
        for (var, leaf) in (1..).zip(self.drawn.iter().chain(&self.given).chain(latches)) {
            image[leaf.var()] = Lit::new(var, false);
        }
        let first_gate = 1 + parts.inputs + self.latches.len();
        for (index, node) in nodes.iter().enumerate().filter(|&(index, _)| is_needed[index]) {
            if let Node::And(a, b) = *node {
                image[index] = Lit::new(first_gate + parts.gates.len(), false);
                parts.gates.push([a.within(&image), b.within(&image)]);
            }
        }
        let renumber =
            |&(_, latch): &(Lit, Latch)| Latch { next: latch.next.within(&image), ..latch };
        parts.latches = self.latches.iter().map(renumber).collect();
        parts.outputs = outputs.iter().map(|output| output.within(&image)).collect();
        (parts, image)
    }

    pub(crate) fn circuit(&self, outputs: &[Lit]) -> Aig {
        let (parts, _) = self.parts(outputs);
        parts.into()
    }

    pub(crate) fn compile<'a>(
        &self,
        backend: Backend<'a>,
        outputs: &[Lit],
        expected: RandomRun,
    ) -> Result<Runner<'a>> {
        Runner::new(backend, &self.circuit(outputs), self.drawn.len(), expected)
    }
}
