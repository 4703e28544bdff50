//! Many recipes in one simulation, compared with their models before every edge of either kind.

use std::ops::Range;

use gatesmith::dsl::internal::{leaves, map};
use gatesmith::dsl::netlist::{Direction, Role};
use gatesmith::dsl::{Verilog, VerilogPorts};
use gatesmith::prelude::*;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::common::adhoc;
use crate::hardware::Ports;
use crate::model::{Model, Resets};
use crate::pad_model::Drive;
use crate::recipe::{Edge, Features, Recipe, value};

/// Netlists in one model, so that they share the compiler's start-up.
pub(crate) const BATCH: u64 = 50;
const CYCLES: usize = 16;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Simulator {
    Interpreter,
    /// Machine code, which takes over from the interpreter after so many edges.
    Compiled(u64),
    Verilator,
    Icarus,
}

impl Simulator {
    pub(crate) fn options(self) -> SimOptions {
        match self {
            Self::Interpreter => SimOptions::new(Engine::Native).compile_after(u64::MAX),
            Self::Compiled(edges) => SimOptions::new(Engine::Native).compile_after(edges),
            Self::Verilator => SimOptions::new(Engine::Verilator),
            Self::Icarus => SimOptions::new(Engine::Icarus),
        }
    }
}

pub(crate) struct Batch {
    first_seed: u64,
    pub recipes: Vec<Recipe>,
    pub circuit: Circuit<Vec<Ports>>,
    is_reset_low: bool,
}

/// One recipe's part in a run.
struct Member<'a> {
    seed: u64,
    recipe: &'a Recipe,
    ports: Ports,
    model: Model<'a>,
    rng: ChaCha8Rng,
    inputs: Vec<BigUint>,
    resets: Resets,
    expected: Vec<BigUint>,
}

impl Batch {
    /// One batch in five does nothing between rising edges, which the engines run another way.
    pub(crate) fn new(seeds: Range<u64>) -> Self {
        let number = seeds.start / BATCH;
        let features = if number.is_multiple_of(5) { Features::Pins } else { Features::Timed };
        let is_reset_low = number % 2 == 1;
        let recipes: Vec<_> = seeds.clone().map(|seed| Recipe::random(seed, features)).collect();
        let shapes: Vec<_> = recipes.iter().map(Recipe::io).collect();
        let design = adhoc(shapes, |m, io: Vec<Ports>| {
            m.current_domain().reset(reset_kind(is_reset_low));
            m.in_reset();
            recipes.iter().zip(io).for_each(|(recipe, ports)| ports.drive(m.instance(recipe)));
        });
        let circuit = elaborate(&design).unwrap();
        Self { first_seed: seeds.start, recipes, circuit, is_reset_low }
    }

    /// The same, with its circuit written as Verilog and imported again.
    pub(crate) fn imported(self) -> Self {
        let mut verilog = Verilog::new(self.circuit.name());
        for file in self.circuit.verilog() {
            verilog = verilog.source_text(&file.name, str::from_utf8(&file.contents).unwrap());
        }
        let verilog =
            if self.is_reset_low { verilog.reset_low("rst_n") } else { verilog.reset("rst") };
        let imported = verilog.import().unwrap();
        let shapes: Vec<_> = self.recipes.iter().map(Recipe::io).collect();
        let design = adhoc(shapes, |m, io: Vec<Ports>| {
            m.current_domain().reset(reset_kind(self.is_reset_low));
            join_by_name(&self.circuit, &leaves(&io), &m.instance(&imported));
        });
        Self { circuit: elaborate(&design).unwrap(), ..self }
    }

    /// Describes the first disagreement with the models of its recipes.
    pub(crate) fn compare(&self, simulator: Simulator) -> Option<String> {
        // Shown if anything below panics.
        println!("batch {} on {simulator:?}", self.first_seed);
        let mut sim = simulator.options().quick_build().start(&self.circuit).unwrap();
        let mut members = Vec::new();
        for ((recipe, ports), seed) in
            self.recipes.iter().zip(self.circuit.io()).zip(self.first_seed..)
        {
            members.push(Member::new(&mut sim, recipe, ports, seed));
        }
        let mut rng = ChaCha8Rng::seed_from_u64(self.first_seed);
        for edge in [Edge::Rising, Edge::Falling].repeat(CYCLES) {
            // The second round undoes the first, which no edge sees.
            for _ in 0..rng.random_range(1..=2) {
                self.poke_resets(&mut sim, &mut members, rng.random_ratio(1, 10));
            }
            members.iter_mut().for_each(|member| member.poke_data(&mut sim));
            for member in &members {
                if let Err(error) = member.check(&mut sim) {
                    return Some(format!("seed {} on {simulator:?}: {error}", member.seed));
                }
            }
            if let Err(error) = if edge == Edge::Rising { sim.rise() } else { sim.fall() } {
                return Some(format!("batch {} on {simulator:?}: {error}", self.first_seed));
            }
            members.iter_mut().for_each(|member| member.step(edge));
        }
        None
    }

