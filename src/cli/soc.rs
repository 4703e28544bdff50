//! `gatesmith soc`.

use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::clock::Clock;
use super::emit::bus_bits;
use super::link::find_board;
use super::named_files::folder;
use super::{Output, Task, Verdict, generate, output, report};
use crate::designs::accelerator::{Accelerator, DEFAULT_BUS_BITS};
use crate::designs::litex::{DEFAULT_IP, Soc, SocLink};
use crate::designs::shell::DEFAULT_BAUD;
use crate::dsl::Design;
use crate::synth::{Board, Family, program};
use crate::{Error, Generator, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "SoC")]
pub(crate) struct BuildSoc {
    /// A board's name, the path of its TOML file, or litex:NAME for any of litex-boards
    #[arg(long, global = true)]
    board: Option<PathBuf>,
    /// The folder to write [default: out/TOP_soc]
    #[arg(short, long, global = true, value_name = "DIR", value_parser = folder())]
    output: Option<PathBuf>,
    /// How the host reaches it
    #[arg(long, global = true, value_enum, default_value_t)]
    link: SocLink,
    /// Add the BIOS, and go on to a bitstream on an ECP5; for any other part, to the vendor's project
    #[arg(long, global = true)]
    build: bool,
    /// Load the bitstream into the board, by openFPGALoader
    #[arg(long, global = true, requires = "build")]
    program: bool,
    /// Bits in a beat of the AXI4 manager [default: 64]
    #[arg(long, global = true, value_name = "BITS", value_parser = bus_bits)]
    bus_bits: Option<u32>,
    /// The accelerator's frequency [default: the SoC's, if it reaches that]
    #[arg(long, global = true, value_name = "MHZ")]
    clock_mhz: Option<f64>,
    /// The frequency of the bus and the DRAM's controller [default: LiteX's for the board]
    #[arg(long, global = true, value_name = "MHZ")]
    soc_mhz: Option<f64>,
    /// The speed of the UART
    #[arg(long, global = true, default_value_t = DEFAULT_BAUD)]
    baud: u32,
    /// Its address on Ethernet [default: 192.168.1.50]
    #[arg(long, global = true, value_name = "ADDRESS")]
    ip: Option<Ipv4Addr>,
}

impl Task for BuildSoc {
    fn run<G: Generator>(&self, mut generator: G, output: Output) -> Result<Verdict> {
        let board = self.board.as_deref().ok_or_else(|| Error::input("an SoC needs a --board"))?;
        let board = find_board(board)?;
        Clock::in_soc(Some(&board), self.clock_mhz.or(self.soc_mhz)).give_to(&mut generator);
        generator.set_bus_bits(self.bus_bits.unwrap_or(DEFAULT_BUS_BITS));
        let (design, _) = generate(generator)?;
        let usual = || Path::new("out").join(format!("{}_soc", design.name()));
        let folder = self.output.clone().unwrap_or_else(usual);
        self.make(Accelerator::new(&design)?, board, &folder, output)
    }
}

impl BuildSoc {
    fn make(
        &self,
        accelerator: Accelerator,
        board: Board,
        folder: &Path,
        output: Output,
    ) -> Result<Verdict> {
        if self.ip.is_some() && self.link != SocLink::Ethernet {
            return Err(Error::input("--ip needs --link ethernet"));
        }
        let has_bitstream = self.build && board.family() == Family::Ecp5;
        if self.program {
            gatesmith_synth::check_programmer(&board)?;
            if !has_bitstream {
                return Err(Error::input(
                    "--program needs an ECP5, for which there is an open flow",
                ));
            }
        }
        let bus_bits = self.bus_bits.unwrap_or(accelerator.bus_bits());
        let soc = Soc::new(accelerator.with_bus_bits(bus_bits)?, board.clone());
        let soc = soc.link(self.link).baud(self.baud).ip(self.ip.unwrap_or(DEFAULT_IP));
        let soc = self.soc_mhz.into_iter().fold(soc, Soc::soc_mhz);
        let soc = self.clock_mhz.into_iter().fold(soc, Soc::clock_mhz);
        let project = if self.build { soc.build(folder)? } else { soc.write(folder)? };

        if has_bitstream && !output.json {
            report::show(&project.report, output)?;
        } else {
            project.report.warnings.iter().for_each(output::warn);
            let summary = json!({
                "gateware": project.gateware.display().to_string(),
                "soc_mhz": project.soc_mhz,
                "clock_mhz": project.clock_mhz,
                "memory_bytes": project.memory_bytes,
            });
            output.show_as(&project, &summary)?;
        }
        let bitstream = project.report.bitstream.as_ref();
        if let Some(bitstream) = bitstream.filter(|_| self.program) {
            program(&board, bitstream)?;
        }
        Ok((!has_bitstream || bitstream.is_some()).into())
    }
}
