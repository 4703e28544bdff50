//! A kernel's hardware: its units, its channels, and its two buses.

mod burst;
mod bus;
mod cache;
mod channels;
mod control;
mod function;
mod link;
mod load;
mod locks;
mod loops;
mod on_chip;
mod operations;
mod pipeline;
mod ports;
mod shared;
mod store;
mod top;
mod unit;

use std::sync::{Arc, OnceLock};

use gatesmith_dsl::prelude::*;
use gatesmith_frontend::kernel::graph::{Op, Shared};
use gatesmith_frontend::kernel::{Access, Kernel, Machine, Shaping};
use gatesmith_synth::Family;
use gatesmith_tools::Fault;

use super::error::{Result, unsuitable};
use super::plan::Plan;
use super::registers::Registers;
use super::{DaeError, Depths, header};
use crate::memory::{Axi, AxiLite, PortShape, is_beat_width};
use crate::pace::Pace;
use crate::registers::RegisterMap;
use link::{Geometry, LEN_BITS};
use load::LoadChannel;
use shared::SharedChannel;
use store::StoreChannel;

/// Enough for the registers of the most parameters and channels.
const CONTROL_ADDRESS_BITS: u32 = 13;
const DEFAULT_BUS_BITS: u32 = 512;

/// A kernel as access units that run ahead, channels, and an execute unit.
#[derive(Debug, Clone)]
pub struct Dae {
    pub(super) plan: Arc<Plan>,
    depths: Vec<u32>,
    is_coupled: bool,
    /// Registers make it take, cycle for cycle, the part of any shallower hardware.
    pub(super) is_adjustable: bool,
    pub(super) address_bits: u32,
    pub(super) bus_bits: u32,
    /// It is the built-in kernel, which has no source but is no user's.
    pub(super) is_example: bool,
    /// Says why a test could not take its expected values from the kernel's source.
    pub(super) oracle_warning: OnceLock<String>,
}

/// The ports of a [`Dae`].
#[derive(Debug, Clone, Copy, Bundle)]
#[non_exhaustive]
pub struct DaeIo {
    /// Arguments, start and counters.
    #[flip]
    #[port(prefix = "s_axi_")]
    pub control: AxiLite,
    /// The buffers.
    #[port(prefix = "m_axi_")]
    pub memory: Axi,
    /// High from the kernel's end to its next start.
    pub done: Sig,
}

/// The name of the assertion about an access.
pub(super) fn bounds_check(access: usize) -> String {
    format!("access {access} is aligned and within its buffer")
}

/// The name of the assertion for one of a kernel's checks. It leaves out the file, whose path is no
/// part of a design.
pub(super) fn check_name(number: usize, fault: &Fault) -> String {
    let line = fault.location.place.map(|line| format!(", at {line}")).unwrap_or_default();
    format!("check {number}{line}, which fails if {}", fault.cause)
}

impl Dae {
    /// The hardware for `kernel`, with addresses of 32 bits and beats of 512.
    pub fn new(kernel: &Kernel, depths: Depths) -> Result<Self> {
        let plan = Arc::new(Plan::of(kernel, Pace::USUAL, Shaping::default())?);
        let empty = Self {
            plan,
            depths: Vec::new(),
            is_coupled: false,
            is_adjustable: false,
            address_bits: 32,
            bus_bits: DEFAULT_BUS_BITS,
            is_example: false,
            oracle_warning: OnceLock::new(),
        };
        empty.with_depths(&depths)
    }

    /// The same with other depths.
    pub fn with_depths(&self, depths: &Depths) -> Result<Self> {
        let is_coupled = *depths == Depths::Coupled;
        Ok(Self {
            depths: depths.spread(self.kernel().accesses().len())?,
            is_coupled,
            ..self.clone()
        })
    }

    /// The same with addresses of this many bits, from 32 to 64.
    pub fn with_address_bits(self, address_bits: u32) -> Self {
        Self { address_bits: address_bits.clamp(32, 64), ..self }
    }

    /// The same with beats of this many bits: a power of two from 32 to 1,024, and no fewer than
    /// any load or store moves.
    pub fn with_bus_bits(self, bus_bits: u32) -> Result<Self> {
        if !is_beat_width(bus_bits) {
            return unsuitable("`.bus_bits` is a power of two from 32 to 1024");
        }
        let mut accesses = self.kernel().accesses().iter();
        if let Some(wide) = accesses.find(|access| 8 * access.bytes > u64::from(bus_bits)) {
            return unsuitable(format!(
                "{}: this access to `{}` moves {} bits, so `.bus_bits` cannot be {bus_bits}",
                wide.place,
                wide.buffer,
                8 * wide.bytes
            ));
        }
        let shaping = Shaping { beat_bytes: (bus_bits / 8).into(), ..self.plan.shaping };
        Self { bus_bits, ..self }.shaped(shaping)
    }

    /// The same, doing this many iterations of each nest at once: a power of two up to 64.
    pub fn with_lanes(self, lanes: u32) -> Result<Self> {
        if !lanes.is_power_of_two() || lanes > Shaping::MOST_LANES {
            return unsuitable("`.lanes` is a power of two from 1 to 64");
        }
        let shaping = Shaping { lanes, ..self.plan.shaping };
        self.shaped(shaping)
    }

