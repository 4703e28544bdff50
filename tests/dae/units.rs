//! Several compute units, and what they share.

use gatesmith::designs::dae::{Dae, DaeError, Depths, Launch, Outcome};
use gatesmith::designs::memory::Timing;
use gatesmith::kernel::{Kernel, Source};
use gatesmith::numbers::{Element, Numbers};
use gatesmith::prelude::*;
use gatesmith::synth::Family;

use crate::support::{
    Case, compile, example, file_of, floats, in_checkout, integers, native, verilator,
    whole_numbers, zeros,
};

const LOCKS: [&str; 5] = ["SPIN", "BACKOFF", "TICKET_BACKOFF", "TICKET_SLEEP", "QUEUE"];

fn design(kernel: &Kernel, units: u32) -> Dae {
    let design = Dae::new(kernel, Depths::All(8)).unwrap().with_bus_bits(64).unwrap();
    design.with_units(units).unwrap()
}

fn run(case: &Case, units: u32) -> Result<Outcome, DaeError> {
    native(Timing::Fixed(5)).run(&design(&case.kernel, units), &case.launch())
}

#[track_caller]
fn agrees(case: &Case, units: u32) -> u64 {
    case.check_passes_for(&design(&case.kernel, units).shaping());
    let outcome = run(case, units).unwrap();
    assert_eq!(case.difference(&case.in_oclgrind(), &outcome), None, "{units} units");
    outcome.cycles
}

fn with_source(text: &str, global: &[u32], arguments: &[&str], check: impl Fn(Case)) {
    let (_folder, path) = file_of("k.cl", text);
    check(Case::new(&path, "k", global, arguments));
}

#[test]
fn any_number_of_units_shares_any_number_of_work_items() {
    for (items, units) in [(1, 4), (7, 3), (9, 8), (40, 2)] {
        let arguments = ["2", &floats(50), &floats(50), &zeros(50)];
        let case = Case::new(&example("saxpy.cl"), "saxpy", &[items], &arguments);
        agrees(&Case { offset: vec![5], ..case }, units);
    }
}

#[test]
fn units_take_whole_groups_with_local_memory_of_their_own() {
    let own = |name, global: &[u32], arguments: &[&str]| {
        Case::new(&in_checkout("tests/dae/groups.cl"), name, global, arguments)
    };
    let arguments = ["6", &integers(36, -9..9), &integers(36, -99..99), &zeros(36)];
    agrees(&own("tiled_product", &[6, 6], &arguments).in_groups(&[3, 3]), 3);
    agrees(&own("identities", &[4, 3, 5], &[&zeros(180)]).in_groups(&[2, 3, 1]), 2);
    let histogram = own("local_histogram", &[50], &[&integers(50, 0..256), &zeros(4)]);
    agrees(&histogram.in_groups(&[10]), 4);
}

#[test]
fn units_divide_the_time_of_work_that_the_bus_does_not_limit() {
    let source = "kernel void k(global uint *y) {
        uint x = get_global_id(0);
        for (int i = 0; i < 50; i++) x = x * 1664525 + (x >> 7);
        y[get_global_id(0)] = x;
    }";
    with_source(source, &[32], &[&zeros(32)], |case| {
        let (one, four) = (agrees(&case, 1), agrees(&case, 4));
        assert!(four * 35 < one * 10, "{four} cycles against {one}");
    });
}

#[test]
fn every_atomic_operation_is_whole() {
    let source = "kernel void k(global const int *x, global int *y) {
        int i = get_global_id(0), v = x[i];
        global uint *u = (global uint *)y;
        atomic_add(y, v), atomic_sub(y + 1, v), atomic_inc(y + 2), atomic_dec(y + 3);
        atomic_min(y + 4, v), atomic_max(y + 5, v), atomic_min(u + 6, v), atomic_max(u + 7, v);
        atomic_and(y + 8, v | 0x7ff0), atomic_or(y + 9, v & 0x111), atomic_xor(y + 10, v);
        atomic_add(y + 11, atomic_xchg(y + 12 + i, v));
        if (v & 1) atomic_add(y + 11, atomic_cmpxchg(y + 12 + i, v, 7));
    }";
    let arguments = [&integers(12, -99_999..99_999)[..], &integers(24, -999..999)];
    with_source(source, &[12], &arguments, |case| _ = agrees(&case, 3));
}