    fn poke_resets(&self, sim: &mut Sim, members: &mut [Member], in_reset: bool) {
        let port = if self.is_reset_low { "rst_n" } else { "rst" };
        sim.poke(port, in_reset != self.is_reset_low).unwrap();
        for member in members {
            member.resets = Resets { parent: in_reset, clear: member.rng.random_ratio(1, 10) };
            sim.poke(member.ports.clear, member.resets.clear).unwrap();
            member.model.let_resets_act(member.resets);
        }
    }
}

fn reset_kind(is_low: bool) -> ResetKind {
    if is_low { ResetKind::AsyncLow } else { ResetKind::SyncHigh }
}

/// Joins `signals`, which are shaped like the ports of `circuit`, to those of its import.
fn join_by_name(circuit: &Circuit<Vec<Ports>>, signals: &[Sig], imported: &VerilogPorts) {
    for port in &circuit.netlist().top().ports {
        let Role::Data(position) = port.role else { continue };
        let outer = signals[position as usize];
        match port.direction {
            Direction::Input => imported[&port.name].drive(outer),
            Direction::Output => outer.drive(imported[&port.name]),
            Direction::Inout => {
                let outer = map(&pad(port.width), |_, _| outer);
                outer.drive(imported.pad(&port.name).unwrap());
                // For synthesis a pull is a constraint, and not in the Verilog.
                for (bit, pull) in (0..).zip(port.pulls.iter().flatten()) {
                    match pull {
                        Some(Pull::Up) => outer.bit(bit).pull_up(),
                        Some(Pull::Down) => outer.bit(bit).pull_down(),
                        None => outer,
                    };
                }
            }
        }
    }
}

impl<'a> Member<'a> {
    fn new(sim: &mut Sim, recipe: &'a Recipe, ports: Ports, seed: u64) -> Self {
        for (&port, (_, pad)) in ports.pads.iter().zip(recipe.pad_ports()) {
            pad.resistor.inspect(|&pull| sim.pull(port, pull).unwrap());
        }
        Self {
            seed,
            recipe,
            model: Model::new(recipe, Edge::Rising),
            rng: ChaCha8Rng::seed_from_u64(seed),
            inputs: vec![BigUint::ZERO; ports.inputs.len()],
            resets: Resets { parent: false, clear: false },
            expected: Vec::new(),
            ports,
        }
    }

    fn poke_data(&mut self, sim: &mut Sim) {
        for (&port, input) in self.ports.inputs.iter().zip(&mut self.inputs) {
            *input = value(&mut self.rng, port.width());
            sim.poke(port, input.clone()).unwrap();
        }
        for (index, pad) in self.recipe.pad_ports() {
            let mask = value(&mut self.rng, pad.width);
            let value = value(&mut self.rng, pad.width);
            self.model.pads[index].testbench = Drive { mask, value };
        }
        self.expected = self.model.follow(&self.inputs);
        for (&port, (index, _)) in self.ports.pads.iter().zip(self.recipe.pad_ports()) {
            let pad = &self.model.pads[index];
            sim.drive_bits(port, pad.agreed(), pad.testbench.value.clone()).unwrap();
        }
    }

    fn check(&self, sim: &mut Sim) -> Result<(), SimError> {
        for (&port, expected) in self.ports.outputs.iter().zip(&self.expected) {
            sim.expect(port, expected.clone())?;
        }
        for (&port, (index, _)) in self.ports.pads.iter().zip(self.recipe.pad_ports()) {
            let pad = &self.model.pads[index];
            if pad.floats {
                let floats = sim.peek_wide(port).is_err_and(|it| it.to_string().contains("floats"));
                sim.ensure(floats, "a pad does not float")?;
            } else {
                sim.expect(port, pad.level.clone())?;
            }
            if port.width() <= 64 {
                let driven = BigUint::from(sim.driven_bits(port)?);
                sim.ensure(driven == pad.design.mask, "a pad has other bits driven")?;
            }
        }
        Ok(())
    }

    fn step(&mut self, edge: Edge) {
        self.model.step(edge);
        self.model.let_resets_act(self.resets);
    }
}
