//! The standard VexRiscv, with a multiplier, a divider and two caches of 4 KB, and a RAM on chip.
//! The core is routed once, without the RAM, and a new loop needs only the compiler.

use std::path::Path;

use gatesmith::dsl::{ImportedVerilog, VerilogPorts};
use gatesmith::prelude::*;

use crate::common::processors::Processor;
use crate::common::tool;
use crate::examples::Example;
use crate::measure::{self, Route};
use crate::{Contender, Result, Run};

const RAM_WORDS: u64 = 16_384;
const MAX_CYCLES: u64 = 10_000_000;

/// The ports that `processor.c` writes.
const MARK: u64 = 0;
const GIVE: u64 = 1;

/// Wishbone's cycle type for a beat that the next address follows.
const INCREMENTING_BURST: u32 = 0b010;

pub(crate) struct VexRiscv {
    core: ImportedVerilog,
    route: Option<Route>,
}

impl VexRiscv {
    pub(crate) fn new(is_routed: bool) -> Result<Self> {
        let source = Processor::VexRiscv.source();
        let path = source.to_string_lossy();
        let design = ["verilog", &path, "--module", "VexRiscv", "--reset", "reset"];
        let route = is_routed.then(|| measure::route(&design)).transpose()?;
        Ok(Self { core: Processor::VexRiscv.import(&source), route })
    }
}

impl Contender for VexRiscv {
    fn run(&self, example: &Example, folder: &Path) -> Result<Run> {
        let seconds = compile(example, folder)?;
        let bytes = std::fs::read(folder.join("image.bin"))?;
        let word = |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte));
        let image = bytes.chunks(4).map(word).collect();
        let (given, cycles) = simulate(&Computer { core: self.core.clone(), image })?;
        let outputs = example.outputs(given);
        Ok(Run { outputs, cycles, build_seconds: Some(seconds), route: self.route })
    }
}

/// Makes `image.bin`. Returns the seconds to compile and link the example, once its caller is built.
fn compile(example: &Example, folder: &Path) -> Result<f64> {
    let gcc = |files: &[&str]| {
        let options = "-O2 -march=rv32im -mabi=ilp32 -fwrapv -ffreestanding -nostdlib".split(' ');
        tool(folder, "riscv64-unknown-elf-gcc", options.chain(files.iter().copied()));
    };
    let sections = ".text 0 : { *(.init) *(.text* .rodata* .*data* .*bss*) }";
    let layout = format!("SECTIONS {{ {sections} }} stack_top = {};", 4 * RAM_WORDS);
    std::fs::write(folder.join("layout.ld"), layout)?;
    example.write_caller(include_str!("processor.c"), folder)?;
    gcc(&["-c", "caller.c"]);
    measure::least_seconds(|| {
        gcc(&["-T", "layout.ld", &example.source(), "caller.o", "-o", "image.elf"]);
        tool(folder, "riscv64-unknown-elf-objcopy", ["-O", "binary", "image.elf", "image.bin"]);
        Ok(())
    })
}

/// The numbers that the program gives, and the cycles between its two marks.
fn simulate(computer: &Computer) -> Result<(Vec<i32>, u64)> {
    let circuit = elaborate(computer)?;
    let io = circuit.io();
    let mut sim = Sim::new(&circuit, Engine::Native)?;
    sim.reset()?;
    let mut marks = Vec::new();
    let mut given = Vec::new();
    for cycle in 0..MAX_CYCLES {
        sim.step()?;
        if sim.peek(io.is_written)? == 0 {
            continue;
        }
        match (sim.peek(io.port)?, &marks[..]) {
            (MARK, _) => marks.push(cycle),
            (GIVE, _) => given.push(sim.peek(io.data)? as i32),
            (_, [before, after]) => return Ok((given, after - before)),
            _ => return Err("the program ended without its two marks".into()),
        }
    }
    Err(format!("the program has not ended after {MAX_CYCLES} cycles").into())
}

/// The core, and a RAM that starts with the image.
struct Computer {
    core: ImportedVerilog,
    image: Vec<u32>,
}

/// The program's writes to the upper half of its addresses, which is not cached.
#[derive(Clone, Copy, Bundle)]
struct Ports {
    is_written: Sig,
    port: Sig,
    data: Sig,
}

impl Design for Computer {
    type Io = Ports;

    fn io(&self) -> Ports {
        Ports { is_written: bit(), port: bits(2), data: bits(32) }
    }

    #[named]
    fn build(&self, m: &Module, io: Ports) {
        let core = m.instance(&self.core);
        core["reset"].drive(m.in_reset());
        core["externalResetVector"].drive(0);
        for name in core.inputs().filter(|name| name.contains("Interrupt")) {
            core[name].drive(0);
        }

        let ram = m.memory(bits(32), RAM_WORDS).init(self.image.iter().copied());
        answer(m, &core, "iBus", ram);
        answer(m, &core, "dBus", ram);

        let is_write =
            core["dBusWishbone_CYC"] & core["dBusWishbone_STB"] & core["dBusWishbone_WE"];
        let address = core["dBusWishbone_ADR"];
        let data = core["dBusWishbone_DAT_MOSI"];
        m.when(is_write & !address.msb(), || {
            ram.write_masked(address.truncate(RAM_WORDS.ilog2()), data, core["dBusWishbone_SEL"]);
        });
        io.is_written.drive(is_write & address.msb());
        io.port.drive(address.truncate(2));
        io.data.drive(data);
    }
}

/// Answers a bus as quickly as block RAM can: a write at once, a read in the next cycle, and the
/// rest of a burst at a word a cycle.
#[named]
fn answer(m: &Module, core: &VerilogPorts, bus: &str, ram: Memory<Sig>) {
    let port = |signal: &str| core[&format!("{bus}Wishbone_{signal}")[..]];
    let is_asked = port("CYC") & port("STB");
    let has_word = m.reg(bit()).reset(0);
    let wants_word = !has_word | port("CTI").eq(INCREMENTING_BURST);
    has_word.next(is_asked & !port("WE") & wants_word);

    let address = port("ADR").truncate(RAM_WORDS.ilog2());
    port("DAT_MISO").drive(ram.read_sync(has_word.mux(address + 1, address), Collision::OldData));
    port("ACK").drive(is_asked & (port("WE") | has_word));
    port("ERR").drive(0);
}
