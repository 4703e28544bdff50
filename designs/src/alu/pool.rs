//! What a configuration makes of a fabric's cells.

use std::ops::Range;

use super::hardware::instruction::Role;
use super::{Configuration, Fabric, Operator};

/// A fabric whose cells have roles: dividers first, multipliers last, and adders between.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Pool {
    pub fabric: Fabric,
    dividers: usize,
    multipliers: usize,
}

impl Role {
    pub(super) fn of(operator: Operator) -> Self {
        match operator {
            Operator::Add | Operator::Subtract => Self::Adder,
            Operator::Multiply => Self::Multiplier,
            Operator::Divide => Self::Divider,
        }
    }
}

impl Pool {
    /// A configuration with more operators than there are cells keeps its proportions. One cell
    /// always adds, since addresses may need it.
    pub(super) fn new(fabric: &Fabric, configuration: Configuration) -> Self {
        let count = |operator| configuration[operator] as usize;
        let dividers = count(Operator::Divide).min(fabric.dividers());
        let free = fabric.cells() - dividers;
        let wanted = if fabric.multiplies() { count(Operator::Multiply) } else { 0 };
        let adders = (count(Operator::Add) + count(Operator::Subtract)).max(1);
        let share = (free * wanted).div_ceil(wanted + adders);
        Self { fabric: *fabric, dividers, multipliers: wanted.min(share).min(free - 1) }
    }

    pub(super) fn cells_of(&self, role: Role) -> Range<usize> {
        let first_multiplier = self.fabric.cells() - self.multipliers;
        match role {
            Role::Divider => 0..self.dividers,
            Role::Adder => self.dividers..first_multiplier,
            Role::Multiplier => first_multiplier..self.fabric.cells(),
        }
    }

    /// Whether it has each operator of `wanted`.
    pub(super) fn serves(&self, wanted: Configuration) -> bool {
        wanted.operators().all(|operator| !self.cells_of(Role::of(operator)).is_empty())
    }

    pub(super) fn roles(&self) -> impl Iterator<Item = Role> {
        let in_order = [Role::Divider, Role::Adder, Role::Multiplier].into_iter();
        in_order.flat_map(|role| self.cells_of(role).map(move |_| role))
    }

    /// The cycles to take over from `old`, which has run for `meanwhile`, if a cell takes
    /// `cell_cycles` to load. Before the first configuration every cell adds.
    pub(super) fn switching(&self, old: Option<&Self>, meanwhile: f64, cell_cycles: f64) -> f64 {
        let idle = Self::new(&self.fabric, Configuration::default());
        let changed =
            self.roles().zip(old.unwrap_or(&idle).roles()).filter(|(new, old)| new != old);
        // An instruction that configures takes two cycles, of which the first hides some loading.
        let instructions = if old.is_some() { 1.0 } else { 2.0 };
        2.0 * instructions + (changed.count() as f64 * cell_cycles - meanwhile - 1.0).max(0.0)
    }
}
