//! Which signals a trace shows.

use std::path::Path;

use clap::Args;

use crate::Result;
use crate::aiger::{Aig, Counterexample, Names, Signal, SymbolKind};
use crate::sim::aig::Waveform;

pub(crate) const PROPERTIES: [SymbolKind; 4] =
    [SymbolKind::Bad, SymbolKind::Constraint, SymbolKind::Justice, SymbolKind::Fairness];

#[derive(Args)]
pub(crate) struct ViewFlags {
    /// Show only these bits, buses, or lists such as outputs and bad
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', help_heading = "Trace")]
    show: Vec<String>,
    /// Show a[0] to a[7] as the bus a
    #[arg(long, help_heading = "Trace")]
    buses: bool,
}

pub(crate) enum View {
    Bits,
    Buses,
    Only(Vec<Signal>),
}

impl ViewFlags {
    pub(crate) fn is_given(&self) -> bool {
        self.buses || !self.show.is_empty()
    }

    pub(crate) fn of(&self, aig: &Aig) -> Result<View> {
        if self.show.is_empty() {
            return Ok(if self.buses { View::Buses } else { View::Bits });
        }
        let names = Names::new(aig);
        let mut signals = Vec::new();
        for name in &self.show {
            signals.extend(names.select(name.trim())?);
        }
        Ok(View::Only(signals))
    }
}

impl View {
    pub(crate) fn waveform(&self, path: &Path, aig: &Aig) -> Result<Waveform> {
        Ok(match self {
            Self::Bits => Waveform::create(path, aig),
            Self::Buses => Waveform::of_buses(path, aig),
            Self::Only(signals) => Waveform::of_signals(path, signals),
        }?)
    }

    pub(crate) fn record(&self, path: &Path, aig: &Aig, run: &Counterexample) -> Result<()> {
        let mut waveform = self.waveform(path, aig)?;
        run.trace(aig).try_for_each(|cycle| waveform.add(&cycle))?;
        Ok(waveform.finish()?)
    }

    /// Those of a table, unless the trace is lines of bits.
    pub(crate) fn columns(&self, aig: &Aig, with_properties: bool) -> Option<Vec<Signal>> {
        let mut columns = match self {
            Self::Bits => return None,
            Self::Buses => [SymbolKind::Input, SymbolKind::Output].map(|it| aig.buses(it)).concat(),
            Self::Only(signals) => signals.clone(),
        };
        if with_properties {
            columns.extend(PROPERTIES.into_iter().flat_map(|kind| aig.buses(kind)));
        }
        Some(columns)
    }
}
