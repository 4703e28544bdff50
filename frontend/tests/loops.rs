//! The C that the ALU reads, against a C compiler, and the C that it refuses.

#[path = "../../tests/alu/random.rs"]
mod random;

use std::path::Path;
use std::process::Command;

use gatesmith_frontend::loops::{
    Error, Function, Node, Sizes, Statement, expose_parallelism, interpret, products_as_sums, tasks,
};
use gatesmith_frontend::numbers::Element;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Of each array that is passed.
const LENGTH: usize = 256;
const PRELUDE: &str =
    "#include <limits.h>\n#include <stdbool.h>\n#include <stdint.h>\n#include <stdio.h>
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define abs(a) ((a) < 0 ? -(a) : (a))
#define FILL(a) for (int _ = 0; _ < 256; _++) { int word; scanf(\"%d\", &word); a[_] = word; }
#define SHOW(a) for (int _ = 0; _ < 256; _++) printf(\"%d \", a[_]);
";

type Memory = Vec<Vec<i32>>;

fn parse(text: &str, sizes: &[(&str, i32)]) -> Result<Function, Error> {
    let sizes = Sizes::from_iter(sizes.iter().map(|&(name, size)| (name.to_owned(), size)));
    Function::parse(Path::new("f.c"), text.as_bytes(), &sizes)
}

#[track_caller]
fn read(text: &str, sizes: &[(&str, i32)]) -> Function {
    parse(text, sizes).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

#[track_caller]
fn refusal(text: &str) -> String {
    match parse(text, &[]) {
        Ok(_) => panic!("accepted {text}"),
        Err(error) => error.to_string(),
    }
}

/// A function `int f`, and the first value of each of its variables.
struct Call {
    text: String,
    function: Function,
    memory: Memory,
}

impl Call {
    /// Each array has [`LENGTH`] elements, of every magnitude.
    fn new(text: String, scalars: &[(&str, i32)]) -> Self {
        let parameters = read(&text, scalars).variables.into_iter().filter(|it| it.is_parameter);
        let arrays = Vec::from_iter(parameters.filter(|it| it.is_array).map(|it| it.name));
        let lengths = arrays.iter().map(|name| (name.as_str(), LENGTH as i32));
        let function = read(&text, &Vec::from_iter(lengths.chain(scalars.iter().copied())));
        let mut rng = ChaCha8Rng::seed_from_u64(text.len() as u64);
        let mut memory = Memory::new();
        for variable in &function.variables {
            let count = if variable.is_array { LENGTH } else { 1 };
            memory.push(match scalars.iter().find(|(name, _)| *name == variable.name) {
                _ if !variable.is_parameter => Vec::new(),
                Some(&(_, value)) => vec![value],
                None => (0..count).map(|_| number(&mut rng, variable.element)).collect(),
            });
        }
        Self { text, function, memory }
    }

    /// The elements of the arrays that were passed, and then the result.
    fn outcome(
        &self,
        function: &Function,
        run: impl Fn(&mut Memory) -> Option<()>,
    ) -> Option<Vec<i32>> {
        let mut memory = self.memory.clone();
        memory.resize(function.variables.len(), Vec::new());
        for (variable, elements) in function.variables.iter().zip(&mut memory) {
            elements.resize(variable.length.map_or(LENGTH, |length| length as usize), 0);
        }
        run(&mut memory)?;
        let arrays =
            function.variables.iter().zip(&memory).filter(|(it, _)| it.is_parameter && it.is_array);
        let result = function.result.map(|result| memory[result][0]);
        Some(arrays.flat_map(|(_, elements)| elements).copied().chain(result).collect())
    }
}

fn number(rng: &mut ChaCha8Rng, element: Element) -> i32 {
    let word = match rng.random_range(0..16) {
        0 => i32::MIN,
        1 => i32::MAX,
        _ => rng.random::<i32>() >> rng.random_range(0..32),
    };
    match element {
        Element::I8 => (word as i8).into(),
        Element::U8 => (word as u8).into(),
        Element::I16 => (word as i16).into(),
        Element::U16 => (word as u16).into(),
        _ => word,
    }
}

fn c_type(element: Element) -> &'static str {
    match element {
        Element::I8 => "int8_t",
        Element::U8 => "uint8_t",
        Element::I16 => "int16_t",
        Element::U16 => "uint16_t",
        _ => "int",
    }
}

