//! The C that is read, and the C that is refused.

use gatesmith::designs::alu::{Costs, Fabric, PlanOptions, Sizes};
use gatesmith::prelude::*;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::loops::{Case, realistic};
use crate::support::{agree, every_way, options, shown};

fn refusal(text: &str) -> String {
    let plan = PlanOptions::default().plan_text("f.c", text, &Sizes::new());
    match plan.and_then(|plan| plan.compile(&Fabric::default())) {
        Ok(_) => panic!("accepted {text}"),
        Err(error) => error.to_string(),
    }
}

#[test]
fn the_usual_ways_to_write_a_loop_mean_what_they_do_in_c() {
    let bodies = [
        "int i; for (i = 0; i != 9; ++i) a[i] = -b[i] + +i;",
        "for (int i = 9; 0 <= i; i = i - 3) { a[i]++; --b[i]; }",
        "for (int i = 0; i < n / 2; i += 1) a[n - 1 - i] = a[i] * 0x10 + 010;",
        "const int half = n / 2; for (int i = half; i < 2 * half; i++) a[i] /= half;",
        "int t[4][3]; for (int i = 0; i < 4; i++) for (int j = 0; j < 3; j++) t[i][j] = a[i] - j; *b = t[3][1];",
        "int t = 5; for (int i = 0; i < 6; i++) { int t = a[i]; b[i] = t * t; } a[0] = t;",
        "for (int i = 5; i < 5; i++) a[i - 9] = 1 / 0; for (int i = 0; i < 3; i++); b[1] = n;",
        "\n#define N (3 + 4)\n#ifdef N\n for (int i = 0; i < N; i++) /* i */ a[i] = N * b[i]; // b\n#endif\n",
        "for (int i = 0; i < 2; i++) for (int j = 0; j < 2; j++) for (int k = 0; k <= j; k++)
         for (int l = 0; l < 2; l++) for (int m = i; m < 2; m++) for (int o = 0; o < 3; o++)
         a[i + j + k + l + m + o] += b[o] * i - l;",
    ];
    let case = |body| {
        Case::new(&format!("void f(int n, int *restrict a, int b[]) {{ {body} }}"), &[("n", 11)])
    };
    let fabric = Fabric::new(16, 2).unwrap();
    agree(&bodies.map(case), &every_way(&fabric)[..2], &fabric, Engine::Native);
}

