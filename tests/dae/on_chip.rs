//! Memory on chip and shared operators, against the same source on the CPU.

use gatesmith::designs::dae::{Dae, Depths, Launch};
use gatesmith::designs::memory::Timing;
use gatesmith::kernel::Source;

use crate::groups::failure;
use crate::kernels::agrees_with;
use crate::support::{
    Case, compile, file_of, floats, in_checkout, integers, list, native, refusal, results, zeros,
};

fn own(name: &str, arguments: &[&str]) -> Case {
    Case::new(&in_checkout("tests/dae/on_chip.c"), name, &[], arguments)
}

fn agrees(name: &str, arguments: &[&str]) {
    let case = own(name, arguments);
    agrees_with(&case, &case.on_cpu());
}

#[test]
fn a_private_array_with_computed_indices() {
    agrees("counting_sort", &["40", &integers(40, 0..256), &zeros(40)]);
}

#[test]
fn what_is_read_on_chip_steers_the_access_units() {
    agrees("depth_first", &["3 1  0 2  0 0  4 5  0 0  6 0  0 0", &zeros(7)]);
}

#[test]
fn tables_of_every_size_and_of_pointers() {
    agrees("tables", &["12", &integers(12, 0..1 << 32), &zeros(12)]);
}

#[test]
fn accesses_of_several_widths_copies_and_structs_by_value() {
    agrees("widths", &["3", &integers(18, -99..99), &integers(6, 0..99), &zeros(6)]);
}

#[test]
fn pointers_chosen_among_buffers_and_arrays() {
    agrees(
        "chosen_pointers",
        &["30", &integers(4, 0..99), &integers(8, 0..99), &integers(30, 0..32)],
    );
}

#[test]
fn reads_take_turns_at_a_port() {
    agrees("crowded", &[&integers(24, 0..999), &zeros(22)]);
}

#[test]
fn rare_divisions_share_a_divider() {
    let arguments = ["6", "1.5", "-7", &floats(6), &zeros(6)];
    agrees("divisions", &arguments);
    let design = Dae::new(&own("divisions", &arguments).kernel, Depths::DEFAULT).unwrap();
    let files = gatesmith::prelude::elaborate(&design).unwrap().verilog();
    let unit = files.iter().find(|file| file.name.contains("execute_unit")).unwrap();
    assert_eq!(String::from_utf8_lossy(&unit.contents).matches("_float_divide ").count(), 2);
}

const COUNTER: &str = "int total = 100;
    int k(int step) { static int recent[3] = {1, 2}, at; total += recent[at]; recent[at] = step;
        at = (at + 1) % 3; return total; }";

#[test]
fn globals_and_statics_last_from_run_to_run() {
    let kernel = compile("k.c", COUNTER);
    assert_eq!(kernel.warnings(), [""; 0]);
    let testbed = native(Timing::Fixed(2));
    let mut session = testbed.session(&Dae::new(&kernel, Depths::DEFAULT).unwrap());
    let mut run =
        |step| session.run(&Launch::default().scalar("step", step)).unwrap().result.unwrap();
    assert_eq!(list([10, 20, 30, 0, 0].map(&mut run)), "101 103 103 113 133");
    let tuning = testbed.tune(&kernel, &Launch::default().scalar("step", 5), |_| {}).unwrap();
    assert_eq!(tuning.outcome.result, Some(101));
}

#[test]
fn a_global_that_looks_meant_for_the_host_is_warned_of() {
    let kernel = compile("k.c", "int in[4], out[4]; void k(int i) { out[i] = in[i]; }");
    let warnings = kernel.warnings().concat();
    for name in ["in", "out"] {
        assert!(warnings.contains(&format!("the variable `{name}` is on chip")), "{warnings}");
    }
}

#[test]
fn an_index_outside_an_array_fails_the_simulation_at_its_line() {
    let source = "static const int table[3] = {4, 5, 6};
        void k(int i, int j, int t, int *y) { int own[5] = {0};
            own[i] = 7;
            *y = own[j];
            *y += table[t]; }";
    assert_eq!(results("k.c", source, &[], &["4", "4", "2", "0"]), "13");
    let (_folder, path) = file_of("k.c", source);
    for (arguments, cause) in [
        (["5", "0", "0", "0"], "k.c:3: a store to `own` is outside"),
        (["0", "-1", "0", "0"], "k.c:4: a load from `own` is outside"),
        (["0", "1073741824", "0", "0"], "k.c:4: a load from `own` is outside"),
        (["0", "0", "3", "0"], "k.c:5: a load from `table` is outside"),
    ] {
        let error = failure(&Case::new(&path, "k", &[], &arguments));
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn what_has_no_hardware_is_refused_all_at_once() {
    let source = "void *malloc(unsigned long); extern int elsewhere; int huge[5000000];
        int twice(int n) { return n < 2 ? n : twice(n - 1) * twice(n - 2) + 1; }
        void k(int n, int **rows, int *y) {
            int *heap = malloc(4 * n), varying[n];
            for (int i = 0; i < n; i++) heap[i] = varying[i] = y[i];
            y[0] = twice(n) + heap[y[1]] + varying[y[2]];
            y[1] = elsewhere + huge[n]++;
            y[2] = rows[0][1];
            y[3] = rows[1][0];
        }";
    let refusal = refusal("k.c", source);
    for cause in [
        "k.c:2: recursion",
        "k.c:4: a call of `malloc`",
        "k.c:4: an array whose size is known only at run time",
        "k.c:7: the variable `elsewhere`, which no file defines",
        "k.c:7: `huge`, which is over the 16 MiB",
        "k.c:8: a pointer that is loaded from a buffer",
        "k.c:9: a pointer that is loaded from a buffer",
    ] {
        assert!(refusal.contains(cause), "{cause}: {refusal}");
    }
    let image = "kernel void k(read_only image2d_t image, sampler_t how, global float *y) {
        *y = read_imagef(image, how, (int2)(0, 0)).x; }";
    assert!(crate::support::refusal("k.cl", image).contains("k.cl:2: a call of `read_imagef`"));
}

#[test]
fn the_passes_are_shown_as_text() {
    let kernel = Source::new(in_checkout("tests/dae/on_chip.c")).kernel("tables").read().unwrap();
    let texts: Vec<_> =
        kernel.stages(&Default::default()).iter().map(|(_, graph)| graph.to_string()).collect();
    let count = |stage: usize, what| texts[stage].matches(what).count();
    assert!(count(1, "Read(") == 0 && count(2, "Read(") > 0 && count(2, "Check(") == 0);
    assert!(
        count(3, "`large` is outside") == 2 && count(3, "Lookup(") == 0 && count(4, "Lookup(") > 0
    );
}