/// Each call's [`Call::outcome`], by the C compiler.
fn compiled_by_cc(calls: &[Call]) -> Vec<Vec<i32>> {
    let mut source = PRELUDE.to_owned();
    let mut main = String::new();
    let mut input = String::new();
    for (index, Call { text, function, memory }) in calls.iter().enumerate() {
        source += &format!("#define f f{index}\n{text}\n#undef f\nvoid call{index}(void) {{\n");
        let mut passed = Vec::new();
        let mut prints = String::new();
        for (variable, elements) in function.variables.iter().zip(memory) {
            let name = &variable.name;
            if variable.is_parameter && variable.is_array {
                source += &format!("{} {name}[{LENGTH}]; FILL({name})\n", c_type(variable.element));
                input.extend(elements.iter().map(|element| format!("{element}\n")));
                passed.push(format!("(void *){name}"));
                prints += &format!("SHOW({name})\n");
            } else if variable.is_parameter {
                passed.push(elements[0].to_string());
            }
        }
        source += &format!(
            "int result = f{index}({});\n{prints}printf(\"%d\\n\", result);\n}}\n",
            passed.join(", ")
        );
        main += &format!("call{index}();\n");
    }
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    std::fs::write(path("oracle.c"), format!("{source}int main(void) {{\n{main}}}\n")).unwrap();
    std::fs::write(path("input"), input).unwrap();
    let flags = ["-std=c11", "-fwrapv", "-w", "oracle.c", "-o", "oracle"];
    assert!(Command::new("cc").args(flags).current_dir(&folder).status().unwrap().success());
    let input = std::fs::File::open(path("input")).unwrap();
    let output = Command::new(path("oracle")).stdin(input).output().unwrap();
    assert!(output.status.success(), "the oracle ended with {}", output.status);
    let said = String::from_utf8(output.stdout).unwrap();
    said.lines().map(|line| line.split_whitespace().map(|n| n.parse().unwrap()).collect()).collect()
}

/// Runs the tasks as far from their listed order as they allow.
fn run_tasks(function: &Function, may_reorder: bool, memory: &mut Memory) -> Option<()> {
    let tasks = tasks(function, may_reorder).unwrap();
    let mut is_done = vec![false; tasks.len()];
    while let Some(next) = (0..tasks.len())
        .rfind(|&task| !is_done[task] && tasks[task].after.iter().all(|&earlier| is_done[earlier]))
    {
        run_nodes(&tasks[next].body, &function.statements, [0; 6], memory)?;
        is_done[next] = true;
    }
    Some(())
}

/// A for-all loop does all of its loads, and then its stores backwards.
fn run_nodes(
    nodes: &[Node],
    statements: &[Statement],
    outer: [i64; 6],
    memory: &mut Memory,
) -> Option<()> {
    for node in nodes {
        let statement = &statements[node.first_leaf().0];
        let iterations = |depth: usize| {
            (0..statement.nest[depth].trips.at(&outer)).map(move |counter| {
                let mut counters = outer;
                counters[depth] = counter;
                counters
            })
        };
        match node {
            Node::Sequential { depth, body } => {
                iterations(*depth)
                    .try_for_each(|counters| run_nodes(body, statements, counters, memory))?;
            }
            Node::Statement { for_all, .. } => {
                let all = for_all.map_or(vec![outer], |depth| iterations(depth).collect());
                let stores = all.iter().map(|counters| statement.evaluate(counters, memory));
                for (element, value) in stores.collect::<Option<Vec<_>>>()?.into_iter().rev() {
                    memory[statement.target.variable][element] = value;
                }
            }
        }
    }
    Some(())
}