#[test]
fn anything_else_is_refused_at_its_line() {
    for (line, cause) in [
        ("while (n) n--;", "`while` is not supported"),
        ("if (n) break;", "`break` is not supported"),
        ("a[i] = g(i);", "the only calls are"),
        ("a[i] = a[i] − 2;", "write printable ASCII"),
        ("float x = 1;", "no floating point"),
        ("a[i] = 1.5;", "floating point"),
        ("a[i] = (long)a[i] * a[i] >> 16;", "needs 64-bit arithmetic"),
        ("i += 1;", "counts this loop"),
        ("z[i] = 1;", "`z` is not declared"),
        ("a = 1;", "takes 1 subscripts"),
        ("a[i] = n && a[0]++;", "nothing can be assigned"),
        ("a[i] = ;", "is not valid C here"),
        ("return;", "can only end the function"),
        ("for (int j = 1; j < n; j *= 2) a[j] = 1;", "step its variable by a constant"),
        ("for (int j = 0; j < n; j--) a[j] = 1;", "a bound that it moves towards"),
        ("for (int j = 0; j < a[0]; j++) a[j] = 1;", "cannot read an array"),
        ("a[i - 1] = 1;", "S1 uses a[-1], which is outside it"),
        ("int t[99]; t[i] = 1;", "S1 uses t[99], which is outside it"),
        ("for (int j = 0; j < 2000000000 * i; j++) a[0] = 1;", "overflows"),
        ("#include \"mine.h\"", "run `cpp -P` first"),
    ] {
        let error = refusal(&format!(
            "void f(int n, int a[]) {{\nfor (int i = 0; i < n; i++) {{\n{line}\n}} }}"
        ));
        assert!(error.starts_with("f.c:3: ") && error.contains(cause), "{line}: {error}");
    }
    assert!(refusal("").contains("defines no function"));
    assert!(
        refusal("void f(void) {}\nvoid g(void) {}")
            .contains("f.c:2: the file must define only one")
    );
    let changed = "void f(int n, int a[]) { n = 3; for (int i = 0; i < n; i++) a[i] = 1; }";
    assert!(refusal(changed).contains("which line 1 changes"));
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let doubling = (1..30).map(|n| format!("#define M{n} M{0} M{0}\n", n - 1));
    let counted = |depth| format!("for (int i{depth} = 0; i{depth} < 2; i{depth}++) ");
    for (body, cause) in [
        (format!("a[0] = {}1{};", "(".repeat(10_000), ")".repeat(10_000)), "nest more than 64"),
        ("{".repeat(10_000), "nest more than 64"),
        (format!("a[0] = a[1]{};", " + a[1]".repeat(10_000)), "more than 8192 tokens"),
        (String::from_iter((0..7).map(counted)) + "a[0] = 1;", "more than 6 deep"),
        (format!("\n{}M29", String::from_iter(doubling)), "macros give more than 8 MiB"),
        (
            "for (int i = 0; i < 1000000000; i++) for (int j = 0; j < i; j++) a[0]++;".into(),
            "inner bounds change",
        ),
        ("for (int i = 0; i < 1000000000; i++) a[i] = 1;".into(), "needs 1000000000 words"),
        (
            "for (int i = 0; i < 1000000000; i++) for (int j = 0; j < 1000000000; j++) a[0]++;"
                .into(),
            "cycles",
        ),
    ] {
        let error = refusal(&format!("void f(int a[]) {{ {body} }}"));
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_file_saved_on_windows_gives_the_same_plan() {
    let case = Case::fixture("six", &[]);
    let text =
        format!("\u{feff}{}\r\n\r\n", case.text.replace('\n', " \r\n").replace("    ", "\t"));
    let [plain, saved] =
        [case.clone(), Case { text, ..case }].map(|case| case.plan(&options(|_| ())));
    assert_eq!((shown(&plain.cutsets), plain.decisions), (shown(&saved.cutsets), saved.decisions));
}

fn mutated(text: &str, rng: &mut ChaCha8Rng) -> String {
    let pieces = [
        "0",
        "-",
        "2147483647",
        "i",
        "n",
        "[",
        "]",
        "(",
        ")",
        "{",
        "}",
        ";",
        "*",
        "/",
        "=",
        "\n#",
        "é",
    ];
    let mut letters = Vec::from_iter(text.chars());
    for _ in 0..rng.random_range(1..3) {
        let at = rng.random_range(0..letters.len());
        let from = rng.random_range(0..letters.len());
        let inserted = match rng.random_range(0..3) {
            0 => Vec::new(),
            1 => pieces[rng.random_range(0..pieces.len())].chars().collect(),
            _ => letters[from..].iter().copied().take(rng.random_range(1..9)).collect(),
        };
        letters.splice(at..at + rng.random_range(0..2), inserted);
    }
    String::from_iter(letters)
}

fn is_at_a_line(error: &str, file: &str) -> bool {
    let mut parts = error.split(':');
    parts.next() == Some(file) && parts.next().is_some_and(|line| line.parse::<u32>().is_ok())
}

#[test]
fn a_damaged_file_is_planned_or_refused_at_a_line() {
    let mut rng = ChaCha8Rng::seed_from_u64(8);
    let mut planned = 0;
    for case in realistic(30, 8).iter().cycle().take(3000) {
        let text = mutated(&case.text, &mut rng);
        match PlanOptions::default().plan_text("f.c", &text, &case.sizes) {
            Ok(plan) => planned += usize::from(plan.compile(&Fabric::default()).is_ok()),
            Err(error) => assert!(is_at_a_line(&error.to_string(), "f.c"), "{error}\n{text}"),
        }
        if let Err(error) = Costs::parse("c", &mutated(&Costs::default().to_toml(), &mut rng)) {
            assert!(is_at_a_line(&error.to_string(), "c"), "{error}");
        }
    }
    assert!((300..2700).contains(&planned), "{planned}");
}
