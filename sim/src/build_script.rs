//! Verilator models built by a user's `build.rs` and linked into their crate.

use std::fmt::Write;
use std::path::PathBuf;

use gatesmith_dsl::Circuit;
use gatesmith_dsl::netlist::Role;
use gatesmith_tools::{FileError, Scratch, write_whole};
use heck::ToUpperCamelCase;

use crate::harness::Sources;
use crate::interface::{Interface, Pin};
use crate::verilator::build::Job;
use crate::verilator::cache::Cache;
use crate::verilator::toolchain::Toolchain;
use crate::wiring::Wiring;
use crate::{Result, SimError};

/// For `build.rs`: compiles `circuit` with Verilator, links it into the crate, and writes a typed
/// handle to `$OUT_DIR/NAME.rs`, where NAME is the top module's.
///
/// For a module `adder` the handle is the struct `AdderModel`. It has `set_PORT` for each input
/// and `get_PORT` for each output, in the smallest Rust integer that fits, and it dereferences
/// to a [`Sim`](crate::Sim). The built program needs neither Verilator nor a compiler.
pub fn verilate<Io>(circuit: &Circuit<Io>) -> Result<()> {
    verilate_for("gatesmith", circuit)
}

/// [`verilate`], for a user's crate that knows gatesmith as the crate `door`.
pub fn verilate_for<Io>(door: &str, circuit: &Circuit<Io>) -> Result<()> {
    let for_this_machine =
        std::env::var("TARGET").is_ok_and(|target| target == env!("GATESMITH_TARGET"));
    let out = std::env::var_os("OUT_DIR").filter(|_| for_this_machine).map(PathBuf::from);
    let misplaced = "`verilate` runs in a build script, and cannot cross-compile";
    let out = out.ok_or_else(|| SimError::Misuse(misplaced.to_owned()))?;

    let name = circuit.name();
    let circuit = circuit.untyped();
    let wiring = Wiring::new(circuit.netlist(), &circuit.netlist().scopes(), false);
    let sources = Sources::new(&circuit, &wiring);
    let job = Job { name, sources: &sources, pins: wiring.taps.len(), optimize: true };
    let folder = Scratch::within(&out, "model-")?;
    let objects = job.objects(folder.path(), &Cache::open(None)?)?;
    let archived = cc::Build::new().cpp(true).objects(objects).try_compile(&job.entry());
    archived.map_err(|error| FileError::at(&out)(std::io::Error::other(error.to_string())))?;
    if let Some(library) = Toolchain::get()?.library() {
        println!("cargo::rustc-link-lib={library}");
    }

    let description = serde_json::to_string(&(&wiring.interface, wiring.paths()));
    write_whole(&out.join(format!("{name}.json")), description.expect("it is plain data"))?;
    let handle = handle(door, &wiring.interface, &job.entry());
    Ok(write_whole(&out.join(format!("{name}.rs")), handle)?)
}

fn handle(door: &str, interface: &Interface, entry: &str) -> String {
    let top = &interface.top;
    let name = format!("{}Model", interface.top.to_upper_camel_case());
    let mut accessors = String::new();
    for pin in interface.pins.iter().filter(|pin| !matches!(pin.role(), None | Some(Role::Clock))) {
        let _ = write!(accessors, "\n{}", accessor(door, pin));
    }
    format!(
        "\
/// The module `{top}`, compiled by Verilator.
pub struct {name}(::{door}::sim::Sim);

#[allow(dead_code, non_snake_case, unsafe_code, clippy::all)]
impl {name} {{
    /// Starts it from power-up, with every input low.
    pub fn new() -> ::{door}::sim::Result<Self> {{
        Self::with_options(&::{door}::sim::SimOptions::new(::{door}::sim::Engine::Verilator))
    }}

    /// Starts it with the seed, patience and waveform of `options`. That has no inner nets.
    pub fn with_options(options: &::{door}::sim::SimOptions) -> ::{door}::sim::Result<Self> {{
        unsafe extern \"C\" {{
            fn {entry}() -> *const ::{door}::sim::internal::Api;
        }}
        let interface = include_str!(concat!(env!(\"OUT_DIR\"), \"/{top}.json\"));
        // SAFETY: one call of `verilate` made both.
        unsafe {{ ::{door}::sim::internal::start_linked({entry}, interface, options) }}.map(Self)
    }}
{accessors}}}

impl ::std::ops::Deref for {name} {{
    type Target = ::{door}::sim::Sim;

    fn deref(&self) -> &Self::Target {{
        &self.0
    }}
}}

impl ::std::ops::DerefMut for {name} {{
    fn deref_mut(&mut self) -> &mut Self::Target {{
        &mut self.0
    }}
}}
"
    )
}

fn accessor(door: &str, pin: &Pin) -> String {
    let Pin { name, width, .. } = pin;
    let (kind, read) = match width {
        1 => ("bool".to_owned(), "peek(PORT).map(|bit| bit == 1)"),
        ..=64 => {
            (format!("u{}", width.next_power_of_two().max(8)), "peek(PORT).map(|bits| bits as _)")
        }
        _ => (format!("::{door}::dsl::BigUint"), "peek_wide(PORT)"),
    };
    let (verb, signature, body) = match pin.is_input() {
        true => (
            "Sets",
            format!("set_{name}(&mut self, value: {kind}) -> ::{door}::sim::Result<()>"),
            "poke(PORT, value)",
        ),
        false => ("Reads", format!("get_{name}(&mut self) -> ::{door}::sim::Result<{kind}>"), read),
    };
    let body = body.replace("PORT", &format!("{name:?}"));
    format!(
        "    /// {verb} the {width}-bit port `{name}`.\n    pub fn {signature} {{\n        self.0.{body}\n    }}\n"
    )
}
