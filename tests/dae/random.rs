//! Random kernels against the CPU. `GATESMITH_KERNELS=0..1000` runs more of them.

use gatesmith::designs::dae::{Dae, Depths};
use gatesmith::designs::memory::Timing;
use gatesmith::synth::Family;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{Case, file_of, floats, integers, native, seeds};

/// Writes kernels whose every operation is defined, by expanding the capitals in templates.
struct Writer {
    random: ChaCha8Rng,
    /// The counters of the loops that are open.
    counters: Vec<String>,
    statements: usize,
    /// Barriers may come, so no work-item may return early.
    cooperates: bool,
    /// The open loops that hold no barrier.
    own_loops: usize,
}

const WHOLE_LEAVES: &[&str] =
    &["u", "v", "(uint)w", "(uint)c", "(uint)s", "n", "K", "K", "3u", "0x9e3779b9u"];
const WHOLES: &[&str] = &[
    "(U + U)",
    "(U - U)",
    "(U * U)",
    "(U ^ U)",
    "(U & U)",
    "(U | U)",
    "(U << (U & 31))",
    "(U >> (U & 31))",
    "(uint)((int)U >> (U & 31))",
    "(U / (U | 1))",
    "(U % 7u)",
    "(B ? U : U)",
    "(uint)(((int)U >> 1) % ((short)U | 1))",
    "(uint)(W >> 29)",
    "(uint)(int)clamp(f < 0 || f > 0 ? f : 0.0f, -1e9f, 1e9f)",
    "a[I]",
    "a[I]",
    "fixed[I]",
    "fixed[I]",
    "(uint)bytes[I]",
    "(uint)halves[I]",
    "own[U & 7]",
    "(uint)((uchar *)own)[U & 31]",
    "(B ? own : spare)[K & 3]",
    "table[U % 70u]",
    "q[U & 3]",
    "(Q)[2]",
];
const WIDES: &[&str] =
    &["w", "wides[I]", "(w + U)", "(w * U)", "(ulong)(long)(int)U", "(w << (U & 63))"];
const FLOAT_LEAVES: &[&str] = &["f", "g", "1.5f", "1e-38f"];
const FLOATS: &[&str] = &[
    "(F + F)",
    "(F - F)",
    "(F * F)",
    "(F / F)",
    "sqrt(fabs(F))",
    "(- F)",
    "(B ? F : F)",
    "(float)U",
    "(float)(long)W",
    "reals[I]",
    "reals[I]",
    "(float)D",
    "p[K & 3]",
];
const VECTORS: &[&str] = &[
    "q",
    "reversed(q)",
    "(Q + Q)",
    "(q * U)",
    "(Q ^ (q >> 3))",
    "four(U, u, v, K)",
    "((__global uint4 *)a)[K]",
];
const DOUBLE_LEAVES: &[&str] = &["d", "d", "0.1", "1e-308"];
const DOUBLES: &[&str] = &[
    "(D + D)",
    "(D - D)",
    "(D * D)",
    "(D / D)",
    "sqrt(fabs(D))",
    "floor(D)",
    "(B ? D : - D)",
    "(double)F",
    "(double)W",
    "doubles[I]",
];
const CONDITIONS: &[&str] = &[
    "(U < U)",
    "((int)U <= (int)U)",
    "(U & 1)",
    "((U & 3) != 1)",
    "(F < F)",
    "!(F >= F)",
    "(D <= D)",
    "((U & 2) && (U & 4))",
    "((U & 1) || U > U)",
];
/// Most are sums of counters, so that the analysis of dependences has something to get wrong.
const INDICES: &[&str] =
    &["K", "K", "K + 1", "K + K", "2 * K + 1", "40 - K", "4 * K + K", "5", "U & 7", "U & 63"];
