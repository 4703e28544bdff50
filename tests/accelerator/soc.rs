//! The LiteX SoC, simulated with LiteDRAM's model.

use std::time::Duration;

use gatesmith::designs::accelerator::{Accelerator, AcceleratorLink};
use gatesmith::designs::alu::{Costs, Driver, Fabric, PlanOptions, Sizes, Values};
use gatesmith::designs::link::Link;
use gatesmith::designs::litex::{Soc, SocCarrier};
use gatesmith::designs::shell::SimulatedBoard;
use gatesmith::designs::stream::Fifo;
use gatesmith::prelude::*;
use gatesmith::synth::Board;

use crate::common::{adhoc, json, litex_link, modelled_link, tool};
use crate::support::{echo, gather, random_words, run_gather, soc, verilator};

#[test]
fn a_kernel_runs_on_a_slower_clock_with_its_data_in_sdram() {
    let design = gather(64);
    let carrier = soc(&design, "ulx3s-85f").clock_mhz(21.0).simulate(&verilator()).unwrap();
    let link = &mut AcceleratorLink::open(carrier, &design).unwrap();
    run_gather(&design, link, 1500);
    run_gather(&design, link, 3);
}

#[test]
fn streams_pass_through_ddr3_that_is_wider_than_the_bus() {
    let fifo = Fifo::new(24, 4);
    let accelerator = Accelerator::new(&fifo).unwrap().with_bus_bits(32).unwrap();
    let soc = Soc::new(accelerator, Board::find("arty-a7-35").unwrap());
    let link = &mut AcceleratorLink::open(soc.simulate(&verilator()).unwrap(), &fifo).unwrap();
    for (seed, count) in (0..).zip([1, 2, 3, 9000, 5, 1]) {
        echo(link, 24, &random_words(seed, 24, count));
    }
}

#[test]
#[ignore = "compiles a large model"]
fn an_alu_loop_runs_and_then_another_on_the_fabric_that_is_routed() {
    const FIR: &str = "tests/fixtures/loops/fir.c";
    let hardware = "--space 40 --lanes 4 --memory-words 8192";
    let run = format!("alu run {FIR} {hardware} --arg n=200 --arg taps=2 --arg h=1,2");
    let x = Vec::from_iter(0..201);
    let list = Vec::from_iter(x.iter().map(i32::to_string)).join(",");
    let folder = tempfile::tempdir().unwrap();
    let dump = folder.path().join("y.txt");
    let report = json(
        &format!(
            "{run} --arg x={list} --arg y=zeros:200 --link litex-sim --dump y={}",
            dump.display()
        ),
        &[],
    );
    assert_eq!(
        (&report["engine"], &report["cycles"]),
        (&"litex-sim".into(), &report["predicted_cycles"])
    );
    let y = Vec::from_iter((0..200).map(|i| 3 * i + 1));
    assert!(std::fs::read_to_string(dump).unwrap().lines().eq(y.iter().map(i32::to_string)));

    let fabric = Fabric::new(40, 4).unwrap().with_memory(8192, 512).unwrap();
    let mut options = PlanOptions::default();
    (options.space, options.costs) = (fabric.units(), Costs::of_fabric(&fabric));
    let sizes = Sizes::from([("n".into(), 200), ("taps".into(), 2)]);
    let program = options.plan(FIR, &sizes).unwrap().compile(&fabric).unwrap();
    let values =
        Values::from([("x".into(), x), ("h".into(), vec![1, 2]), ("y".into(), vec![0; 200])]);
    let mut litex = litex_link(&fabric, "ulx3s-85f");
    let mut modelled = modelled_link(&fabric);
    for link in [&mut litex as &mut dyn Link, &mut modelled] {
        assert_eq!(Driver::over(&fabric, link).run(&program, &values).unwrap().values["y"], y);
    }
    let own = &report["cycles"];
    println!(
        "FIR: {} cycles, and {} on `dram`; {own} are the loop's",
        litex.cycles(),
        modelled.cycles()
    );

    let program = options
        .plan("tests/fixtures/loops/dot.c", &Sizes::new())
        .unwrap()
        .compile(&fabric)
        .unwrap();
    let values = Values::from([("x".into(), (1..=100).collect()), ("z".into(), vec![2; 100])]);
    let results = Driver::over(&fabric, &mut litex).run(&program, &values).unwrap();
    assert_eq!((results.result, results.cycles), (Some(100 * 101), program.predicted_cycles()));
}

