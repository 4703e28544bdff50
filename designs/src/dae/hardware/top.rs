//! Builds a kernel's compute units between its two buses.

use std::collections::BTreeMap;

use gatesmith_dsl::prelude::*;
use gatesmith_frontend::kernel::graph::{Op, Query, Value};

use super::bus::Bus;
use super::channels::{Settings, Wiring};
use super::control::{self, Arguments, Progress};
use super::locks::Locks;
use super::unit::{Unit, UnitIo};
use super::{Dae, DaeIo, operations};
use crate::dae::registers::{Registers, SETTING_BITS, UNKNOWN_SIZE};
use crate::registers::Decoder;

#[named]
pub(super) fn build(m: &Module, design: &Dae, io: DaeIo) {
    let plan = &*design.plan;
    let bus = io.control.serve(m);
    let fields = Registers::of(design);
    let decoder = fields.map.decode(m, bus);
    let arguments = Arguments::new(m, bus, &fields, &decoder);
    let (invariants, settling) =
        operations::invariants(m, plan, |op| from_host(op, &fields, &decoder, &arguments));
    let setting = |index, value: u32| match design.is_adjustable {
        true => decoder.value(fields.setting.at(index)),
        false => lit(value, SETTING_BITS),
    };
    let start = m.wire(bit());
    let settings = Settings {
        start,
        is_coupled: setting(0, design.is_coupled.into()).bit(0),
        limits: (1..).zip(&design.depths).map(|(index, &depth)| setting(index, depth)).collect(),
    };
    let locks = Locks::new(m, plan, io.done);

    let mut copies = Vec::new();
    copies.extend(invariants.iter().map(|own| units(m, design, own, start)));
    let wiring = |(copy, units)| Wiring { m, design, units, copy, locks: &locks };
    let wirings: Vec<_> = (0..).zip(copies.iter().map(Vec::as_slice)).map(wiring).collect();
    let (ports, are_stored): (Vec<_>, Vec<_>) =
        wirings.iter().map(|wiring| wiring.connect(&settings)).unzip();
    wirings.iter().for_each(|wiring| wiring.check_bounds(&arguments));
    let (is_answered, has_failed) = Bus::attach(m, design, &ports, io.memory);

    let are_finished = copies.iter().flatten().map(|unit| unit.is_finished);
    let is_finished = are_finished.chain(are_stored).fold(is_answered, |all, next| all & next);
    let result = copies[0][plan.units.len() - 1].result;
    let is_stalled = wirings[0].is_stalled();
    let progress = Progress { settling, is_finished, is_stalled, has_failed, result };
    (start, io.done).drive(control::sequence(m, &fields, &decoder, progress));
}

/// The register that an operation reads, if it is one that does.
fn from_host(op: Op, fields: &Registers, decoder: &Decoder, arguments: &Arguments) -> Option<Sig> {
    match op {
        Op::Parameter(index) => Some(arguments.values[index]),
        Op::Size(index) => {
            let size = arguments.sizes[index];
            Some(cat([size.eq(UNKNOWN_SIZE).repeat(size.width()), size]))
        }
        Op::Item(Query::GlobalSize, at) => Some(decoder.value(fields.global_size.at(at as u32))),
        Op::Item(Query::GlobalOffset, at) => {
            Some(decoder.value(fields.global_offset.at(at as u32)))
        }
        Op::Item(Query::Dimensions, _) => fields.dimensions.map(|field| decoder.value(field)),
        _ => None,
    }
}

/// The access units and the execute unit of one compute unit.
fn units(m: &Module, design: &Dae, invariants: &BTreeMap<Value, Sig>, start: Sig) -> Vec<UnitIo> {
    let plan = &*design.plan;
    let mut units: Vec<UnitIo> = Vec::new();
    for (number, slice) in plan.units.iter().enumerate() {
        units.push(m.instance(&Unit { plan, number, port: design.port_shape() }));
        units[number].start.drive(start);
        let given = slice.invariants.iter().zip(&units[number].invariant.0);
        given.for_each(|(value, (_, port))| port.drive(invariants[value]));
    }
    units
}
