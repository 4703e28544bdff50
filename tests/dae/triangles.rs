//! Nests whose loops end where those around them stand, and values that need few bits.

use gatesmith::designs::dae::Depths;
use gatesmith::designs::memory::Timing;
use gatesmith::kernel::Shaping;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::support::{Case, file_of, filled, integers, native, seeds};

fn agrees(text: &str, arguments: &[&str]) -> Case {
    println!("{text}");
    let (_folder, file) = file_of("k.c", text);
    let case = Case::new(&file, "k", &[], arguments);
    case.check_passes();
    let outcome = case.run_on(&native(Timing::Fixed(2)), Depths::All(4));
    assert_eq!(case.difference(&case.on_cpu(), &outcome), None);
    case
}

#[test]
fn a_sum_stays_in_a_register_only_if_no_term_is_that_element() {
    let is_promoted = |inner: &str| {
        let text = format!(
            "void k(long n, int once, unsigned *a) {{
                for (long i = 0; i < n; i++) {{ long j = 0; {inner} }} }}"
        );
        let case = agrees(&text, &["7", "1", &integers(16, 1..99)]);
        let stages = case.kernel.stages(&Shaping::default());
        let (_, graph) = &stages[stages.len() - 1];
        let mut writes = graph.accesses().into_iter().filter(|&it| graph[it].op.writes());
        writes.all(|write| !graph.is_innermost(graph[write].scope))
    };
    assert!(is_promoted("for (; j < i; j++) a[i] += 3 * a[j];"));
    assert!(is_promoted("for (j = i + 1; j < n; j++) a[i] += 3 * a[j];"));
    assert!(!is_promoted("for (; j <= i; j++) a[i] += 3 * a[j];"));
    assert!(!is_promoted("for (; j < i; j++) a[i] += 3 * a[j + 1];"));
    assert!(!is_promoted("for (j = i; j < n; j++) a[i] += 3 * a[j];"));
    // Its first iteration happens even where the loop would have none.
    assert!(!is_promoted("do a[i] += 3 * a[j], a[i] ^= a[j] >> 1; while (++j != i && !once);"));
}

#[test]
fn random_triangular_nests_agree_with_the_cpu() {
    const FIRSTS: &[&str] = &["0", "0", "1", "O", "O + 1"];
    const LIMITS: &[&str] = &["n", "O", "O", "O + 1", "O - 1"];
    const LOOPS: &[&str] = &["for (int C = F; C < L; C++)", "for (int C = L; C > F; C--)"];
    const INDICES: &[&str] = &["i", "j", "k", "k", "k + 1", "j + 1"];
    for seed in seeds(0..10) {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let [middle, inner] = [("j", &["i"][..]), ("k", &["i", "j"])].map(|(counter, outer)| {
            filled(random, LOOPS, |random, letter| match letter {
                'C' => counter.to_owned(),
                _ => filled(random, if letter == 'F' { FIRSTS } else { LIMITS }, |random, _| {
                    filled(random, outer, |_, _| String::new())
                }),
            })
        });
        let update = filled(random, &["a[i][j] += a[I][I] * a[I][I];"], |random, _| {
            filled(random, INDICES, |_, _| String::new())
        });
        let text = format!(
            "void k(int n, unsigned *all) {{ unsigned (*a)[12] = (void *)(all + 30);
                for (int i = 0; i < n; i++) {middle} {inner} {update} }}"
        );
        agrees(&text, &["6", &integers(200, 1..999)]);
    }
}

#[test]
fn an_average_of_bytes_is_divided_in_few_bits() {
    let text = "void k(const signed char *x, int *y) {
        for (int i = 0; i < 4; i++) {
            int sum = 0;
            for (int j = 0; j < 9; j++) sum += x[9 * i + j];
            y[i] = sum / 9 + sum % 7;
        } }";
    let extremes = ["-128 ".repeat(9), "127 ".repeat(9), integers(18, -128..128)].concat();
    let stages = agrees(text, &[&extremes, "0 0 0 0"]).kernel.stages(&Shaping::default());
    let (_, graph) = &stages[stages.len() - 1];
    let narrowed = graph.to_string();
    let division = narrowed.lines().find(|line| line.contains("Divide")).unwrap();
    assert!(division.contains("in 12 bits"), "{narrowed}");
}