#[test]
#[ignore = "compiles a large model"]
fn an_alu_loop_that_outgrows_the_banks_runs_from_sdram() {
    let fabric = Fabric::new(40, 4).unwrap().with_memory(8192, 512).unwrap().with_dram(true);
    let mut options = PlanOptions::default();
    (options.space, options.costs) = (fabric.units(), Costs::of_fabric(&fabric));
    let mut link = litex_link(&fabric, "ulx3s-85f");
    let mut driver = Driver::over(&fabric, &mut link);
    let plan = options.plan("tests/fixtures/loops/histogram.c", &Sizes::new()).unwrap();
    let program = plan.compile(&fabric).unwrap();
    for n in [512, 8192] {
        // No two blocks are alike, so that one that is read twice or left out shows.
        let samples = Vec::from_iter((0..n).map(|index| index * index / 61 % 256));
        let count = |value| samples.iter().filter(|&&sample| sample == value).count() as i32;
        let counts = Vec::from_iter((0..256).map(count));
        let values = [("n", vec![n]), ("samples", samples), ("counts", vec![0; 256])];
        let values = Values::from(values.map(|(name, elements)| (name.to_owned(), elements)));
        let program = program.for_arguments(&values).unwrap();
        let results = driver.run(&program, &values).unwrap();
        assert_eq!(results.values["counts"], counts);
        assert_eq!(results.cycles > program.predicted_cycles(), n == 8192);
    }
}

#[derive(Clone, Copy, Bundle)]
struct Serial {
    #[input]
    rx: Sig,
    tx: Sig,
}

/// The Verilog that goes into the bitstream, from its pins.
#[test]
#[ignore = "compiles the BIOS"]
fn a_boards_soc_boots_starts_its_sdram_and_runs_a_job() {
    const BAUD: u32 = 5_000_000;
    // The same path each time, so that the compiled model is used again.
    let folder = &std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("booted-soc");
    json(&format!("soc fifo --board ulx3s-85f --baud {BAUD} -o"), &[folder]);
    tool(folder, "python3", ["soc.py"]);

    let gateware = folder.join("litex/gateware");
    let top = std::fs::read_to_string(gateware.join("soc.v")).unwrap();
    let top = top.replace("$readmemh(\"", &format!("$readmemh(\"{}/", gateware.display()));
    let top = top.replace("input  wire   [15:0] sdram_dq", "inout wire [15:0] sdram_dq");
    let mut board = External::new("ulx3s").clock("clk").source("tests/accelerator/ulx3s.v");
    board = board.source_text("soc.v", &top).source(gateware.join("VexRiscv_Min.v"));
    for file in std::fs::read_dir(folder.join("rtl")).unwrap() {
        board = board.source(file.unwrap().path());
    }
    let pins = Serial { rx: bit(), tx: bit() };
    let circuit = elaborate(&adhoc(pins, |m, io| io.drive(m.external(&board, pins)))).unwrap();
    let sim = verilator().hang_timeout(Duration::MAX).start(&circuit).unwrap();
    let Serial { rx, tx } = circuit.io();
    let board = SimulatedBoard::on_uart(sim, rx, tx, 50_000_000 / u64::from(BAUD)).unwrap();

    let carrier = SocCarrier::uart(board.port(), BAUD, Duration::from_secs(120)).unwrap();
    let link = &mut AcceleratorLink::open(carrier, &Fifo::new(32, 16)).unwrap();
    echo(link, 32, &random_words(1, 32, 50));
    board.finish().unwrap();
}
