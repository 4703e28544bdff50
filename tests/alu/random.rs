//! Random functions in all of the C that the ALU reads. The frontend's tests use them too.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const HEADING: &str = "#include <limits.h>\n#include <stdbool.h>\n#include <stddef.h>\n\
    #include <stdint.h>\n\
    #define CLAMP(x, low, high) ((x) < (low) ? (low) : (x) > (high) ? (high) : (x))\n";
const ARRAYS: [&str; 5] = ["a", "b", "c", "d", "e"];
const SCALARS: [&str; 3] = ["s", "t", "u"];
const TYPES: [&str; 11] = [
    "int", "int", "int", "int32_t", "unsigned", "uint32_t", "uint8_t", "int8_t", "char", "short",
    "uint16_t",
];
const CONSTANTS: [&str; 14] = [
    "0",
    "1",
    "2",
    "3",
    "6",
    "(-7)",
    "1000",
    "255",
    "5u",
    "0x80000001",
    "'a'",
    "INT_MIN",
    "UINT16_MAX",
    "true",
];
/// With more, an affine subscript could pass 255.
const MOST_TRIPS: i32 = 100;

/// `int f(...)`, of about `statements` statements in loops of up to `trips` iterations. It has no
/// sizes, and nothing in it is undefined under `-fwrapv` if each array has 256 elements. It may
/// call `min`, `max` and `abs`, which can be macros.
pub(crate) fn function(seed: u64, statements: usize, trips: i32) -> String {
    let mut writer = Writer {
        rng: ChaCha8Rng::seed_from_u64(seed),
        counters: Vec::new(),
        locals: Vec::new(),
        left: statements,
        irregularity: 0.0,
    };
    writer.irregularity = writer.pick(&[0.0, 0.1, 0.3]);
    let mut parameters = Vec::from(SCALARS.map(|name| format!("{} {name}", writer.pick(&TYPES))));
    parameters.extend(ARRAYS.map(|name| format!("{} {name}[]", writer.pick(&TYPES))));
    let depths = writer.pick(&[1, 1, 2, 3]);
    let mut loops = String::new();
    while writer.left > 0 {
        loops += &writer.counted_loop(depths, trips.clamp(1, MOST_TRIPS));
    }
    let locals = [
        ("taps[", "static const short taps[4] = {3, -1, 400, 7};\n"),
        ("seen[", "uint8_t seen[8] = {0, 254};\n"),
    ];
    let used = locals.iter().filter(|(mention, _)| loops.contains(mention));
    let locals = String::from_iter(used.map(|&(_, declaration)| declaration));
    // A parameter that nothing assigns would be a size wherever a subscript used it.
    let ending = "t ^= next, u += t, s -= u;\nreturn s;\n";
    format!(
        "{HEADING}int f({}) {{\nint next = 0;\n{locals}{loops}{ending}}}\n",
        parameters.join(", ")
    )
}

#[derive(Clone, Copy)]
struct Counter {
    name: &'static str,
    is_wide: bool,
}

/// Writes statements on few arrays at close subscripts, so that dependences are carried.
struct Writer {
    rng: ChaCha8Rng,
    counters: Vec<Counter>,
    /// Those in scope.
    locals: Vec<String>,
    left: usize,
    /// The share of subscripts that are computed. Few leave more loops parallel.
    irregularity: f64,
}

