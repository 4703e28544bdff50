//! PicoRV32 and VexRiscv, from their Python packages, each with a RAM that holds `program.c`.

use std::path::PathBuf;
use std::sync::{LazyLock, OnceLock};

use gatesmith::dsl::{ImportedVerilog, Verilog, VerilogPorts};
use gatesmith::prelude::*;

use super::tool;

/// The stack starts at its end.
const RAM_WORDS: u64 = 1024;

static PROGRAM: LazyLock<Vec<u32>> = LazyLock::new(compile_program);

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Processor {
    PicoRv32,
    VexRiscv,
}

impl Processor {
    pub(crate) const ALL: [Self; 2] = [Self::PicoRv32, Self::VexRiscv];

    fn module(self) -> &'static str {
        match self {
            Self::PicoRv32 => "picorv32",
            Self::VexRiscv => "VexRiscv",
        }
    }

    fn parameters(self) -> &'static [(&'static str, u32)] {
        match self {
            Self::PicoRv32 => &[("ENABLE_MUL", 1), ("ENABLE_DIV", 1)],
            Self::VexRiscv => &[],
        }
    }

    /// Its file in the package.
    pub(crate) fn source(self) -> PathBuf {
        static SOURCES: [OnceLock<PathBuf>; 2] = [const { OnceLock::new() }; 2];
        SOURCES[self as usize].get_or_init(|| self.find_source()).clone()
    }

    fn find_source(self) -> PathBuf {
        let package = format!("pythondata_cpu_{}", self.module().to_lowercase());
        let script = format!("import {package}; print({package}.data_location)");
        let folder = tool(".".as_ref(), "python3", ["-c", &script]);
        PathBuf::from(folder.trim()).join(format!("{}.v", self.module()))
    }

    pub(crate) fn import(self, source: impl Into<PathBuf>) -> ImportedVerilog {
        let mut verilog = Verilog::new(self.module()).source(source);
        for &(name, value) in self.parameters() {
            verilog = verilog.parameter(name, value);
        }
        verilog.import().unwrap()
    }

    fn external(self) -> External {
        let external = External::new(self.module()).source(self.source()).clock("clk");
        self.parameters().iter().fold(external, |all, &(name, value)| all.parameter(name, value))
    }
}

/// A processor and its RAM. It runs for ever from its reset, and has no other input.
#[derive(Clone)]
pub(crate) struct Computer {
    processor: Processor,
    imported: ImportedVerilog,
    /// Stands in for the import, so that a simulator reads the original source.
    external: Option<External>,
}

#[derive(Clone, Bundle)]
pub(crate) struct ComputerIo {
    /// Every output of the processor's buses.
    pub bus: Record<Sig>,
    /// The last word that the program gave, and how many it has.
    pub result: Sig,
    pub results: Sig,
}

/// What a bus asks of the memory in a cycle.
struct Access {
    is_new: Sig,
    word_address: Sig,
    data: Sig,
    strobes: Sig,
}

impl Computer {
    pub(crate) fn new(processor: Processor) -> Self {
        Self::around(processor, processor.import(processor.source()))
    }

    pub(crate) fn around(processor: Processor, imported: ImportedVerilog) -> Self {
        Self { processor, imported, external: None }
    }

    /// The same with the processor as an external module.
    pub(crate) fn with_original_source(&self) -> Self {
        Self { external: Some(self.processor.external()), ..self.clone() }
    }

    /// Joins the processor to the RAM. Returns the inputs that it drives, and the data's access.
    #[named]
    fn connect(&self, m: &Module, cpu: &VerilogPorts, ram: Memory<Sig>) -> (Vec<String>, Access) {
        let mut driven = Vec::new();
        let mut drive = |name: &str, value: Sig| {
            cpu[name].drive(value);
            driven.push(name.to_owned());
        };
        // Answers a request in the next cycle, and says whether it is new.
        let mut serve = |request: Sig, word_address: Sig, answer: &str, data: &str| {
            let is_answered = m.reg(bit()).reset(0);
            is_answered.next(request & !is_answered);
            drive(answer, is_answered);
            drive(data, ram.read_sync(in_ram(word_address), Collision::OldData));
            request & !is_answered
        };
        let access = match self.processor {
            Processor::PicoRv32 => {
                let word_address = cpu["mem_addr"].bits(2..);
                let is_new = serve(cpu["mem_valid"], word_address, "mem_ready", "mem_rdata");
                drive("resetn", !m.in_reset());
                Access { is_new, word_address, data: cpu["mem_wdata"], strobes: cpu["mem_wstrb"] }
            }
            Processor::VexRiscv => {
                let mut wishbone = |bus: &str| {
                    let name = |signal: &str| format!("{bus}Wishbone_{signal}");
                    let port = |signal| cpu[&name(signal)[..]];
                    let word_address = port("ADR");
                    let request = port("CYC") & port("STB");
                    let is_new = serve(request, word_address, &name("ACK"), &name("DAT_MISO"));
                    let strobes = port("WE").mux(port("SEL"), 0);
                    Access { is_new, word_address, data: port("DAT_MOSI"), strobes }
                };
                wishbone("iBus");
                let access = wishbone("dBus");
                drive("reset", m.in_reset());
                access
            }
        };
        (driven, access)
    }
}

fn in_ram(word_address: Sig) -> Sig {
    word_address.truncate(RAM_WORDS.ilog2())
}

impl Design for Computer {
    type Io = ComputerIo;

    fn io(&self) -> ComputerIo {
        let cpu = self.imported.io();
        let is_bus = |name: &&str| name.starts_with("mem_") || name.contains("Wishbone");
        let bus = cpu.outputs().filter(is_bus).map(|name| (name.to_owned(), cpu[name]));
        ComputerIo { bus: Record(bus.collect()), result: bits(32), results: bits(32) }
    }

    #[named]
    fn build(&self, m: &Module, io: ComputerIo) {
        let cpu = match &self.external {
            Some(external) => m.external(external, self.imported.io()),
            None => m.instance(&self.imported),
        };
        let ram = m.memory(bits(32), RAM_WORDS).init(PROGRAM.iter().copied());
        let (driven, access) = self.connect(m, &cpu, ram);
        for name in cpu.inputs().filter(|&name| driven.iter().all(|other| other != name)) {
            cpu[name].drive(0);
        }
        let result = m.reg(bits(32)).reset(0);
        let results = m.reg(bits(32)).reset(0);
        let is_output = access.word_address.msb();
        m.when(access.is_new & !is_output, || {
            ram.write_masked(in_ram(access.word_address), access.data, access.strobes);
        });
        m.when(access.is_new & is_output & access.strobes.any(), || {
            result.next(access.data);
            results.next(results + 1);
        });
        io.result.drive(result);
        io.results.drive(results);
        io.bus.0.iter().for_each(|(name, port)| port.drive(cpu[&name[..]]));
    }
}

fn compile_program() -> Vec<u32> {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::write(folder.join("program.c"), include_str!("program.c")).unwrap();
    let layout = "SECTIONS { .text 0 : { *(.init) *(.text* .rodata* .*data* .*bss*) } }";
    std::fs::write(folder.join("layout.ld"), layout).unwrap();
    let options = "-march=rv32im -mabi=ilp32 -O2 -ffreestanding -nostdlib -T layout.ld program.c";
    tool(folder, "riscv64-unknown-elf-gcc", options.split(' '));
    tool(folder, "riscv64-unknown-elf-objcopy", ["-O", "binary", "a.out", "program.bin"]);
    let bytes = std::fs::read(folder.join("program.bin")).unwrap();
    let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    bytes.chunks(4).map(word).collect()
}