fn agree(calls: &[Call]) {
    let expected = compiled_by_cc(calls);
    assert_eq!(expected.len(), calls.len());
    for (call, expected) in calls.iter().zip(expected) {
        let mut transformed = call.function.clone();
        expose_parallelism(&mut transformed).unwrap();
        for statement in &mut transformed.statements {
            if let Some(sums) = products_as_sums(statement) {
                *statement = sums;
            }
        }
        for function in [&call.function, &transformed] {
            let listing = function.listing().join("\n");
            let check = |way: &str, run: &dyn Fn(&mut Memory) -> Option<()>| {
                let found = call.outcome(function, run);
                assert!(found.as_ref() == Some(&expected), "{way}:\n{}\n{listing}", call.text);
            };
            check("in order", &|memory| interpret(&function.statements, memory));
            check("as tasks", &|memory| run_tasks(function, false, memory));
            check("as reordered tasks", &|memory| run_tasks(function, true, memory));
        }
    }
}

#[test]
fn random_functions_mean_what_they_do_in_c() {
    let count = std::env::var("GATESMITH_LOOPS").map_or(300, |count| count.parse().unwrap());
    let call = |seed: u64| {
        let text =
            random::function(seed, 1 + seed as usize % 14, [4, 9, 30, 100][seed as usize % 4]);
        let call = Call::new(text, &[]);
        assert!(call.function.sizes.is_empty(), "{}", call.text);
        call
    };
    agree(&Vec::from_iter((0..count).map(call)));
}

