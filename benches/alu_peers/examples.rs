//! The loops of `tests/fixtures/loops` with their arguments, and what the host makes of them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{Result, common, measure};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/loops");

/// The elements of a vector, the side of a matrix, and the iterations of a Livermore loop.
const N: i32 = 1000;
const SIDE: i32 = 64;
const LIVERMORE: i32 = 256;

const SAMPLES: RangeInclusive<i32> = -1000..=1000;
const DIVISORS: RangeInclusive<i32> = 1..=100;

/// Every example, by its name. It is an error if a file of the folder has none.
pub(crate) fn all() -> Result<BTreeMap<&'static str, Example>> {
    let examples = realistic().into_iter().chain(livermore()).chain(everyday());
    let examples = BTreeMap::from_iter(examples.map(|example| (example.name, example)));
    for entry in std::fs::read_dir(FOLDER)? {
        let path = entry?.path();
        if !examples.values().any(|example| path == Path::new(&example.source())) {
            return Err(format!("{} has no arguments in {}", path.display(), file!()).into());
        }
    }
    Ok(examples)
}

fn realistic() -> Vec<Example> {
    let square = SIDE * SIDE;
    vec![
        Example::new("fir")
            .scalar("n", N)
            .scalar("taps", 8)
            .ints("x", N + 7)
            .ints("h", 8)
            .ints("y", N),
        Example::new("haar").scalar("n", N).ints("x", N),
        Example::new("horner")
            .scalar("n", N)
            .scalar("degree", 5)
            .ints("c", 6)
            .ints("x", N)
            .ints("y", N),
        // Feedback this weak keeps the filter stable.
        Example::new("iir")
            .scalar("n", N)
            .ints("b", 3)
            .array("a", "int", 2, -100..=100)
            .ints("x", N)
            .ints("y", N),
        Example::new("luma").scalar("n", N).array("rgb", "int", 3 * N, 0..=255).ints("y", N),
        Example::new("matmul")
            .scalar("n", SIDE / 2)
            .ints("a", square / 4)
            .ints("b", square / 4)
            .ints("c", square / 4),
        Example::new("matvec").scalar("n", SIDE).ints("a", square).ints("x", SIDE).ints("y", SIDE),
        Example::new("project")
            .scalar("n", N)
            .ints("m", 4)
            .ints("x", N)
            .ints("y", N)
            .divisors("z", N)
            .ints("u", N)
            .ints("v", N),
        Example::new("six")
            .scalar("a", 3)
            .scalar("b", 5)
            .scalar("c", 7)
            .ints("A", 101)
            .ints("B", 101)
            .ints("C", 101)
            .divisors("D", 101)
            .ints("E", 101)
            .ints("F", 101)
            .ints("G", 101),
        Example::new("solve").scalar("n", SIDE).divisors("l", square).ints("x", SIDE),
        Example::new("stencil")
            .scalar("n", SIDE)
            .scalar("steps", 2)
            .ints("grid", square)
            .ints("next", square),
        Example::new("variance").returning().scalar("n", N).ints("x", N),
    ]
}

fn livermore() -> Vec<Example> {
    let n = LIVERMORE;
    let with_factors =
        |name| Example::new(name).scalar("n", n).scalar("q", 3).scalar("r", 5).scalar("t", 7);
    vec![
        with_factors("hydro").ints("y", n).ints("z", n + 11).ints("x", n),
        Example::new("dot").returning().scalar("n", n).ints("x", n).ints("z", n),
        Example::new("tridiagonal").scalar("n", n).ints("y", n).ints("z", n).ints("x", n),
        with_factors("state").ints("u", n + 6).ints("y", n).ints("z", n).ints("x", n),
    ]
}

fn everyday() -> Vec<Example> {
    let shorts = i16::MIN.into()..=i16::MAX.into();
    vec![
        Example::new("sum").returning().scalar("n", 1024).ints("x", 1024),
        Example::new("histogram")
            .scalar("n", N)
            .array("samples", "unsigned char", N, 0..=255)
            .array("counts", "int", 256, 0..=0),
        // A gain of 1.5 saturates a third of the samples.
        Example::new("clamp")
            .scalar("n", N)
            .scalar("gain", 384)
            .array("x", "short", N, shorts.clone())
            .array("y", "short", N, shorts),
    ]
}

/// A function in a file of the same name, and its arguments in order.
pub(crate) struct Example {
    pub name: &'static str,
    arguments: Vec<(&'static str, Argument)>,
    has_result: bool,
    rng: ChaCha8Rng,
}

enum Argument {
    Scalar(i32),
    Array(Array),
}

pub(crate) struct Array {
    /// Its elements' type in C.
    element: &'static str,
    pub values: Vec<i32>,
}

/// What a call leaves behind.
#[derive(Default)]
pub(crate) struct Outputs {
    pub arrays: BTreeMap<&'static str, Vec<i32>>,
    pub result: Option<i32>,
}

impl Example {
    fn new(name: &'static str) -> Self {
        Self { name, arguments: Vec::new(), has_result: false, rng: ChaCha8Rng::seed_from_u64(1) }
    }

