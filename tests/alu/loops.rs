//! Functions to plan and run: realistic ones, and random ones. The benchmark uses them too.

use gatesmith::designs::alu::{Plan, PlanOptions, Sizes};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

#[derive(Clone)]
pub(crate) struct Case {
    pub name: String,
    pub text: String,
    pub sizes: Sizes,
}

impl Case {
    pub(crate) fn new(text: &str, sizes: &[(&str, i32)]) -> Self {
        let sizes = sizes.iter().map(|&(name, size)| (name.to_owned(), size)).collect();
        Self { name: "f".to_owned(), text: text.to_owned(), sizes }
    }

    pub(crate) fn fixture(name: &str, sizes: &[(&str, i32)]) -> Self {
        let path = format!("{}/tests/fixtures/loops/{name}.c", env!("CARGO_MANIFEST_DIR"));
        Self { name: name.to_owned(), ..Self::new(&std::fs::read_to_string(path).unwrap(), sizes) }
    }

    #[track_caller]
    pub(crate) fn plan(&self, options: &PlanOptions) -> Plan {
        let plan = options.plan_text(format!("{}.c", self.name), &self.text, &self.sizes);
        plan.unwrap_or_else(|error| panic!("{error}\n{}", self.text))
    }
}

/// Vectors have `n` elements, and matrices a side of `side`.
pub(crate) fn realistic(n: i32, side: i32) -> Vec<Case> {
    vec![
        Case::fixture("fir", &[("n", n), ("taps", 8)]),
        Case::fixture("iir", &[("n", n)]),
        Case::fixture("stencil", &[("n", side), ("steps", 2)]),
        Case::fixture("matvec", &[("n", side)]),
        Case::fixture("matmul", &[("n", side / 2)]),
        Case::fixture("variance", &[("n", n)]),
        Case::fixture("horner", &[("n", n), ("degree", 5)]),
        Case::fixture("solve", &[("n", side)]),
        Case::fixture("luma", &[("n", n)]),
        Case::fixture("project", &[("n", n)]),
        Case::fixture("haar", &[("n", n)]),
    ]
}

/// Livermore loops 1, 3, 5 and 7.
pub(crate) fn livermore(n: i32) -> Vec<Case> {
    ["hydro", "dot", "tridiagonal", "state"].map(|name| Case::fixture(name, &[("n", n)])).into()
}

/// Loops with narrow types, branches and indirect subscripts.
pub(crate) fn everyday(n: i32) -> Vec<Case> {
    ["sum", "histogram", "clamp"].map(|name| Case::fixture(name, &[("n", n)])).into()
}

/// Writes statements on few arrays at close subscripts, so that dependences are carried.
struct Writer {
    rng: ChaCha8Rng,
    counters: Vec<&'static str>,
    /// No counter is above this.
    reach: i32,
    left: usize,
    has_scalars: bool,
}

/// A function of `statements` statements in loops and nests of every form, of up to `trips`
/// iterations. It divides only by constants and by `q`, which it does not change.
pub(crate) fn random(seed: u64, statements: usize, trips: i32) -> Case {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let has_scalars = rng.random_bool(0.6);
    let is_flat = rng.random_bool(0.6);
    let mut writer =
        Writer { rng, counters: vec![], reach: trips + 2, left: statements, has_scalars };
    let mut body = String::new();
    while writer.left > 0 {
        body += &writer.counted_loop(if is_flat { 1 } else { 3 }, trips);
    }
    let parameters = "int s, int t, int a[], int b[], int c[], int d[], int e[], const int q[]";
    Case::new(&format!("int f({parameters}) {{\n{body}return s;\n}}\n"), &[])
}

