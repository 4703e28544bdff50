//! A constant, plus a multiple of each of some variables.

use std::collections::BTreeMap;

use num_integer::Integer;

/// How deep counted loops can nest.
pub const MOST_DEPTH: usize = 6;

/// A form whose variables are the counters of the loops around it, the outermost first. Counters
/// run 0, 1, 2 and so on.
pub type OfCounters = Affine<[i64; MOST_DEPTH]>;

/// A form with any number of variables.
pub(crate) type OfTerms<V> = Affine<BTreeMap<V, i64>>;

/// A constant, plus a multiple of each variable.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Affine<F> {
    pub constant: i64,
    pub factors: F,
}

/// How a form keeps its factors. An array is cheap to copy, and a map has no limit.
pub trait Factors: Default {
    type Variable: Copy;

    fn of(&self, variable: Self::Variable) -> i64;

    fn set(&mut self, variable: Self::Variable, factor: i64);

    /// Each variable whose factor is not 0, with that factor.
    fn terms(&self) -> impl Iterator<Item = (Self::Variable, i64)>;
}

impl Factors for [i64; MOST_DEPTH] {
    type Variable = usize;

    fn of(&self, depth: usize) -> i64 {
        self[depth]
    }

    fn set(&mut self, depth: usize, factor: i64) {
        self[depth] = factor;
    }

    fn terms(&self) -> impl Iterator<Item = (usize, i64)> {
        self.iter().copied().enumerate().filter(|&(_, factor)| factor != 0)
    }
}

impl<V: Copy + Ord> Factors for BTreeMap<V, i64> {
    type Variable = V;

    fn of(&self, variable: V) -> i64 {
        self.get(&variable).copied().unwrap_or(0)
    }

    fn set(&mut self, variable: V, factor: i64) {
        if factor == 0 {
            self.remove(&variable);
        } else {
            self.insert(variable, factor);
        }
    }

    fn terms(&self) -> impl Iterator<Item = (V, i64)> {
        self.iter().map(|(&variable, &factor)| (variable, factor))
    }
}

impl<F: Factors> From<i64> for Affine<F> {
    fn from(constant: i64) -> Self {
        Self { constant, factors: F::default() }
    }
}

impl<F: Factors> Affine<F> {
    pub(crate) fn variable(variable: F::Variable) -> Self {
        let mut form = Self::default();
        form.factors.set(variable, 1);
        form
    }

    pub(crate) fn factor(&self, variable: F::Variable) -> i64 {
        self.factors.of(variable)
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.factors.terms().next().is_none().then_some(self.constant)
    }

    pub fn plus(self, amount: i64) -> Self {
        Self { constant: self.constant + amount, ..self }
    }

    /// `self + scale * other`, unless that overflows.
    pub fn plus_scaled(mut self, scale: i64, other: &Self) -> Option<Self> {
        self.constant = self.constant.checked_add(scale.checked_mul(other.constant)?)?;
        for (variable, factor) in other.factors.terms() {
            let sum = self.factor(variable).checked_add(scale.checked_mul(factor)?)?;
            self.factors.set(variable, sum);
        }
        Some(self)
    }

    /// `scale * self`, unless that overflows.
    pub fn times(&self, scale: i64) -> Option<Self> {
        Self::default().plus_scaled(scale, self)
    }

    /// With `variable` held at 0.
    pub fn without(mut self, variable: F::Variable) -> Self {
        self.factors.set(variable, 0);
        self
    }

    /// With `change` applied to the constant, and to each factor that is not 0.
    pub(crate) fn map(&self, change: impl Fn(i64) -> i64) -> Self {
        let mut changed = Self::from(change(self.constant));
        for (variable, factor) in self.factors.terms() {
            changed.factors.set(variable, change(factor));
        }
        changed
    }

    /// Its value, given each variable's.
    pub(crate) fn evaluate(&self, value_of: impl Fn(F::Variable) -> i64) -> i64 {
        let products = self.factors.terms().map(|(variable, factor)| factor * value_of(variable));
        self.constant + products.sum::<i64>()
    }

    /// Any two of its values differ by a multiple of this.
    pub fn spacing(&self) -> i64 {
        self.factors.terms().fold(0, |divisor, (_, factor)| factor.gcd(&divisor))
    }

    /// How many low bits are zero in all of its values.
    pub(crate) fn low_zeros(&self) -> u32 {
        let bits = self.factors.terms().fold(self.constant, |bits, (_, factor)| bits | factor);
        bits.trailing_zeros()
    }
}

impl OfCounters {
    /// The counter of the loop at `depth`.
    pub fn counter(depth: usize) -> Self {
        Self::variable(depth)
    }

    /// Its value for the outer `counters`, with the others at 0.
    pub fn at(&self, counters: &[i64]) -> i64 {
        self.evaluate(|depth| counters.get(depth).copied().unwrap_or(0))
    }
}