#[test]
fn a_sum_of_floats_by_compare_and_swap_loses_no_term() {
    let source = "kernel void k(volatile global uint *sum) {
        uint old;
        do old = *sum;
        while (atomic_cmpxchg(sum, old, as_uint(as_float(old) + get_global_id(0))) != old);
    }";
    with_source(source, &[12], &["0"], |case| _ = agrees(&case, 4));
}

#[test]
fn one_group_can_wait_for_a_later_one() {
    let source = "kernel void k(volatile global int *flag, global int *box, global long *out) {
        if (get_global_id(0) == 1) {
            box[0] = 6, box[1] = 7;
            mem_fence(CLK_GLOBAL_MEM_FENCE);
            *flag = 1;
        } else {
            while (!*flag);
            *out = box[0] * box[1];
        }
    }";
    with_source(source, &[2], &["0", "0 0", "0"], |case| {
        assert_eq!(whole_numbers(&run(&case, 2).unwrap(), "out"), [42]);
        let alone = native(Timing::Fixed(5)).most_cycles(2000);
        let outcome = alone.run(&design(&case.kernel, 1), &case.launch());
        assert!(matches!(outcome, Err(DaeError::Unfinished(_))), "{outcome:?}");
    });
}

fn mutex(source: Source, kind: &str) -> Kernel {
    source.define(kind).kernel("count").read().unwrap().with_local_size(&[2]).unwrap()
}

/// Eight groups take the lock three times each.
fn contention() -> Launch {
    let words = |count| Numbers::zeros(Element::U32, count).unwrap();
    let launch = Launch::default().global_size(&[16]).scalar("rounds", 3);
    launch.buffer("words", words(32)).buffer("counter", words(1))
}

#[test]
fn a_counter_is_exact_under_each_lock_on_eight_units() {
    for (kind, mhz) in LOCKS.into_iter().zip([None, Some(75.0)].into_iter().cycle()) {
        let kernel = mutex(Source::new(example("mutex.cl")), kind);
        for units in [1, 8] {
            let design = design(&kernel, units);
            let design =
                mhz.into_iter().fold(design, |it, mhz| it.for_clock(Family::Ecp5, mhz).unwrap());
            let testbed = if kind == "QUEUE" && units > 1 { verilator } else { native };
            let outcome = testbed(Timing::Fixed(2)).run(&design, &contention()).unwrap();
            assert_eq!(whole_numbers(&outcome, "counter"), [24], "{kind} on {units}");
        }
    }
}