impl Writer {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.rng).unwrap()
    }

    fn counter(&mut self) -> Counter {
        *self.counters.choose(&mut self.rng).unwrap()
    }

    fn counted_loop(&mut self, depths: usize, trips: i32) -> String {
        let i = ["i", "j", "k"][self.counters.len()];
        let outer = self.counters.last().map(|outer| outer.name);
        let trips = if depths > 1 || outer.is_some() { trips.min(6) } else { trips };
        let kind = self.pick(&["int", "int", "int", "unsigned", "size_t", "long", "uint8_t"]);
        let low = self.rng.random_range(0..3);
        let high =
            low + if self.rng.random_bool(0.1) { low } else { self.pick(&[trips, trips - 1]) };
        let header = match (self.rng.random_range(0..12), outer) {
            (0, _) => format!("{i} = {high}; {i} > {low}; {i}--"),
            (1, _) => format!("{i} = {low}; {i} <= {high}; {i} += 2"),
            (2, _) => format!("{i} = {high}; {i}-- > 0;"),
            (3, _) => format!("{i} = 0; {i} < min({high} << 1, {trips}); {i}++, next += 3"),
            (4..=6, Some(outer)) => format!("{i} = {low}; {i} < {outer}; {i}++"),
            (7, Some(outer)) => format!("{i} = {outer}; {i} < {high}; ++{i}"),
            _ => format!("{i} = {low}; {i} < {high}; {i}++"),
        };
        self.counters.push(Counter { name: i, is_wide: matches!(kind, "size_t" | "long") });
        let length = self.pick(&[1, 2, 4, 12]);
        let body = self.block(length, depths - 1, trips);
        self.counters.pop();
        format!("for ({kind} {header}) {body}")
    }

    fn block(&mut self, length: usize, depths: usize, trips: i32) -> String {
        let scope = self.locals.len();
        let rest = self.left.saturating_sub(length);
        let mut body = String::new();
        while self.left > rest {
            body += &match self.rng.random_range(0..10) {
                0..=2 if depths > 0 => self.counted_loop(depths, trips),
                3 | 4 => self.branch(depths, trips),
                _ => self.statement(),
            };
        }
        self.locals.truncate(scope);
        format!("{{\n{body}}}\n")
    }

    fn branch(&mut self, depths: usize, trips: i32) -> String {
        self.left -= 1;
        let condition = self.condition(1);
        let length = self.pick(&[1, 1, 3]);
        let taken = match self.rng.random_range(0..8) {
            0 => "continue;\n".to_owned(),
            1 => format!("{{\n{} = 1;\ncontinue;\n}}\n", self.place()),
            _ => self.block(length, depths, trips),
        };
        match self.rng.random_range(0..5) {
            0 | 1 => format!("if ({condition}) {taken}else {}", self.block(length, depths, trips)),
            2 if self.left > 0 => {
                format!("if ({condition}) {taken}else {}", self.branch(depths, trips))
            }
            _ => format!("if ({condition}) {taken}"),
        }
    }

    fn statement(&mut self) -> String {
        self.left -= 1;
        let depth = self.pick(&[0, 1, 1, 1, 2, 3]);
        let value = self.expression(depth);
        let target = self.place();
        let scalar = self.pick(&SCALARS);
        let array = self.pick(&ARRAYS);
        let i = self.counter().name;
        let combines = self.pick(&["+", "+", "-", "*", "^", "|", "&"]);
        let extreme = self.pick(&["min", "max"]);
        match self.rng.random_range(0..28) {
            0 | 1 => format!("{scalar} {combines}= {value};\n"),
            2 => format!("{scalar} = {extreme}({scalar}, {value});\n"),
            3 => format!("if ({value} > {scalar}) {scalar} = {value};\n"),
            4 | 5 => {
                let distance = self.rng.random_range(1..=3);
                format!("{array}[{i} + {distance}] = {array}[{i}] {combines} {value};\n")
            }
            6 => format!("{array}[{value} & 15]{};\n", self.pick(&["++", "--", " += 3"])),
            7 => format!("{array}[next++ & 255] = {value};\n"),
            8 => format!("{array}[seen[{value} & 7]++] = {scalar};\n"),
            9 => format!("{array}[{i}] = {scalar} = {value};\n"),
            10 => format!("{target} {}= {value} & 31;\n", self.pick(&["<<", ">>"])),
            11 => format!("{target} {}= ({value} & 15) + 1;\n", self.pick(&["/", "%"])),
            12 => format!("if ({scalar} > 0) {target} {}= {scalar};\n", self.pick(&["/", "%"])),
            13 => format!("if ({i} >= 2) {array}[{i} - 2] {combines}= {value};\n"),
            14..=16 => {
                let kind = if self.rng.random_bool(0.2) { "bool" } else { self.pick(&TYPES) };
                self.locals.push(format!("v{}", self.left));
                format!("{kind} v{} = {value};\n", self.left)
            }
            17..=19 => format!("{target} {combines}= {value};\n"),
            _ => format!("{target} = {value};\n"),
        }
    }

    fn place(&mut self) -> String {
        match self.rng.random_range(0..10) {
            0 => self.pick(&SCALARS).to_owned(),
            1 | 2 if !self.locals.is_empty() => self.locals.choose(&mut self.rng).unwrap().clone(),
            _ => format!("{}[{}]", self.pick(&ARRAYS), self.subscript()),
        }
    }

    fn subscript(&mut self) -> String {
        let i = self.counter().name;
        let j = self.counter().name;
        let offset = self.pick(&[0, 1, 1, 1, 2, 3]);
        if self.rng.random_bool(self.irregularity) {
            let data = format!("{}[{i}]", self.pick(&ARRAYS));
            return match self.rng.random_range(0..6) {
                0 => format!("(uint8_t){data}"),
                1 => format!("(unsigned){data} % 10"),
                2 => format!("{} & 7", self.pick(&SCALARS)),
                3 => format!("(int){i} / 2"),
                4 => format!("{i} * {j} & 255"),
                _ => format!("{data} & {}", self.pick(&[3, 255])),
            };
        }
        match self.rng.random_range(0..20) {
            0 => format!("{offset}"),
            1 => format!("({i} << 1) + {offset}"),
            2 => format!("{} - {i}", MOST_TRIPS + 6 + offset),
            _ if i != j => format!("{} * {i} + {j} + {offset}", self.pick(&[1, 5, 12])),
            _ => format!("{i} + {offset}"),
        }
    }

    fn condition(&mut self, depth: usize) -> String {
        let inner = depth.saturating_sub(1);
        match self.rng.random_range(0..10) {
            0 if depth > 0 => format!("({} && {})", self.condition(inner), self.condition(inner)),
            1 if depth > 0 => format!("({} || {})", self.condition(inner), self.condition(inner)),
            2 if depth > 0 => format!("(!{})", self.condition(inner)),
            3 => format!("({} & 1)", self.expression(inner)),
            4 => self.expression(inner),
            _ => {
                let compares = self.pick(&["<", "<=", ">", ">=", "==", "!="]);
                format!("({} {compares} {})", self.expression(inner), self.expression(0))
            }
        }
    }

    fn leaf(&mut self) -> String {
        let Counter { name, is_wide } = self.counter();
        match self.rng.random_range(0..16) {
            0 if is_wide => format!("(int){name}"),
            0 => name.to_owned(),
            1..=3 => self.pick(&CONSTANTS).to_owned(),
            4 if self.irregularity > 0.0 => format!("taps[{name} & 3]"),
            _ => self.place(),
        }
    }

    fn expression(&mut self, depth: usize) -> String {
        if depth == 0 {
            return self.leaf();
        }
        let left = self.expression(depth - 1);
        let inner = self.rng.random_range(0..depth);
        let right = self.expression(inner);
        let leaf = self.leaf();
        let array = self.pick(&ARRAYS);
        let i = self.counter().name;
        let divides = self.pick(&["/", "%"]);
        match self.rng.random_range(0..26) {
            0 => format!("({left} {divides} {})", self.pick(&["3", "-2", "10u", "256"])),
            1 => format!("({leaf} > 0 ? {left} {divides} {leaf} : {right})"),
            2 => format!("({leaf} < 1 || {left} {divides} {leaf})"),
            3 => format!("({left} {} ({right} & 31))", self.pick(&["<<", ">>"])),
            4 | 5 => {
                format!("({left} {} {})", self.pick(&["<<", ">>"]), self.pick(&[1, 7, 24, 31]))
            }
            6 => format!("({}{left})", self.pick(&["-", "~", "!"])),
            7 | 8 => format!("(({}){left})", self.pick(&TYPES)),
            9 => format!("({} ? {left} : {right})", self.condition(inner)),
            10 => self.condition(depth - 1),
            11 | 12 => format!("{}({left}, {right})", self.pick(&["min", "max"])),
            13 => format!("abs((int){left})"),
            14 => format!("CLAMP({leaf}, -5, 200)"),
            15 => format!("({i} > 0 ? {array}[{i} - 1] : {left})"),
            16 => format!("((unsigned){leaf} < 256 ? {array}[{leaf}] : {left})"),
            _ => format!("({left} {} {right})", self.pick(&["+", "+", "-", "*", "&", "|", "^"])),
        }
    }
}