#[test]
fn the_usual_ways_to_write_a_loop_mean_what_they_do_in_c() {
    let bodies = [
        "for (int i = 0; i < n; i++) a[x[i]]++;",
        "s = 0; for (size_t i = 0; i < m; i++) if (a[i] > 0) b[s++] = a[i];",
        "for (size_t i = 0; i < m; i++) { if (i + 1 < m) b[i] = a[i + 1]; s += i > 0 ? a[i - 1] : 0; }",
        "for (int i = 0; i < 256; i++) if (i + 1 < 256) b[i] = a[i + 1];",
        "for (size_t i = m; i-- > 0;) a[i + 1] = a[i] + i * 3 + (i >> 1) + i % m;",
        "for (unsigned i = 0; i < n - 1u; i++) b[i] = u[i] / m + (i - 1) / 2;",
        "size_t i; const size_t half = m / 2; for (i = 0; i < half; ++i) a[i + half] = half - i;",
        "for (long i = -3; i < 3; i++) { long at = i * i + x[0]; b[at & 255] = at / 2 - 4294967297; }",
        "for (int i = 0, j = n - 1; i < j; i++, j--) { int t = a[i]; a[i] = a[j]; a[j] = t; }",
        "for (int i = 0, sum = 1; i < n; sum += i, i++, s++) { if (x[i] & 1) continue; b[i] = sum; }",
        "for (uint8_t i = 250; i < 255; i++) a[i] = i + 10;",
        "for (int i = 0; i < (n >> 1) + n % 4 + min(n, 3) + (n > 5 ? 2 : 1); i++) a[i << 1] = a[i / 2];",
        "for (int i = 0; i < n; i++) for (int j = 0; j < min(i, n); j++) a[i * i + j] = a[max(j - 1, 0)];",
        "static const int taps[] = {1, -2, 3}; for (int i = 0; i < n; i++) b[i] = taps[i % 3] * a[i];",
        "short t[3][2] = {{1}, {70000, s}, 4}; for (int i = 0; i < n; i++) b[i] = t[x[i] % 3][i & 1]++;",
        "int count[4] = {0}; for (int i = 0; i < n; i++) b[count[x[i] & 3]++] = i;",
        "int t; s = t = a[0] = x[1] = 300; b[0] = --t; b[1] = x[2]++; b[2] = h[x[3]] -= 70000;",
        "for (int i = 0; i < n; i++) { bool any = a[i] & 6; _Bool all = true; all &= any; b[i] = any + all; }",
        "for (int i = 0; i < n; i++) b[i] = (a[i] < u[i]) + (h[i] < x[i]) * 2 + (u[i] >> 4) + (~x[i] >> 4);",
        "b[0] = 'a' + '\\n' + '\\'' + '\\x80' + '\\0' + '\"'; b[1] = 0xffffffff > 0; b[2] = -2147483648 < 0;",
        "b[0] = INT8_MIN + UCHAR_MAX + SHRT_MAX; b[1] = UINT32_MAX / 2; b[2] = a[0] < UINT16_MAX;",
        "for (int i = 0; i < n; i++) { int d = x[i] & 3; if (d) b[i] /= d; s += d && a[i] % d; }",
        "for (int i = 0; i < n; i++) if (a[i] < 0) s--; else if (a[i] > 99) s *= 3; else for (int j = 0; j < i; j++) s ^= j;",
        "if (0) a[-1] = 1 / 0; else a[1] = 2; if (n > 20) a[n - 21] = 1; (void)m;",
        "typedef unsigned char byte; typedef const byte fixed; fixed k = 300; a[0] = (byte)a[1] + k;",
        "typedef unsigned char uint8_t; uint8_t k = a[0]; int INT_LEAST = k; s = INT_LEAST;",
        "{ int k = 0; k++; a[k] = 1; } { int k = 2; for (int i = 0; i < k; i++) b[i] = k; }",
        "n = 3; a[n] = 1; s = abs(h[0]) + abs(a[0]) + max(u[0], a[1]);",
        "\n#define LOW(a, b) ((a) < (b) ? (a) : (b))\n#define TWICE(g, v) g(g(v, 9), 7)\n#define ONE() 1\n\
         #define s(v) s + v\nb[0] = TWICE(LOW,\n LOW(a[0], a[1])) + ONE(); b[1] = s(s(2)) * s;\n#undef s\n",
    ];
    let parameters =
        "int n, size_t m, int s, int a[], int *b, uint8_t x[], short h[], unsigned u[]";
    let texts = bodies.iter().map(|body| format!("int f({parameters}) {{ {body} return s; }}"));
    let results = [
        "uint8_t f(int s) { return s; }",
        "bool f(int s) { return s; }",
        "short f(uint8_t s) { return s++; }",
        "const int8_t table[2] = {200, 1};\nunsigned f(int a[16][16]) { return table[a[a[0][0] & 15][3] & 1]; }",
    ];
    let texts = texts.chain(results.map(String::from));
    agree(&Vec::from_iter(texts.map(|text| Call::new(text, &[("n", 11), ("m", 13)]))));
}