impl Writer {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.rng).unwrap()
    }

    fn counted_loop(&mut self, depths: usize, trips: i32) -> String {
        let i = ["i", "j", "k"][self.counters.len()];
        let outer = self.counters.last().copied();
        let trips = if depths > 1 { trips.min(5) } else { trips };
        let low = self.rng.random_range(0..3);
        let high =
            low + if self.rng.random_bool(0.1) { low } else { self.pick(&[trips, trips - 1]) };
        let header = match (self.rng.random_range(0..10), outer) {
            (0, _) => format!("int {i} = {high}; {i} > {low}; {i}--"),
            (1, _) => format!("int {i} = {low}; {i} <= {high}; {i} += 2"),
            (2 | 3, Some(outer)) => format!("int {i} = {low}; {i} < {outer}; {i}++"),
            (4, Some(outer)) => format!("int {i} = {outer}; {i} < {high}; ++{i}"),
            _ => format!("int {i} = {low}; {i} < {high}; {i}++"),
        };
        self.counters.push(i);
        let mut body = String::new();
        let rest = self.left.saturating_sub(self.pick(&[1, 2, 4, 12, 12]));
        while self.left > rest {
            body += &match depths > 1 && self.rng.random_bool(0.5) {
                true => self.counted_loop(depths - 1, trips + 2),
                false => self.statement(),
            };
        }
        self.counters.pop();
        format!("for ({header}) {{\n{body}}}\n")
    }

    fn statement(&mut self) -> String {
        self.left -= 1;
        let target = self.place();
        let depth = self.pick(&[0, 1, 1, 1, 2, 2]);
        let assigns = self.pick(&["=", "=", "=", "=", "=", "+=", "-=", "*="]);
        format!("{target} {assigns} {};\n", self.expression(depth))
    }

    fn place(&mut self) -> String {
        if self.has_scalars && self.rng.random_bool(0.25) {
            return self.pick(&["s", "t"]).to_owned();
        }
        let array = self.pick(&["a", "b", "c", "d", "e"]);
        let counters = self.counters.clone();
        let i = self.pick(&counters);
        let j = self.pick(&counters);
        let offset = self.pick(&[0, 1, 1, 1, 2, 3]);
        match self.rng.random_range(0..20) {
            0 => format!("{array}[{offset}]"),
            1 => format!("{array}[{} * {i} + {offset}]", self.pick(&[2, 3, 5])),
            2 => format!("{array}[{} - {i}]", self.reach + 6 + offset),
            _ if i != j => {
                format!("{array}[{} * {i} + {j} + {offset}]", self.pick(&[1, 5, 12, 12]))
            }
            _ => format!("{array}[{i} + {offset}]"),
        }
    }

    fn expression(&mut self, depth: usize) -> String {
        let counter = *self.counters.last().unwrap();
        match (depth, self.rng.random_range(0..12)) {
            (0, 0) => counter.to_owned(),
            (0, 1 | 2) => self.pick(&["2", "3", "6", "(-7)", "1000"]).to_owned(),
            (0, _) => self.place(),
            (_, 0) => format!("({} / {})", self.expression(depth - 1), self.pick(&[3, -2, 10])),
            (_, 1) => format!("({} / q[{counter}])", self.expression(depth - 1)),
            _ => {
                let left = self.expression(depth - 1);
                let inner = self.rng.random_range(0..depth);
                format!(
                    "({left} {} {})",
                    self.pick(&["+", "+", "-", "*", "*"]),
                    self.expression(inner)
                )
            }
        }
    }
}

/// One loop of many statements, each of which reads the results of some shortly before it.
pub(crate) fn long(statements: usize) -> Case {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut text =
        format!("void f(int v[{}][101]) {{\nfor (int i = 1; i < 101; i++) {{\n", statements + 8);
    for row in 8..statements + 8 {
        let [a, b, c] = [(); 3].map(|()| row - rng.random_range(1..=8));
        let [first, second] = [(); 2].map(|()| ["+", "-", "*", "/"][rng.random_range(0..4)]);
        text += &format!("v[{row}][i] = v[{a}][i] {first} v[{b}][i - 1] {second} v[{c}][i];\n");
    }
    Case::new(&(text + "}\n}\n"), &[])
}
