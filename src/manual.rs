//! Makes the manual's Rust examples doctests.

macro_rules! pages {
    ($($name:ident $path:literal,)*) => {$(
        #[doc = include_str!($path)]
        mod $name {}
    )*};
}

pages! {
    readme "../README.md",
    tutorial "../docs/tutorial.md",
    dsl "../docs/dsl.md",
    clocks "../docs/clocks.md",
    pads "../docs/pads.md",
    fixed_point "../docs/fixed-point.md",
    simulation "../docs/simulation.md",
    testbenches "../docs/testbenches.md",
    coverage "../docs/coverage.md",
    verilog "../docs/verilog.md",
    proofs "../docs/proofs.md",
    shell "../docs/shell.md",
    chips "../docs/chips.md",
    boards "../docs/boards.md",
    link "../docs/link.md",
    accelerator "../docs/accelerator.md",
    litex "../docs/litex.md",
    packages "../docs/packages.md",
    buses "../docs/buses.md",
    io "../docs/io.md",
    peripherals "../docs/peripherals.md",
    sweep "../docs/sweep.md",
    streams "../docs/streams.md",
    aig "../docs/aig.md",
    aig_verify "../docs/aig-verify.md",
    dae "../docs/dae.md",
    kernel_clock "../docs/kernel-clock.md",
    cosim "../docs/cosim.md",
    opencl "../docs/opencl.md",
    aligner "../docs/aligner.md",
    farm "../docs/farm.md",
    mapping "../docs/mapping.md",
    alu "../docs/alu.md",
    memory "../docs/memory.md",
    locks "../docs/locks.md",
}

#[cfg(feature = "rust-hdl")]
pages! {
    rust_hdl "../docs/rust-hdl.md",
}
