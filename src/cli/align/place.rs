//! Where the arrays run, and what they used there.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use gatesmith_tools::{note, write_whole};
use serde_json::json;

use super::output::significant;
use crate::Result;
use crate::cli::link::LinkFlags;
use crate::cli::waves::WaveFlags;
use crate::designs::align::{Farm, SimulatedFarm};
use crate::designs::link::{Connection, Link, Usage};
use crate::sim::{Engine, SimOptions};

/// That of the SoC in which the default mapper is routed.
const USUAL_MHZ: f64 = 50.0;

#[derive(Args)]
pub(super) struct Place {
    /// native, verilator or icarus [default: native, but for `align` on one bare array verilator
    /// where it is installed]
    #[arg(long)]
    pub engine: Option<Engine>,
    /// Write the run's cycles, cells and bytes as JSON
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    /// The link for which the time on a board is projected, at --clock-mhz or 50 [default: udp]
    #[arg(long, value_enum, value_name = "LINK")]
    over: Option<Connection>,
    #[command(flatten)]
    pub waves: WaveFlags,
    #[command(flatten)]
    pub link: LinkFlags,
}

/// What a run took.
pub(super) struct Effort {
    /// If the link counts it.
    pub usage: Option<Usage>,
    /// Of those bytes, the ones that loaded the targets.
    pub load_bytes: u64,
    pub cells: u64,
    /// Of all the arrays.
    pub pes: u32,
}

impl Effort {
    /// So far: that of loading the targets into a farm.
    pub(super) fn of_loading(farm: &Farm, link: &dyn Link) -> Self {
        let usage = link.usage();
        let pes = farm.arrays() * farm.aligner().pes();
        Self { usage, load_bytes: usage.map_or(0, Usage::bytes), cells: 0, pes }
    }
}

impl Place {
    pub(super) fn asks_for_stats(&self) -> bool {
        self.stats.is_some() || self.over.is_some()
    }

    /// Whether the run leaves a file, and so must go on when its output has no reader.
    pub(super) fn owes_a_file(&self) -> bool {
        self.stats.is_some() || self.waves.has_file()
    }

    /// Refuses flags that would do nothing. `simulating` and `own` add to those that all have.
    pub(super) fn check(&self, simulating: &[(&str, bool)], own: &[&str]) -> Result<()> {
        self.waves.check()?;
        let usual = [("--engine", self.engine.is_some()), self.waves.file_flag()];
        self.link.check(&[&usual, simulating].concat(), own)
    }

    /// Does `work` over a link to `farm`, whose memory must hold so many `letters`.
    pub(super) fn with_farm<R>(
        &self,
        farm: Farm,
        letters: u64,
        work: impl FnOnce(&Farm, &mut dyn Link) -> Result<R>,
    ) -> Result<R> {
        let farm = self.link.bus_bits.into_iter().try_fold(farm, Farm::with_bus_bits)?;
        if self.link.is_remote() {
            return work(&farm, self.link.open(&farm)?.link());
        }
        let options = self.waves.apply(SimOptions::new(self.engine.unwrap_or(Engine::Native)));
        let mut simulation = SimulatedFarm::start(&farm, &options, letters)?;
        let result = work(&farm, &mut simulation.link()?)?;
        simulation.finish()?;
        Ok(result)
    }

    /// Writes any --stats, and tells the user the cycles and their projection.
    pub(super) fn report(&self, effort: &Effort) -> Result<()> {
        let Effort { usage, load_bytes, cells, pes } = *effort;
        let clock_mhz = self.link.clock_mhz.unwrap_or(USUAL_MHZ);
        let over = self.over.unwrap_or(Connection::Udp);
        let seconds = |usage: Usage| significant(usage.projected_seconds(clock_mhz, over));
        let pe_use = |usage: Usage| {
            significant(100.0 * cells as f64 / (usage.cycles.max(1) as f64 * f64::from(pes)))
        };
        if let Some(path) = &self.stats {
            let projection = usage.map(
                |usage| json!({ "seconds": seconds(usage), "clock_mhz": clock_mhz, "link": over }),
            );
            let stats = json!({
                "cycles": usage.map(|usage| usage.cycles),
                "cells": cells,
                "pe_use_percent": usage.map(pe_use),
                "link_bytes": usage.map(Usage::bytes),
                "load_bytes": load_bytes,
                "projection": projection,
            });
            write_whole(path, format!("{stats:#}\n"))?;
        }
        if let Some(usage) = usage.filter(|_| !self.link.is_board()) {
            let link = over.to_possible_value().expect("none is hidden");
            note(format_args!(
                "{} simulated cycles, and {} bytes on the link; a projection for {clock_mhz} MHz \
                 over {} is {} s, without the host's own work",
                usage.cycles,
                usage.bytes(),
                link.get_name(),
                seconds(usage),
            ));
        }
        Ok(())
    }
}
