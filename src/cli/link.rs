//! `--link`, which every command that runs a design takes.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use super::clock::Clock;
use super::emit::bus_bits;
use super::output::warn;
use crate::designs::accelerator::{Accelerator, AcceleratorLink, Carrier, SimCarrier};
use crate::designs::link::Link;
use crate::designs::litex::{Soc, SocCarrier};
use crate::designs::memory::Timing;
use crate::designs::shell::{DEFAULT_BAUD, Host};
use crate::dsl::{Design, elaborate};
use crate::sim::{Engine, SimOptions};
use crate::synth::{Board, ImportedBoard};
use crate::{Error, Result};

const SIMULATED_BOARD: &str = "ulx3s-85f";
const SIMULATED_BYTES: u64 = 1 << 22;
/// The cycles that a second of --timeout stands for.
const BOARD_CYCLES: u64 = 50_000_000;
const SIMULATED_CYCLES: u64 = 20_000;
const LINKS: &str = "sim, litex-sim, uart:TTY, udp:HOST[:PORT], pcie:DEVICE or uio:DEVICE";

#[derive(Clone, PartialEq)]
enum Way {
    Sim,
    LitexSim,
    Uart(String),
    Udp(String),
    Pcie(String),
    Uio(String),
}

impl FromStr for Way {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (kind, place) = text.split_once(':').unwrap_or((text, ""));
        Ok(match (&*kind.to_ascii_lowercase(), place.to_owned()) {
            ("sim", place) if place.is_empty() => Self::Sim,
            ("litex-sim", place) if place.is_empty() => Self::LitexSim,
            ("uart", port) if !port.is_empty() => Self::Uart(port),
            ("udp", host) if !host.is_empty() => Self::Udp(host),
            ("pcie", device) if !device.is_empty() => Self::Pcie(device),
            ("uio", device) if !device.is_empty() => Self::Uio(device),
            _ => return Err(format!("a link is {LINKS}")),
        })
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Link")]
pub(crate) struct LinkFlags {
    /// Where the hardware is: sim, litex-sim, uart:TTY, udp:HOST[:PORT], pcie:DEVICE or uio:DEVICE.
    /// For a board, give the design's flags as it was built [default: sim]
    #[arg(id = "later.link", long = "link", global = true, value_name = "LINK")]
    link: Option<Way>,
    /// The serial port of a board that holds the design in its shell
    #[arg(long, global = true, value_name = "TTY", conflicts_with = "later.link")]
    pub port: Option<String>,
    /// The speed that a board's UART was built for [default: 115200]
    #[arg(long, global = true)]
    baud: Option<u32>,
    /// How long a board may be silent, or for `host` the design move no word
    #[arg(long, global = true, value_name = "SECONDS", default_value_t = 5)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
    /// The board that a kernel is pipelined for, and whose SoC litex-sim simulates: a name, a TOML
    /// file or litex:NAME [default: ulx3s-85f for litex-sim]
    #[arg(id = "later.board", long = "board", global = true, value_name = "BOARD")]
    pub board: Option<PathBuf>,
    /// The frequency there [default: the SoC's, or without one the board's]
    #[arg(id = "later.clock_mhz", long = "clock-mhz", global = true, value_name = "MHZ", value_parser = rate)]
    pub clock_mhz: Option<f64>,
    /// Bits in a beat of the AXI4 manager [default: 64, or 512 for a kernel with --link sim]
    #[arg(id = "later.bus_bits", long = "bus-bits", global = true, value_name = "BITS", value_parser = bus_bits)]
    pub bus_bits: Option<u32>,
}

pub(super) fn rate(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number| (1e-6..=1e6).contains(number));
    number.ok_or("expected a number from 0.000001 to 1000000")
}

/// A board by its name or file, or one of litex-boards.
pub(super) fn find_board(name: &Path) -> Result<Board> {
    Ok(match name.to_str().and_then(|name| name.strip_prefix("litex:")) {
        Some(platform) => ImportedBoard::from_litex(platform, &[])?.board,
        None => Board::find(name)?,
    })
}

/// A design that is not on the command's own simulator. Once dropped, it warns of what was mended.
pub(crate) enum Remote {
    Shell(Box<Host>),
    Accelerator(Box<AcceleratorLink<Box<dyn Carrier>>>),
}

impl Remote {
    pub(crate) fn link(&mut self) -> &mut dyn Link {
        match self {
            Self::Shell(host) => &mut **host,
            Self::Accelerator(link) => &mut **link,
        }
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        match self {
            Self::Shell(host) => {
                host.take_faults().iter().for_each(|fault| warn(format!("{fault}; sent again")));
            }
            Self::Accelerator(link) => link.carrier().take_warnings().iter().for_each(warn),
        }
    }
}

impl LinkFlags {
    /// Whether the design is anywhere but on the command's own simulator.
    pub(crate) fn is_remote(&self) -> bool {
        self.port.is_some() || self.link.as_ref().is_some_and(|way| *way != Way::Sim)
    }

