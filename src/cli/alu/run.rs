//! `gatesmith alu run`.

use std::time::Duration;

use gatesmith_frontend::numbers::{Element, Numbers};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::json;

use super::Subject;
use crate::cli::link::LinkFlags;
use crate::cli::output::{self, Output};
use crate::cli::waves::WaveFlags;
use crate::designs::accelerator::{Accelerator, AcceleratorLink, SimCarrier};
use crate::designs::alu::{
    AluFlags, Driver, Plan, PlanOptions, Program, Results, Values, Variable,
};
use crate::designs::memory::Timing;
use crate::dsl::elaborate;
use crate::sim::{Engine, SimOptions};
use crate::{Error, Result};

/// Below this, optimising a Verilator model takes longer than it saves.
const LONG_RUN: u64 = 1_000_000;
/// What a simulated DRAM holds besides the variables: the accelerator's own buffers.
const SPARE_BYTES: u64 = 1 << 22;

#[derive(clap::Args)]
pub(crate) struct Run {
    #[command(flatten)]
    subject: Subject,
    /// native, verilator or icarus [default: verilator where it is installed, else native]
    #[arg(long)]
    engine: Option<Engine>,
    #[command(flatten)]
    waves: WaveFlags,
    #[command(flatten)]
    link: LinkFlags,
}

impl Run {
    pub(crate) fn run(&self, output: Output) -> Result<()> {
        self.waves.check()?;
        self.link.check(&[("--engine", self.engine.is_some()), self.waves.file_flag()], &[])?;
        let is_image =
            self.subject.file.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
        let (program, mut values) = if is_image { self.read_image()? } else { self.compile()? };
        program.complete(&mut values)?;

        let (results, engine) = if self.link.is_remote() {
            let mut remote = self.link.open(program.fabric())?;
            let results = Driver::over(program.fabric(), remote.link()).run(&program, &values)?;
            (results, self.link.engine_name().to_owned())
        } else {
            let engine = self.engine.unwrap_or_default();
            (self.simulate(&program, &values, engine)?, engine.to_string())
        };
        self.subject.arguments.dump(|name| {
            let parameter = program.parameters().find(|parameter| parameter.name == name);
            let element = parameter.map_or(Element::I32, |parameter| parameter.element);
            let bits = results.values[name].iter().map(|&value| u64::from(value as u32));
            Ok(Numbers::from_bits(element, bits))
        })?;
        let is_unsigned = program.result().is_some_and(|result| result.element == Element::U32);
        let number = |word: i32| if is_unsigned { i64::from(word as u32) } else { word.into() };
        output.show(&json!({
            "cycles": results.cycles,
            "reconfigurations": results.reconfigurations,
            "predicted_cycles": program.predicted_cycles(),
            "result": results.result.map(number),
            "in_dram": program.is_in_dram(),
            "engine": engine,
        }))
    }

    fn read_image(&self) -> Result<(Program, Values)> {
        if self.subject.flags != AluFlags::default() {
            return Err(Error::input(
                "an image has its plan and its fabric, and takes no flags for them",
            ));
        }
        let program = Program::read(&self.subject.file)?;
        let names = Vec::from_iter(program.parameters().map(|parameter| &parameter.name[..]));
        self.subject.arguments.check(&[], &names)?;
        let values = self.add_values(&program, Values::new())?;
        Ok((program, values))
    }

    fn compile(&self) -> Result<(Program, Values)> {
        let options = self.subject.flags.options()?;
        // A quick first plan says what the parameters are, and so how to read the arrays.
        let plan = self.subject.plan(&PlanOptions::default(), &self.subject.sizes())?;
        // Here no size is assumed.
        let arguments = &self.subject.arguments;
        plan.sizes().keys().try_for_each(|name| arguments.scalar(name, Element::I32).map(drop))?;
        let mut values = Values::new();
        let mut sizes = plan.sizes().clone();
        for variable in plan.source.variables.iter().filter(|variable| variable.is_parameter) {
            if variable.is_array && arguments.names(&variable.name) {
                let words = self.words(&variable.name, true, variable.element)?;
                sizes.insert(variable.name.clone(), words.len().try_into().unwrap_or(i32::MAX));
                values.insert(variable.name.clone(), words);
            }
        }
        let program = self.program(&self.subject.plan(&options, &sizes)?)?;
        let values = self.add_values(&program, values)?;
        Ok((program, values))
    }

    /// A board has DRAM only if it was built so. A simulation gets it when it is needed.
    fn program(&self, plan: &Plan) -> Result<Program> {
        let flags = &self.subject.flags;
        let flags = if self.link.is_board() { flags.clone() } else { flags.with_dram_for(plan)? };
        let (program, warning) = flags.compile(plan)?;
        warning.iter().for_each(output::warn);
        Ok(program)
    }

    /// A parameter that the function never uses needs no value, and nor does a size.
    fn add_values(&self, program: &Program, mut values: Values) -> Result<Values> {
        for Variable { name, is_array, length, element, .. } in program.parameters() {
            let is_used = *length > 0 && !program.sizes().contains_key(name);
            let is_wanted = is_used || self.subject.arguments.names(name);
            if is_wanted && !values.contains_key(name) {
                values.insert(name.clone(), self.words(name, *is_array, *element)?);
            }
        }
        Ok(values)
    }

    fn words(&self, name: &str, is_array: bool, element: Element) -> Result<Vec<i32>> {
        let arguments = &self.subject.arguments;
        let bits = match is_array {
            true => arguments.array(name, element)?.bits().collect(),
            false => vec![arguments.scalar(name, element)?],
        };
        Ok(bits.into_iter().map(|bits| element.to_word(bits)).collect())
    }

    fn simulate(&self, program: &Program, values: &Values, engine: Engine) -> Result<Results> {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% ({elapsed})");
        let bar =
            ProgressBar::new(program.predicted_cycles()).with_finish(ProgressFinish::AndClear);
        let bar = bar.with_style(style.expect("the template is valid")).with_message("building");
        bar.enable_steady_tick(Duration::from_millis(200));

        let mut options = self.waves.apply(SimOptions::new(engine));
        if program.predicted_cycles() < LONG_RUN {
            options = options.quick_build();
        }
        let fabric = program.fabric();
        if program.is_in_dram() {
            let bytes = (4 * program.memory_words() + SPARE_BYTES).next_power_of_two();
            let carrier =
                SimCarrier::start(&Accelerator::new(fabric)?, &options, bytes, Timing::Dram)?;
            bar.set_message("running");
            let link = AcceleratorLink::open(carrier, fabric)?;
            return Ok(Driver::over(fabric, link).run(program, values)?);
        }
        let circuit = elaborate(fabric)?;
        let mut sim = options.start(&circuit)?;
        bar.set_message("running");
        let driver = Driver::new(fabric, &mut sim, circuit.io())?;
        let results = driver.on_progress(|cycle| bar.set_position(cycle)).run(program, values);
        sim.finish()?;
        Ok(results?)
    }
}