    fn returning(self) -> Self {
        Self { has_result: true, ..self }
    }

    fn scalar(mut self, name: &'static str, value: i32) -> Self {
        self.arguments.push((name, Argument::Scalar(value)));
        self
    }

    fn array(
        mut self,
        name: &'static str,
        element: &'static str,
        length: i32,
        range: RangeInclusive<i32>,
    ) -> Self {
        let values = (0..length).map(|_| self.rng.random_range(range.clone())).collect();
        self.arguments.push((name, Argument::Array(Array { element, values })));
        self
    }

    fn ints(self, name: &'static str, length: i32) -> Self {
        self.array(name, "int", length, SAMPLES)
    }

    fn divisors(self, name: &'static str, length: i32) -> Self {
        self.array(name, "int", length, DIVISORS)
    }

    pub(crate) fn source(&self) -> String {
        format!("{FOLDER}/{}.c", self.name)
    }

    pub(crate) fn arrays(&self) -> impl Iterator<Item = (&'static str, &Array)> {
        self.arguments.iter().filter_map(|(name, argument)| match argument {
            Argument::Scalar(_) => None,
            Argument::Array(array) => Some((*name, array)),
        })
    }

    /// An `--arg` for each scalar.
    pub(crate) fn scalar_flags(&self) -> Vec<String> {
        let flags = self.arguments.iter().filter_map(|(name, argument)| match argument {
            Argument::Scalar(value) => Some(format!("--arg={name}={value}")),
            Argument::Array(_) => None,
        });
        flags.collect()
    }

    /// Writes `caller.c`: the `platform`'s text, the arrays, and a function `run`. That calls the
    /// example between two calls of `mark`, and then calls `give` with each element and any result.
    pub(crate) fn write_caller(&self, platform: &str, folder: &Path) -> Result {
        let mut text = platform.to_owned();
        let mut types = Vec::new();
        let mut operands = Vec::new();
        let mut giving = String::new();
        for (name, argument) in &self.arguments {
            match argument {
                Argument::Scalar(value) => {
                    types.push("int");
                    operands.push(value.to_string());
                }
                Argument::Array(Array { element, values }) => {
                    types.push("void *");
                    operands.push(name.to_string());
                    let length = values.len();
                    let values = Vec::from_iter(values.iter().map(i32::to_string)).join(", ");
                    text += &format!("{element} {name}[] = {{{values}}};\n");
                    giving += &format!("for (int i = 0; i < {length}; i++) give({name}[i]);\n");
                }
            }
        }
        let mut call = format!("{}({})", self.name, operands.join(", "));
        let mut returned = "void";
        if self.has_result {
            call = format!("int result = {call}");
            returned = "int";
            giving += "give(result);\n";
        }
        text += &format!("{returned} {}({});\n", self.name, types.join(", "));
        text += &format!("void run(void) {{\nmark();\n{call};\nmark();\n{giving}}}\n");
        Ok(std::fs::write(folder.join("caller.c"), text)?)
    }

    /// Sorts out the numbers that `caller.c` gave.
    pub(crate) fn outputs(&self, given: Vec<i32>) -> Outputs {
        let mut given = given.into_iter();
        let mut arrays = BTreeMap::new();
        for (name, array) in self.arrays() {
            arrays.insert(name, given.by_ref().take(array.values.len()).collect());
        }
        Outputs { arrays, result: given.next() }
    }

    pub(crate) fn run_on_host(&self) -> Result<Outputs> {
        let folder = tempfile::tempdir()?;
        let folder = folder.path();
        self.write_caller(include_str!("host.c"), folder)?;
        common::tool(folder, "cc", ["-fwrapv", "caller.c", &self.source(), "-o", "caller"]);
        let printed = common::tool(folder, &folder.join("caller").to_string_lossy(), [""; 0]);
        Ok(self.outputs(measure::numbers(&printed)?))
    }
}

impl Outputs {
    pub(crate) fn check(&self, host: &Self) -> Result {
        let differs = |what: &str, found, expected| {
            Err(format!("{what} is {found:?}, and {expected:?} on the host").into())
        };
        for (name, expected) in &host.arrays {
            let found = &self.arrays[name];
            let mut indices = 0..found.len().max(expected.len());
            if let Some(at) = indices.find(|&at| found.get(at) != expected.get(at)) {
                return differs(&format!("{name}[{at}]"), found.get(at), expected.get(at));
            }
        }
        if self.result != host.result {
            return differs("the result", self.result.as_ref(), host.result.as_ref());
        }
        Ok(())
    }
}
