//! A graph under construction, which folds constants and shares equal gates.
#![allow(missing_docs)]

use std::ops::Not;

use rustc_hash::FxHashMap;

use crate::Lit;

/// Each of `bits` in another graph.
pub fn word_within(bits: &[Lit], image: &[Lit]) -> Vec<Lit> {
    bits.iter().map(|bit| bit.within(image)).collect()
}

/// A constant word, least significant bit first.
pub fn constant(value: u64) -> Vec<Lit> {
    (0..u64::BITS - value.leading_zeros()).map(|bit| Lit::from(value >> bit & 1 == 1)).collect()
}

#[derive(Debug, Clone, Copy)]
pub enum Node<Leaf> {
    False,
    Leaf(Leaf),
    And(Lit, Lit),
}

/// Gates over leaves of some kind. Each gate follows its operands, and a [`Lit`]'s variable is
/// the index of its node.
pub struct Graph<Leaf> {
    pub nodes: Vec<Node<Leaf>>,
    gates: FxHashMap<(Lit, Lit), Lit>,
}

impl<Leaf> Default for Graph<Leaf> {
    fn default() -> Self {
        Self { nodes: vec![Node::False], gates: FxHashMap::default() }
    }
}

impl<Leaf> Graph<Leaf> {
    fn push(&mut self, node: Node<Leaf>) -> Lit {
        self.nodes.push(node);
        Lit::new(self.nodes.len() - 1, false)
    }

    pub fn leaf(&mut self, leaf: Leaf) -> Lit {
        self.push(Node::Leaf(leaf))
    }

    pub fn and(&mut self, a: Lit, b: Lit) -> Lit {
        let low = a.min(b);
        let high = a.max(b);
        if low == Lit::FALSE || low == !high {
            return Lit::FALSE;
        }
        if low == Lit::TRUE || low == high {
            return high;
        }
        if let Some(&gate) = self.gates.get(&(low, high)) {
            return gate;
        }
        let gate = self.push(Node::And(low, high));
        self.gates.insert((low, high), gate);
        gate
    }

    pub fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        self.mux(a, !b, b)
    }

    pub fn mux(&mut self, select: Lit, high: Lit, low: Lit) -> Lit {
        if high == low {
            return low;
        }
        let high = self.and(select, high);
        let low = self.and(!select, low);
        self.or(high, low)
    }

    pub fn all(&mut self, bits: impl IntoIterator<Item = Lit>) -> Lit {
        bits.into_iter().fold(Lit::TRUE, |all, bit| self.and(all, bit))
    }

    pub fn any(&mut self, bits: impl IntoIterator<Item = Lit>) -> Lit {
        !self.all(bits.into_iter().map(Lit::not))
    }

    pub fn equal(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        zero_extended(a, b).fold(Lit::TRUE, |equal, (a, b)| {
            let differ = self.xor(a, b);
            self.and(equal, !differ)
        })
    }

    pub fn less(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        zero_extended(a, b).fold(Lit::FALSE, |less, (a, b)| {
            let differ = self.xor(a, b);
            self.mux(differ, b, less)
        })
    }
}

fn zero_extended<'a>(a: &'a [Lit], b: &'a [Lit]) -> impl Iterator<Item = (Lit, Lit)> + 'a {
    let bit = |word: &[Lit], index| word.get(index).copied().unwrap_or(Lit::FALSE);
    (0..a.len().max(b.len())).map(move |index| (bit(a, index), bit(b, index)))
}