const ASSIGNMENTS: &[&str] = &[
    "u = U;",
    "v += U;",
    "w = W;",
    "c = U;",
    "s ^= U;",
    "f = F;",
    "g += F;",
    "a[I] = U;",
    "a[I] += U;",
    "if (ix > 1) a[(uint)ix] ^= a[(uint)ix - 2] + a[ix - 1];",
    "a[I] = U;",
    "bytes[I] = U;",
    "halves[I] -= U & 255;",
    "wides[I] = W;",
    "reals[I] = F;",
    "d = D;",
    "doubles[I] = D;",
    "own[U & 7] = U;",
    "own[K & 7] += U;",
    "((any_ushort *)spare)[U & 7] = U;",
    "q = Q;",
    "q[K & 3] = U;",
    "((__global uint4 *)a)[U & 7] = Q;",
    "p = p * F + reversed(p);",
];
/// No two work-items race in these. `same` is one number in all of a group.
const EXCHANGES: &[&str] = &[
    "sync(); tile[id] = U; sync(); u ^= tile[(id + K) % items];",
    "sync(); tile[items - 1 - id] = U; sync(); same = tile[n % items]; v += a[tile[id] & 63];",
    "sync(); shared[id] = F; sync(); f = shared[U % items];",
    "v = U; sync(); tile[id] = 0; sync(); atomic_add(&tile[v % items], U); sync(); u += tile[id];",
    "sync(); tile[id] = U; for (uint r = 0; r < n; r++) { sync(); v = 3 * v + tile[items - 1 - id]; }",
    "sync();",
];
/// What OpenCL and GCC spell differently.
const PRELUDE: &str = "
#ifdef __OPENCL_VERSION__
#define reversed(v) (v).wzyx
#define four(...) (uint4)(__VA_ARGS__)
#else
typedef uint uint4 __attribute__((vector_size(16)));
typedef float float4 __attribute__((vector_size(16)));
#define reversed(v) __builtin_shuffle(v, (uint4){3, 2, 1, 0})
#define four(...) ((uint4){__VA_ARGS__})
#endif
typedef ushort __attribute__((may_alias)) any_ushort;
#define sync() barrier(CLK_LOCAL_MEM_FENCE)
#define ten(n) n, 3 * n, n + 7, n * n, 99, 5 * n, n - 40, 77 * n, 1 << 30, -n
__constant uint table[70] = {ten(2), ten(3), ten(5), ten(70), ten(110), ten(130), ten(1700)};
";
/// Each work-item of a group gets a part of each buffer, so that their order does not matter.
const OWN_PARTS: &str = "__local uint tile[8]; __local float shared[8];
        uint items = get_local_size(0) * get_local_size(1), same = n + get_group_id(0);
        uint id = get_local_id(0) + get_local_size(0) * get_local_id(1), part = 80 * (ix + 8 * iy);
        a += part, bytes += part, halves += part, wides += part, reals += part, doubles += part;";

impl Writer {
    fn pick(&mut self, templates: &[&str], depth: u32) -> String {
        let template = *templates.choose(&mut self.random).unwrap();
        template.chars().map(|letter| self.expand(letter, depth)).collect()
    }

    fn expand(&mut self, letter: char, depth: u32) -> String {
        let is_leaf = depth >= 2 || self.random.random_ratio(1, 4);
        match letter {
            'U' => self.pick(if is_leaf { WHOLE_LEAVES } else { WHOLES }, depth + 1),
            'F' => self.pick(if is_leaf { FLOAT_LEAVES } else { FLOATS }, depth + 1),
            'D' => self.pick(if is_leaf { DOUBLE_LEAVES } else { DOUBLES }, depth + 1),
            'Q' => self.pick(if depth >= 3 { &VECTORS[..2] } else { VECTORS }, depth + 1),
            'W' => self.pick(WIDES, depth + 1),
            'B' => self.pick(CONDITIONS, depth + 1),
            'I' => self.pick(INDICES, depth),
            'K' => format!("(uint){}", self.counters.choose(&mut self.random).unwrap()),
            _ => letter.to_string(),
        }
    }

    fn block(&mut self, depth: u32) -> String {
        (0..self.random.random_range(1..4)).map(|_| self.statement(depth) + "\n").collect()
    }

    fn statement(&mut self, depth: u32) -> String {
        self.statements += 1;
        let is_in_loop = self.own_loops > 0;
        match self.random.random_range(0..if depth < 3 && self.statements < 10 { 10 } else { 5 }) {
            4 if is_in_loop => {
                let exits = ["if (B) break;", "if (B) continue;", "if (B && B) return;"];
                self.pick(&exits[..if self.cooperates { 2 } else { 3 }], 1)
            }
            5 => format!("if ({}) {{\n{}}}", self.expand('B', 0), self.block(depth + 1)),
            6 => format!(
                "if ({}) {{\n{}}} else {{\n{}}}",
                self.expand('B', 0),
                self.block(depth + 1),
                self.block(depth + 1)
            ),
            7.. => {
                let counter = format!("i{}", self.statements);
                let bound = self.pick(&["3", "n", "K & 3", "U & 3"], 1);
                self.counters.push(counter.clone());
                self.own_loops += 1;
                let body = self.block(depth + 1);
                self.own_loops -= 1;
                self.counters.pop();
                format!(
                    "for (int {counter} = 0; {counter} < (int)({bound}); {counter}++) {{\n{body}}}"
                )
            }
            _ => self.pick(ASSIGNMENTS, 0),
        }
    }

    /// Statements that all the work-items of a group go through together.
    fn group_block(&mut self, depth: u32) -> String {
        (0..self.random.random_range(2..4)).map(|_| self.group_statement(depth) + "\n").collect()
    }