    /// Whether it is on a board, whose sizes were chosen when it was built.
    pub(crate) fn is_board(&self) -> bool {
        self.is_remote() && self.link != Some(Way::LitexSim)
    }

    /// What `soc` pipelines for with these flags, or on the command's own simulator `emit`.
    pub(super) fn clock(&self) -> Result<Clock> {
        let board = self.board.as_deref().map(find_board).transpose()?;
        let clock = if self.is_remote() { Clock::in_soc } else { Clock::of };
        Ok(clock(board.as_ref(), self.clock_mhz))
    }

    /// How long to wait for a design of which nothing is known.
    pub(crate) fn patience_in_cycles(&self) -> u64 {
        self.timeout.saturating_mul(if self.is_board() { BOARD_CYCLES } else { SIMULATED_CYCLES })
    }

    /// What a report calls the place.
    pub(crate) fn engine_name(&self) -> &'static str {
        if self.is_board() { "board" } else { "litex-sim" }
    }

    /// Refuses flags that would do nothing. `simulating` has the command's own for its simulator,
    /// each with whether it is given, and `own` those of these that it has a use for itself.
    pub(crate) fn check(&self, simulating: &[(&str, bool)], own: &[&str]) -> Result<()> {
        let has_uart = self.port.is_some() || matches!(self.link, Some(Way::Uart(_)));
        if self.baud.is_some() && !has_uart && !own.contains(&"--baud") {
            return Err(Error::input("--baud needs --port or --link uart:TTY"));
        }
        let first_given = |flags: &[(&str, bool)]| {
            let mut given =
                flags.iter().filter(|(flag, is_given)| *is_given && !own.contains(flag));
            given.next().map(|(flag, _)| (*flag).to_owned())
        };
        let for_socs = [
            ("--board", self.board.is_some()),
            ("--clock-mhz", self.clock_mhz.is_some()),
            ("--bus-bits", self.bus_bits.is_some()),
        ];
        match (self.is_remote(), first_given(simulating), first_given(&for_socs)) {
            (true, Some(flag), _) => Err(Error::input(format!(
                "{flag} cannot be used with --port, or any --link but sim"
            ))),
            (false, _, Some(flag)) => Err(Error::input(format!("{flag} needs --link litex-sim"))),
            _ => Ok(()),
        }
    }

    /// Reaches `design`, checks that it is the one there, and resets it.
    pub(crate) fn open(&self, design: &impl Design) -> Result<Remote> {
        let mut remote = self.reach(design)?;
        if let Remote::Shell(host) = &mut remote {
            host.reset()?;
        }
        Ok(remote)
    }

    /// The same, but a design in a shell is left as it is.
    pub(crate) fn reach(&self, design: &impl Design) -> Result<Remote> {
        let baud = self.baud.unwrap_or(DEFAULT_BAUD);
        let timeout = Duration::from_secs(self.timeout);
        let shell = |port: &str| -> Result<Remote> {
            let host = Host::open(port, baud, &elaborate(design)?)?;
            Ok(Remote::Shell(Box::new(host.timeout(timeout))))
        };
        let carrier: Box<dyn Carrier> = match (&self.port, &self.link) {
            (Some(port), _) => return shell(port),
            (_, Some(Way::Uart(port))) if !SocCarrier::is_on_uart(port, baud)? => {
                return shell(port);
            }
            (_, Some(Way::Uart(port))) => Box::new(SocCarrier::uart(port, baud, timeout)?),
            (_, Some(Way::Udp(address))) => Box::new(SocCarrier::udp(address, timeout)?),
            #[cfg(target_os = "linux")]
            (_, Some(Way::Pcie(device))) => Box::new(SocCarrier::pcie(device, timeout)?),
            #[cfg(target_os = "linux")]
            (_, Some(Way::Uio(device))) => {
                Box::new(crate::designs::accelerator::UioCarrier::open(device)?)
            }
            #[cfg(not(target_os = "linux"))]
            (_, Some(Way::Pcie(device) | Way::Uio(device))) => {
                return Err(Error::input(format!("{device} needs Linux")));
            }
            _ => self.simulate(Accelerator::new(design)?)?,
        };
        Ok(Remote::Accelerator(Box::new(AcceleratorLink::open(carrier, design)?)))
    }

    fn simulate(&self, accelerator: Accelerator) -> Result<Box<dyn Carrier>> {
        let bus_bits = self.bus_bits.unwrap_or(accelerator.bus_bits());
        let accelerator = accelerator.with_bus_bits(bus_bits)?;
        if !self.is_remote() {
            let options = SimOptions::new(Engine::default()).quick_build();
            return Ok(Box::new(SimCarrier::start(
                &accelerator,
                &options,
                SIMULATED_BYTES,
                Timing::Dram,
            )?));
        }
        let board = find_board(self.board.as_deref().unwrap_or(SIMULATED_BOARD.as_ref()))?;
        let soc = Soc::new(accelerator, board);
        let soc = self.clock_mhz.into_iter().fold(soc, Soc::clock_mhz);
        Ok(Box::new(soc.simulate(&SimOptions::new(Engine::Verilator))?))
    }
}
