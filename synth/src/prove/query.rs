//! A question for the model checker: can this signal of a graph ever be high?

use std::ops::{Deref, DerefMut};

use gatesmith_aig::graph::{Graph, Node};
use gatesmith_aig::{Latch, Lit, Parts};

#[derive(Debug, Clone, Copy)]
pub(crate) enum Leaf {
    Input,
    /// An input that stands for something left out. No trace may rest on its value.
    Unknown,
    /// Starts low, then follows this signal.
    Latch(Lit),
}

#[derive(Default)]
pub(crate) struct Query(Graph<Leaf>);

impl Deref for Query {
    type Target = Graph<Leaf>;

    fn deref(&self) -> &Graph<Leaf> {
        &self.0
    }
}

impl DerefMut for Query {
    fn deref_mut(&mut self) -> &mut Graph<Leaf> {
        &mut self.0
    }
}

/// The value of each node in one step; `None` where it rests on a [`Leaf::Unknown`].
pub(crate) type Values = Vec<Option<bool>>;

/// The nodes whose inputs are high, for each step.
pub(crate) type Stimulus = Vec<Vec<usize>>;

/// A binary AIGER file with one output.
pub(crate) struct Aiger {
    pub bytes: Vec<u8>,
    /// The node of each of its inputs.
    pub inputs: Vec<usize>,
}

/// Nodes of a query.
pub(crate) struct Leaves {
    pub inputs: Vec<usize>,
    pub latches: Vec<usize>,
}

/// Some of a query's nodes, numbered as in AIGER.
pub(crate) struct Numbered {
    pub parts: Parts,
    /// What each node became.
    pub image: Vec<Lit>,
}

impl Query {
    pub(crate) fn input(&mut self) -> Lit {
        self.leaf(Leaf::Input)
    }

    /// A latch that stays low until [`feed`](Self::feed) says otherwise.
    pub(crate) fn latch(&mut self) -> Lit {
        self.leaf(Leaf::Latch(Lit::FALSE))
    }

    pub(crate) fn feed(&mut self, latch: Lit, next: Lit) {
        self.nodes[latch.var()] = Node::Leaf(Leaf::Latch(next));
    }

    /// For each node, whether it can affect any of `targets` in any number of steps.
    pub(crate) fn cone(&self, targets: impl IntoIterator<Item = Lit>) -> Vec<bool> {
        let mut inside = vec![false; self.nodes.len()];
        let mut pending = Vec::from_iter(targets);
        while let Some(lit) = pending.pop() {
            if !std::mem::replace(&mut inside[lit.var()], true) {
                match self.nodes[lit.var()] {
                    Node::And(a, b) => pending.extend([a, b]),
                    Node::Leaf(Leaf::Latch(next)) => pending.push(next),
                    _ => {}
                }
            }
        }
        inside
    }

    /// Those of `signals` that read no latch beyond the ones that can affect `target`.
    pub(crate) fn near(&self, target: Lit, signals: impl Iterator<Item = Lit>) -> Vec<Lit> {
        let mut near = self.cone([target]);
        for (index, node) in self.nodes.iter().enumerate() {
            near[index] = match *node {
                Node::And(a, b) => near[a.var()] && near[b.var()],
                Node::Leaf(Leaf::Latch(_)) => near[index],
                _ => true,
            };
        }
        signals.filter(|signal| near[signal.var()]).collect()
    }

    /// The logic that can affect `target`, which becomes the output.
    pub(crate) fn aiger(&self, target: Lit) -> Aiger {
        let inside = self.cone([target]);
        let Leaves { mut inputs, mut latches } = self.leaves(&inside);
        // ABC's engines want an input and a latch, so there is a spare of each, on node 0.
        inputs.push(0);
        latches.push(0);
        let Numbered { mut parts, image } = self.numbered(&inputs, &latches, &inside);
        parts.outputs.push(target.within(&image));
        Aiger { bytes: parts.to_binary(), inputs }
    }

    /// Those that are `inside`.
    pub(crate) fn leaves(&self, inside: &[bool]) -> Leaves {
        let mut inputs = Vec::new();
        let mut latches = Vec::new();
        for (index, node) in self.nodes.iter().enumerate().filter(|&(index, _)| inside[index]) {
            match *node {
                Node::Leaf(Leaf::Input | Leaf::Unknown) => inputs.push(index),
                Node::Leaf(Leaf::Latch(_)) => latches.push(index),
                Node::False | Node::And(..) => {}
            }
        }
        Leaves { inputs, latches }
    }

    /// The nodes `inputs` and `latches`, and the gates that are `inside`, as a circuit.
    pub(crate) fn numbered(
        &self,
        inputs: &[usize],
        latches: &[usize],
        inside: &[bool],
    ) -> Numbered {
        let mut image = vec![Lit::FALSE; self.nodes.len()];
        for (var, &node) in (1..).zip(inputs.iter().chain(latches)) {
            image[node] = Lit::new(var, false);
        }
        // A spare input or latch does not take the constant's place.
        image[0] = Lit::FALSE;

        let mut parts = Parts { inputs: inputs.len(), ..Parts::default() };
        let first_gate_var = 1 + inputs.len() + latches.len();
        for (index, node) in self.nodes.iter().enumerate() {
            if let Node::And(a, b) = *node
                && inside[index]
            {
                image[index] = Lit::new(first_gate_var + parts.gates.len(), false);
                parts.gates.push([a.within(&image), b.within(&image)]);
            }
        }
        for &node in latches {
            let next = match self.nodes[node] {
                Node::Leaf(Leaf::Latch(next)) => next.within(&image),
                _ => Lit::FALSE,
            };
            parts.latches.push(Latch { next, init: Some(false) });
        }
        Numbered { parts, image }
    }

    /// Simulates from power-up, a step at a time.
    pub(crate) fn replay<'a>(
        &'a self,
        stimulus: &'a Stimulus,
    ) -> impl Iterator<Item = Values> + 'a {
        stimulus.iter().scan(None, |last: &mut Option<Values>, high| {
            let mut values = vec![Some(false); self.nodes.len()];
            for &input in high {
                values[input] = Some(true);
            }
            for (index, node) in self.nodes.iter().enumerate() {
                values[index] = match *node {
                    Node::False => Some(false),
                    Node::Leaf(Leaf::Input) => values[index],
                    Node::Leaf(Leaf::Unknown) => None,
                    Node::Leaf(Leaf::Latch(next)) => {
                        last.as_ref().map_or(Some(false), |last| next.value(last))
                    }
                    Node::And(a, b) => match (a.value(&values), b.value(&values)) {
                        (Some(false), _) | (_, Some(false)) => Some(false),
                        (a, b) => a.and(b),
                    },
                };
            }
            Some(last.insert(values).clone())
        })
    }
}