#[test]
fn a_faulty_lock_is_caught() {
    let with_fault = |right: &str, wrong: &str, kind| {
        let text = std::fs::read_to_string(example("mutex.cl")).unwrap();
        assert!(text.contains(right));
        // The search for races passes over this, and so leaves the fault to the hardware.
        let text = text.replace("__global uint *counter", "volatile __global uint *counter");
        let (_folder, path) = file_of("mutex.cl", text.replace(right, wrong));
        native(Timing::Fixed(2)).run(&design(&mutex(Source::new(path), kind), 8), &contention())
    };
    let lost = with_fault("while (atomic_xchg(words, 1))", "while (atomic_xchg(words, 0))", "SPIN");
    assert!(whole_numbers(&lost.unwrap(), "counter") < vec![24]);
    for (right, wrong, cause) in [
        ("gatesmith_lock(0)", "gatesmith_lock(1)", "releases lock 0 only if it holds it"),
        ("gatesmith_unlock(0)", "", "takes lock 0 only if it does not hold it"),
    ] {
        let error = with_fault(right, wrong, "QUEUE").unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_race_is_refused_at_its_line_but_equal_stores_are_none() {
    let histogram =
        |samples| Case::new(&example("histogram.cl"), "histogram", &[4], &[samples, "0 0 0"]);
    agrees(&histogram("1 1 2 0"), 2);
    let error = run(&histogram("1 2 1 0"), 2).unwrap_err().to_string();
    assert!(error.contains("histogram.cl:4: two units touch one element of `bins`"), "{error}");
    for (stored, is_race) in [("1", false), ("get_global_id(0) / 2", true)] {
        let source =
            format!("kernel void k(global int *y) {{ y[get_global_id(0) % 2] = {stored}; }}");
        with_source(&source, &[4], &["0 0"], |case| assert_eq!(run(&case, 2).is_err(), is_race));
    }
}

#[test]
fn a_race_is_refused_beside_fences_atomics_and_locks() {
    for body in [
        "y[0] += g; mem_fence(CLK_GLOBAL_MEM_FENCE);",
        "atomic_inc(y); y[1] += g;",
        "gatesmith_lock(0); gatesmith_unlock(0); y[0] += g; gatesmith_lock(0); gatesmith_unlock(0);",
        "gatesmith_lock(g / 2 & 1); y[0] += g; gatesmith_unlock(g / 2 & 1);",
        "if (g == 0) y[1] = y[0]; y[0] = 1;",
    ] {
        with_source(&locking(body), &[4], &["0 0"], |case| {
            let error = run(&case, 2).expect_err(body).to_string();
            assert!(error.contains("two units touch"), "{body}: {error}");
        });
    }
}

fn locking(body: &str) -> String {
    format!(
        "void gatesmith_lock(int), gatesmith_unlock(int);
        kernel void k(global int *y) {{ int g = get_global_id(0); {body} }}"
    )
}

#[test]
fn a_lock_is_chosen_at_run_time() {
    let body = "gatesmith_lock(g & 1); y[g & 1] += g; gatesmith_unlock(g & 1);";
    with_source(&locking(body), &[12], &["0 0"], |case| {
        assert_eq!(whole_numbers(&run(&case, 3).unwrap(), "y"), [30, 36]);
    });
}

#[test]
fn the_last_group_to_end_sees_what_the_others_have_stored() {
    let source = "kernel void k(volatile global int *parts, global int *ended, global int *sum) {
        int group = get_group_id(0), part = 0;
        for (int i = 0; i < (group ? 1 : 50); i++) part = part * 3 % 1001 + 1;
        parts[group] = part;
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (atomic_inc(ended) == 1) *sum = parts[0] + parts[1];
    }";
    with_source(source, &[2], &["0 0", "0", "0"], |case| _ = agrees(&case.in_groups(&[1]), 2));
}

#[test]
fn a_wait_may_go_through_local_memory() {
    let source = "kernel void k(volatile global int *turn, volatile global int *x) {
        local int go;
        int group = get_group_id(0), is_first = get_local_id(0) == 0;
        do {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (is_first) go = *turn == group;
            barrier(CLK_LOCAL_MEM_FENCE);
        } while (!go);
        if (is_first) {
            int own = *x;
            for (int i = 0; i < (group ? 1 : 50); i++) own = own * 3 % 1001 + 1;
            *x = own, *turn = group + 1;
        }
    }";
    with_source(source, &[4], &["0", "0"], |case| {
        assert_eq!(whole_numbers(&run(&case.in_groups(&[2]), 2).unwrap(), "x"), [650]);
    });
}

#[test]
fn the_test_of_several_units_takes_a_case_whose_result_is_fixed() {
    let append = "kernel void k(global uint *count, global int *list) {
        list[atomic_inc(count)] = get_global_id(0) + 1;
    }";
    let histogram = Source::new(example("histogram.cl")).read().unwrap();
    let locked = mutex(Source::new(example("mutex.cl")), "QUEUE");
    for kernel in [compile("k.cl", append), histogram, locked] {
        let design = design(&kernel, 2);
        let circuit = elaborate(&design).unwrap();
        let mut sim = Sim::new(&circuit, Engine::Native).unwrap();
        design.test(&mut sim, circuit.io()).unwrap();
        assert_eq!(design.warnings(), [""; 0]);
    }
}

#[test]
fn what_cannot_be_shared_out_is_refused() {
    let id = "get_global_id(0)";
    for (body, cause) in [
        ("*y = 1;".to_owned(), "a single task"),
        (format!("y[{id}] = 1; barrier(CLK_GLOBAL_MEM_FENCE);"), "unless `.local` is given"),
        (format!("\natom_add(y, {id});"), "k.cl:2: `.units` must be 1"),
        (format!("gatesmith_lock({id});"), "not plainly one of at most 64"),
    ] {
        let source =
            format!("void gatesmith_lock(int); kernel void k(global long *y) {{ {body} }}");
        let design = Dae::new(&compile("k.cl", &source), Depths::DEFAULT);
        let error = design.and_then(|it| it.with_units(2)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