#[test]
fn anything_else_is_refused_at_its_line() {
    for (line, cause) in [
        ("while (n) n--;", "`while` is not supported"),
        ("if (n) break;", "`break` is not supported"),
        ("goto end;", "`goto` is not supported"),
        ("end: a[i] = 1;", "labels are not supported"),
        ("if (n) return;", "can only end the function"),
        ("a[i] = g(i);", "the only calls are"),
        ("g(i);", "the only calls are"),
        ("a[i] + 1;", "must be an assignment"),
        ("float x = 1;", "no floating point"),
        ("a[i] = 1.5;", "floating point"),
        ("a[i] = \"a\"[0];", "the only values are integers"),
        ("a[i] = 99999999999999999999;", "fits no integer type"),
        ("long sum = 0; sum += a[i];", "`sum` has 64 bits"),
        ("int64_t t[4];", "cannot have 64 bits"),
        ("a[i] = (long)a[i] * a[i] >> 16;", "needs 64-bit arithmetic"),
        ("a[i] = a[i] / m;", "needs 64-bit arithmetic"),
        ("a[i] = a[i] < m;", "needs 64-bit arithmetic"),
        ("a[i] = 1L << a[i];", "needs 64-bit arithmetic"),
        ("for (size_t j = m; j >= 0; j--) a[j] = 1;", "would wrap"),
        ("for (size_t j = 0; j < m - 101; j++) a[j] = 1;", "would wrap"),
        ("for (int j = -1; j < m; j++) a[0] = 1;", "would wrap"),
        ("for (uint8_t j = 0; j < 256; j++) a[j] = 1;", "would wrap"),
        ("for (int j = 0; j < a[0]; j++) a[j] = 1;", "cannot read an array"),
        ("for (int j = 0; j < i / 2; j++) a[j] = 1;", "divides with a loop variable"),
        ("for (int j = 0; j < min(i, 5); j++) a[j] = 1;", "does not move evenly"),
        ("for (int j = 0; j < n && a[j]; j++) a[j] = 1;", "a bound that it moves towards"),
        ("int k = 4; for (int j = 0; j < k; j++) k--;", "`k`, which line 3 changes"),
        ("for (int j = 0; j < n; j++, a[j] = 1);", "put this step before"),
        ("*a++ = 1;", "a pointer cannot move"),
        ("a += 1;", "a pointer cannot move"),
        ("int *p = a;", "a pointer cannot move"),
        ("a[i] = &n;", "cannot take an address"),
        ("a[i] = *(char *)a;", "expected a variable"),
        ("a[i] = (int){1};", "compound values"),
        ("a[i] = n && a[0]++;", "nothing can be assigned"),
        ("a[i] = min(a[0]++, 1);", "nothing can be assigned"),
        ("a[i] = (n, 1);", "a comma can only"),
        ("int t[2] = {1, 2, 3};", "no room"),
        ("int t[2] = {[1] = 2};", "designators"),
        ("typedef int row[4];", "can only name an integer type"),
        ("#define ALL(...) 1", "parameters must be names"),
    ] {
        let error = refusal(&format!(
            "void f(int n, size_t m, int a[]) {{\nfor (int i = 0; i < n; i++) {{\n{line}\n}} }}"
        ));
        assert!(error.starts_with("f.c:3: ") && error.contains(cause), "{line}: {error}");
    }
    assert!(refusal("long f(void) { return 1; }").contains("cannot have 64 bits"));
    assert!(refusal("void f(void) { continue; }").contains("outside any loop"));
    assert!(
        refusal("int min(int, int); int f(int a) { return min(a, 1); }").contains("only calls")
    );
}

