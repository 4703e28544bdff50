//! Every design that the command line offers. A new one is a line in `catalog!` below.

use clap::Subcommand;

use crate::Blinky;
use crate::aig::AigParameters;
use crate::align::{AlignerOrFarm, FarmParameters, MapperParameters};
use crate::alu::AluParameters;
use crate::dae::DaeParameters;
pub use crate::generator::{Generator, GeneratorError};
use crate::memory::{Atomics, AxiManager, Interconnect};
use crate::peripherals::{I2c, MaybeOnBus, Spi, Uart};
use crate::stream::{Arbiter, AsyncFifo, Fifo, SkidBuffer, WidthConverter};
use crate::sync::{Barrier, LockBank, Membench, Mutex, Semaphore};
use crate::verilog::VerilogParameters;

/// Something to do with a generator, whichever it is.
#[doc(hidden)]
pub trait Action {
    type Output;

    fn perform(self, generator: impl Generator) -> Self::Output;
}

/// The flags of a design in the catalog.
trait Entry {
    fn submit<A: Action>(self, action: A) -> A::Output;
}

impl<G: Generator> Entry for G {
    fn submit<A: Action>(self, action: A) -> A::Output {
        action.perform(self)
    }
}

impl Entry for AlignerOrFarm {
    fn submit<A: Action>(self, action: A) -> A::Output {
        match self.farm.are_given() {
            true => action.perform(FarmParameters { flags: self }),
            false => action.perform(self.aligner),
        }
    }
}

macro_rules! catalog {
    ($($(#[$about:meta])* $name:ident($generator:ty) $(if $feature:literal)?,)*) => {
        /// A design of the catalog, with its parameters.
        #[doc(hidden)]
        #[derive(Subcommand)]
        pub enum Choice {
            $($(#[cfg(feature = $feature)])? $(#[$about])* $name($generator),)*
        }

        impl Choice {
            pub fn apply<A: Action>(self, action: A) -> A::Output {
                match self {
                    $($(#[cfg(feature = $feature)])? Self::$name(generator) => generator.submit(action),)*
                }
            }
        }
    };
}

catalog! {
    /// A blinking LED, which needs only a --board to become a bitstream
    Blinky(Blinky),
    /// A FIFO of any depth, with AXI4-Stream ports
    Fifo(Fifo),
    /// A FIFO of any depth between two clocks, with AXI4-Stream ports
    AsyncFifo(AsyncFifo),
    /// A register slice that cuts every path of an AXI4-Stream
    SkidBuffer(SkidBuffer),
    /// Repacks an AXI4-Stream into wider or narrower words
    WidthConverter(WidthConverter),
    /// A round-robin arbiter
    Arbiter(Arbiter),
    /// A UART, on streams or behind registers
    Uart(MaybeOnBus<Uart>),
    /// An SPI controller, on streams or behind registers
    Spi(MaybeOnBus<Spi>),
    /// An I2C controller, on streams or behind registers
    I2c(MaybeOnBus<I2c>),
    /// Lets several managers take turns at one memory port
    Interconnect(Interconnect),
    /// Atomic operations for a memory that only reads and writes
    Atomics(Atomics),
    /// An AXI4 manager for a memory port
    AxiManager(AxiManager),
    /// A lock for one holder at a time, in shared memory or on chip
    Mutex(Mutex),
    /// A counting semaphore, in shared memory or on chip
    Semaphore(Semaphore),
    /// A reusable barrier, in shared memory or on chip
    Barrier(Barrier),
    /// First-come, first-served locks for processors, behind AXI4-Lite, with a C header
    LockBank(LockBank),
    /// A benchmark of plain or atomic access to memory, with an AXI4 port
    Membench(Membench),
    /// A systolic Smith-Waterman aligner for DNA and proteins
    Aligner(AlignerOrFarm),
    /// The aligners that `gatesmith map` runs on
    Mapper(MapperParameters),
    /// An AIGER circuit as hardware
    Aig(AigParameters),
    /// A configurable ALU, with the program for a C function of loops
    Alu(AluParameters),
    /// One of rust-hdl's stock cores, tested against rust-hdl's simulator
    RustHdl(crate::rust_hdl::StockCore) if "rust-hdl",
    /// An OpenCL or C kernel as decoupled access and execute units, with AXI4 ports
    Dae(DaeParameters),
    /// A module of your own Verilog or SystemVerilog, imported through Yosys
    Verilog(VerilogParameters),
}