    /// The same as this many copies, up to 64, which share out the work-groups.
    pub fn with_units(self, units: u32) -> Result<Self> {
        if !(1..=Shaping::MOST_UNITS).contains(&units) {
            return unsuitable("`.units` is from 1 to 64");
        }
        if units > 1 {
            self.kernel().check_units()?;
        }
        let shaping = Shaping { units, ..self.plan.shaping };
        self.shaped(shaping)
    }

    /// The same, but free to add the terms of a sum of floats in another order.
    pub fn with_fast_math(self) -> Result<Self> {
        let shaping = Shaping { fast_math: true, ..self.plan.shaping };
        self.shaped(shaping)
    }

    /// The same with a channel for each access, even one that then waits for the memory.
    pub fn without_caches(self) -> Result<Self> {
        let shaping = Shaping { has_caches: false, ..self.plan.shaping };
        self.shaped(shaping)
    }

    fn shaped(self, shaping: Shaping) -> Result<Self> {
        if shaping == self.plan.shaping {
            return Ok(self);
        }
        Ok(Self { plan: Arc::new(Plan::of(self.kernel(), self.plan.pace, shaping)?), ..self })
    }

    #[doc(hidden)]
    pub fn shaping(&self) -> Shaping {
        self.plan.shaping
    }

    /// The same, pipelined for this frequency on `family`. Only its cycles differ.
    pub fn for_clock(self, family: Family, mhz: f64) -> Result<Self> {
        if !(0.001..=10_000.0).contains(&mhz) {
            return unsuitable(format!("the clock must be from 0.001 to 10000 MHz, not {mhz}"));
        }
        let plan = Arc::new(Plan::of(self.kernel(), Pace::of(family, mhz), self.plan.shaping)?);
        Ok(Self { plan, ..self })
    }

    /// Its kernel.
    pub fn kernel(&self) -> &Kernel {
        &self.plan.kernel
    }

    /// Its registers, for a host to reach by name.
    pub fn registers(&self) -> RegisterMap {
        Registers::of(self).map
    }

    /// The depth of each access's channel. One that has none, such as in a cache, keeps its number.
    pub fn depths(&self) -> &[u32] {
        &self.depths
    }

    /// The bits that the FIFOs of all its accesses hold.
    pub fn storage_bits(&self) -> u64 {
        let bits = |&(source, ref access): &(usize, Access)| match self.plan.graph[access.node].op {
            Op::Shared(what) => self.shared_channel(source, access, what).storage_bits(),
            Op::Load => self.load_channel(source, access).storage_bits(),
            _ => self.store_channel(source, access).storage_bits(),
        };
        u64::from(self.plan.shaping.units) * self.plan.channels.iter().map(bits).sum::<u64>()
    }

    /// Refuses a run of up to so many cycles in which its units would race.
    pub(super) fn check_races(&self, machine: &Machine, cycles: u64) -> Result<()> {
        let iterations = cycles.saturating_mul(self.plan.shaping.units.into());
        let race = self.kernel().race(&self.plan.graph, machine, iterations);
        race.map_or(Ok(()), |fault| Err(DaeError::Undefined(fault.to_string())))
    }

    pub(super) fn port_shape(&self) -> PortShape {
        PortShape::new(self.address_bits, self.bus_bits).with_len_bits(LEN_BITS)
    }

    fn geometry(&self, source: usize, access: &Access) -> Geometry {
        Geometry::of(access, self.port_shape(), self.depths[source], self.plan.pace)
    }

    fn load_channel(&self, source: usize, access: &Access) -> LoadChannel {
        let readers = self.plan.units.iter().filter(|unit| unit.receives.contains(&access.node));
        LoadChannel { geometry: self.geometry(source, access), readers: readers.count() }
    }

    fn shared_channel(&self, source: usize, access: &Access, what: Shared) -> SharedChannel {
        let port = PortShape::new(self.address_bits, self.bus_bits);
        SharedChannel {
            access: what,
            element_bits: 8 * access.bytes as u32,
            port: port.with_id_bits(port.offset_bits()),
            depth: self.depths[source],
        }
    }

    fn store_channel(&self, source: usize, access: &Access) -> StoreChannel {
        let parts = self.plan.graph.site(access.node).lanes();
        StoreChannel { geometry: self.geometry(source, access), parts }
    }
}

impl Design for Dae {
    type Io = DaeIo;

    fn io(&self) -> DaeIo {
        let memory = Axi::of(self.address_bits, self.bus_bits);
        DaeIo { control: AxiLite::of(CONTROL_ADDRESS_BITS), memory, done: bit() }
    }

    fn about(&self) -> String {
        let depths =
            if self.is_coupled { Depths::Coupled } else { Depths::Each(self.depths.clone()) };
        format!("The kernel {}, with the channel depths: {depths}.", self.kernel().name())
    }

    fn warnings(&self) -> Vec<String> {
        self.kernel().warnings().iter().cloned().chain(self.test_warning()).collect()
    }

    fn software(&self, top: &str) -> Vec<(String, String)> {
        let descriptions = self.registers().descriptions(top).expect("it has registers");
        [vec![header::write(self, top)], descriptions].concat()
    }

    fn as_known_design(&self) -> Option<&dyn std::any::Any> {
        Some(self)
    }

    fn build(&self, m: &Module, io: DaeIo) {
        top::build(m, self, io);
    }
}