    fn group_statement(&mut self, depth: u32) -> String {
        self.statements += 1;
        match self.random.random_range(0..if depth < 2 && self.statements < 8 { 7 } else { 4 }) {
            0 | 1 => self.pick(EXCHANGES, 1),
            2 | 3 => self.statement(depth + 1),
            4 => {
                let [first, second] = [(); 2].map(|()| self.group_block(depth + 1));
                format!("if (same & 1) {{\n{first}}} else {{\n{second}}}")
            }
            _ => {
                let counter = format!("j{}", self.statements);
                let bound = self.pick(&["2", "n", "same & 3"], 1);
                let exit =
                    self.pick(&["", "", "if (same & 4) break;", "if (same & 8) continue;"], 1);
                self.counters.push(counter.clone());
                let body = self.group_block(depth + 1) + &exit + &self.statement(depth + 2);
                self.counters.pop();
                format!(
                    "for (int {counter} = 0; {counter} < (int)({bound}); {counter}++) {{\n{body}}}"
                )
            }
        }
    }
}

/// The work-items of a seed's kernel, and those of a group if they cooperate.
fn range(seed: u64) -> [&'static [u32]; 2] {
    match seed % 6 {
        0 => [&[], &[]],
        1 => [&[7], &[]],
        2 => [&[3, 2], &[]],
        3 => [&[8], &[4]],
        4 => [&[6, 2], &[3, 2]],
        _ => [&[5], &[5]],
    }
}

fn source(seed: u64) -> String {
    let [global, local] = range(seed);
    let mut writer = Writer {
        random: ChaCha8Rng::seed_from_u64(seed),
        counters: vec!["ix".to_owned(), "iy".to_owned()],
        statements: 0,
        cooperates: !local.is_empty(),
        own_loops: 0,
    };
    let ids = [
        "ix = n, iy = 1",
        "ix = get_global_id(0), iy = 0",
        "ix = get_global_id(0), iy = get_global_id(1)",
    ];
    let ids = ids[global.len()];
    let parts = if writer.cooperates { OWN_PARTS } else { "" };
    let [first, second] =
        [(); 2].map(|()| if writer.cooperates { writer.group_block(0) } else { writer.block(0) });
    format!(
        "{PRELUDE}__kernel void random_kernel(uint n, __global uint *a, __global const uint *fixed, __global uchar *bytes,
            __global short *halves, __global ulong *wides, __global float *reals,
            __global double *doubles, __global ulong *out) {{
        int {ids};
        uint u = ix, v = 77; ulong w = 0x123456789abcdef; char c = -5; ushort s = 9; float f = 0.3f, g = ix;
        double d = 0.7;
        uint own[8] = {{1, 2, ix, 4}}, spare[4] = {{0}};
        uint4 q = four(ix, 5, 6, n); float4 p = {{1.0f, 0.5f, g, -3.0f}};
        out[16 + ix + 8 * iy] = 1;
        {parts}
        {first}{second}
        out[ix + 8 * iy] = w + u + 3 * v + c + s + own[ix] + spare[n & 3] + (q[0] ^ q[3]);
        reals[64 + ix + 8 * iy] = f - g * p[1];
        doubles[64 + ix + 8 * iy] = d;\n}}\n"
    )
}

fn check(seed: u64) {
    let text = source(seed);
    let [global, local] = range(seed);
    let length = if local.is_empty() { 80 } else { 16 * 80 };
    let (_folder, file) = file_of(&format!("random{seed}.cl"), &text);
    let arguments = [
        (seed % 5).to_string(),
        integers(length, 0..1 << 32),
        integers(65, 0..1 << (seed % 32 + 1)),
        integers(length, 0..256),
        integers(length, -32_768..32_768),
        integers(length, 0..i64::MAX),
        floats(length),
        floats(length + 1),
        integers(32, 0..9),
    ];
    println!("seed {seed}:\n{text}");
    let mut case = Case::new(&file, "random_kernel", global, &arguments);
    if !local.is_empty() {
        case = case.in_groups(local);
    }
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let each =
        case.kernel.accesses().iter().map(|_| *[1, 1, 2, 5, 64].choose(&mut random).unwrap());
    let depths =
        if seed.is_multiple_of(4) { Depths::Coupled } else { Depths::Each(each.collect()) };
    let timing = if seed.is_multiple_of(7) {
        Timing::Dram
    } else {
        Timing::Fixed(random.random_range(1..20))
    };
    let mut design = Dae::new(&case.kernel, depths).unwrap();
    if let Some(mhz) = [None, None, Some(20.0), Some(50.0), Some(90.0)].choose(&mut random).unwrap()
    {
        println!("at {mhz} MHz");
        design = design.for_clock(Family::Ecp5, *mhz).unwrap();
    }
    let lanes = *[1, 1, 1, 2].choose(&mut random).unwrap();
    let design = design.with_lanes(lanes).unwrap();
    case.check_passes_for(&design.shaping());
    let outcome = native(timing).run(&design, &case.launch()).unwrap();
    let expected = case.on_cpu();
    assert_eq!(case.difference(&expected, &outcome), None, "seed {seed}");
    if !local.is_empty() {
        let outcome = native(timing).run(&design.with_units(2).unwrap(), &case.launch());
        assert_eq!(case.difference(&expected, &outcome.unwrap()), None, "seed {seed} on two units");
    }
}

#[test]
fn random_kernels_agree_with_the_cpu() {
    seeds(0..18).for_each(check);
}