/// `inside`, within `open` and `close` so many times.
fn nested(open: &str, inside: &str, close: &str, depth: usize) -> String {
    format!("{}{inside}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn deep_nesting_is_read_quickly_or_refused() {
    let function =
        |body: String| format!("typedef int T;\n#define ID(x) x\nvoid f(int a[]) {{ {body} }}");
    let assigned = |value: String| function(format!("a[0] = {value};"));
    for (open, close, depth) in [
        ("a[", "]", 32),
        ("min(1, ", ")", 32),
        ("abs(", ")", 32),
        ("(int)(", ")", 60),
        ("(T)", "", 2000),
        ("-(T)-(", ")", 60),
        ("(a[1] ? 1 : ", ")", 60),
        ("a[1] ? ", " : 1", 1000),
        ("a[1] ? 1 : ", "", 1000),
        ("a[1] = ", "", 1000),
        ("!", "", 8000),
        ("ID(", ")", 30),
    ] {
        read(&assigned(nested(open, "a[1]", close, depth - 1)), &[]).listing();
        assert!(refusal(&assigned(nested(open, "1 1", close, depth))).contains("not valid C"));
        refusal(&assigned(nested(open, "1", close, 10_000)));
    }
    for (text, cause) in [
        (assigned(nested("a[", "1", "]", 33)), "nest more than 32"),
        (assigned(nested("(T *", "", ")", 60)), "types nest more than 3"),
        (nested("void g(", "", ")", 60), "types nest more than 3"),
        (assigned("a[1] ? 1, 1 : ".repeat(100_000)), "more than 8192 tokens"),
        (function("if (a[0]) a[1]++; else ".repeat(100_000)), "nest more than 256"),
    ] {
        assert!(refusal(&text).contains(cause), "{cause}");
    }
    for (open, close) in [("(", ")"), ("(*", ")"), ("(*", ")(int)"), ("(*", "[1])")] {
        for inside in ["", "x", "x x"] {
            let declarator = nested(open, inside, close, 60);
            refusal(&format!(
                "void f(int {declarator}) {{ int {declarator}; z = (int {declarator})1; }}"
            ));
        }
    }
    read(&function("if (a[0]) a[1]++; else ".repeat(256) + ";"), &[]);
}

#[test]
fn a_damaged_function_is_read_or_refused_at_a_line() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let pieces = [
        "0",
        "-",
        "2147483647",
        "4294967296",
        "(long)",
        "i",
        "s",
        "[",
        "(",
        ")",
        "{",
        "}",
        ";",
        ",",
        "'",
        "++",
        "=",
        "\n#",
    ];
    let count = std::env::var("GATESMITH_LOOPS").map_or(300, |count| count.parse().unwrap());
    for seed in 0..10 * count {
        let mut text = random::function(seed, 4, 9);
        let at = rng.random_range(0..text.len());
        text.replace_range(
            at..at + rng.random_range(0..2),
            pieces[rng.random_range(0..pieces.len())],
        );
        match parse(&text, &[]) {
            Ok(mut function) => {
                expose_parallelism(&mut function).unwrap();
                function.listing();
            }
            Err(error) => {
                let line = error.to_string().split(':').nth(1).map(str::parse::<u32>);
                assert!(matches!(line, Some(Ok(_))), "{error}\n{text}");
            }
        }
    }
}

#[test]
fn a_computed_subscript_is_held_to_the_length_that_is_known() {
    let text = "void f(int a[], int b[], int c[50], const uint8_t x[], int y[]) {
        for (int i = 0; i < 9; i++) a[x[i]] = b[y[i]] + c[y[i]] + a[y[i] & 7] + (i ? y[i - 1] : 0);
    }";
    let lengths = |function: &Function| Vec::from_iter(function.lengths.values().copied());
    let unknown = read(text, &[]);
    assert_eq!(lengths(&unknown), [256, Function::ASSUMED_SIZE, 50, 8]);
    assert_eq!(unknown.assumed_lengths, ["b"]);
    let given = read(text, &[("a", 20), ("b", 30), ("c", 60), ("x", 9), ("y", 9)]);
    assert_eq!(lengths(&given), [20, 30, 50, 9]);
    assert!(given.assumed_lengths.is_empty() && given.sizes.is_empty());

    let run = |subscript| {
        let mut memory = vec![vec![0; 60]; given.variables.len()];
        memory[3][4] = subscript;
        interpret(&given.statements, &mut memory)
    };
    assert_eq!([run(19), run(20)], [Some(()), None]);
}

#[test]
fn a_listing_shows_each_operation() {
    let text = "void f(int a[], unsigned u[], uint8_t x[], int s) {
        for (int i = 0; i < 9; i++) {
            if (a[i] > s) s = a[i] / s; else a[x[i]]++;
            x[i] = u[i] >> 3 ^ min(a[i], s + 1);
            a[i] = a[i] > s ? a[i] : s;
        }
    }";
    let function = read(text, &[]);
    let texts = Vec::from_iter(function.statements.iter().map(|it| function.text(it)));
    let expected = [
        "_if1 = s < a[i];",
        "s = _if1 ? a[i] / (_if1 ? s : 1) : s;",
        "_1 = _if1 ? 0 : x[i], a[_1] = _if1 ? a[_1] : a[_1] + 1;",
        "x[i] = (((unsigned)u[i] >> 3) ^ min(a[i], s + 1)) & 255;",
        "a[i] = max(a[i], s);",
    ];
    assert_eq!(texts, expected);
}
