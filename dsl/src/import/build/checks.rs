//! Assertions, assumptions and covers.

use std::panic::Location;
use std::path::Path;

use super::{Builder, Reader, waived};
use crate::import::clocks::Event;
use crate::import::json::{Bit, Cell};
use crate::netlist::{Check, CheckKind};
use crate::{Sig, draft, lit};

/// What a check claims, and when.
struct Claim {
    holds: Sig,
    applies: Sig,
    /// With none, it applies before every edge.
    event: Option<Event>,
}

impl Builder<'_> {
    /// A cell that has no output.
    pub(super) fn statement(&self, name: &str, cell: &Cell) {
        let is_new = cell.kind == "$check";
        let flavor = if is_new { cell.text("FLAVOR") } else { cell.kind.trim_start_matches('$') };
        let kind = match flavor {
            _ if !cell.kind.starts_with('$') => return self.refuse_cell(cell),
            "assert" => CheckKind::Assert,
            "assume" => CheckKind::Assume,
            "cover" => CheckKind::Cover,
            "live" | "fair" => {
                return self.refuse(Reader::Cell(cell), "`s_eventually` cannot be imported".into());
            }
            "memwr_v2" | "meminit" | "meminit_v2" => return,
            _ => return self.refuse_cell(cell),
        };
        let Claim { holds, applies, event } =
            if is_new { self.claim(cell) } else { self.claim_behind_registers(cell) };
        let condition = if kind == CheckKind::Cover { applies & holds } else { !applies | holds };
        let condition = waived(condition).node;
        let place = cell.attributes.last_place();
        // With no folder, so that the Verilog is the same wherever the source was.
        let short_place = place.as_deref().and_then(|place| Path::new(place).file_name()?.to_str());
        let text = if name.starts_with('$') { short_place.unwrap_or(flavor) } else { name };
        let site = Location::caller();
        let clock = event.map(|event| self.on(event, || draft::with(|draft| draft.clocked(site))));
        let text = text.to_owned();
        let check = Check { kind, text, wire: String::new(), condition, clock, site, place };
        draft::with(|draft| draft.checks.push(check));
    }

    fn claim(&self, cell: &Cell) -> Claim {
        let event = self.event_of(cell);
        let in_its_block = match cell.port("TRG") {
            _ if !cell.flag("TRG_ENABLE") => lit(1, 1),
            [] => self.is_first_cycle(),
            [_] => lit(event.is_some(), 1),
            _ => self.outside_async_resets(cell),
        };
        Claim {
            holds: self.input(cell, "A"),
            applies: self.input(cell, "EN") & in_its_block,
            event,
        }
    }

    /// In a block with asynchronous resets, Yosys gives a check the logic of the clock's arm alone.
    fn outside_async_resets(&self, cell: &Cell) -> Sig {
        if self.event_of(cell).is_none() || cell.port("EN")[0].known() == Some(false) {
            let cause = "a check in an asynchronous reset's arm, or on no register's clock,";
            self.refuse(Reader::Cell(cell), format!("{cause} cannot be imported"));
        }
        let mut is_outside = lit(1, 1);
        for (&trigger, level) in cell.port("TRG").iter().zip(cell.digits("TRG_POLARITY")) {
            if !self.graph.is_clock(trigger, &self.roles.clocks) {
                let both = self.value(&[trigger, level], Reader::Cell(cell));
                is_outside &= both.parity();
            }
        }
        is_outside
    }

    /// Before `$check`, Yosys put a clocked assertion after registers, and so a cycle late.
    fn claim_behind_registers(&self, cell: &Cell) -> Claim {
        match (self.sampled(cell.port("A")[0]), self.sampled(cell.port("EN")[0])) {
            (Some((holds, _)), Some((applies, event))) => {
                Claim { holds, applies, event: Some(event) }
            }
            _ => self.claim(cell),
        }
    }

    /// What `bit` is about to take, and at which edge, if it is a register.
    fn sampled(&self, bit: Bit) -> Option<(Sig, Event)> {
        let (register, offset) = self.graph.cell_of(bit).filter(|(cell, _)| cell.is_register())?;
        let bit_of = |bits: &[Bit]| self.value(&bits[offset..=offset], Reader::Cell(register));
        let next = bit_of(register.port("D"));
        let next = match self.async_reset(register) {
            Some(reset) if register.kind == "$aldff" => {
                reset.mux(bit_of(register.port("AD")), next)
            }
            Some(reset) => reset.mux(bit_of(&register.digits("ARST_VALUE")), next),
            None => next,
        };
        Some((next, self.event_of(register)?))
    }
}
