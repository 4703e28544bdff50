//! Work-groups, barriers, local memory and vectors, against Oclgrind.

use gatesmith::designs::dae::{Dae, Depths};
use gatesmith::designs::memory::Timing;
use gatesmith::prelude::*;

use crate::kernels::agrees_with;
use crate::support::{
    Case, example, file_of, floats, in_checkout, integers, native, verilator, zeros,
};

fn own(name: &str, global: &[u32], arguments: &[&str]) -> Case {
    Case::new(&in_checkout("tests/dae/groups.cl"), name, global, arguments)
}

fn agrees(case: &Case) {
    agrees_with(case, &case.in_oclgrind());
}

fn tree_sum(room: usize) -> Case {
    let arguments = [floats(24), zeros(room), zeros(3)];
    Case::new(&example("reduce.cl"), "reduce", &[24], &arguments).in_groups(&[8])
}

#[test]
fn ids_in_three_dimensions_with_offsets() {
    let case = own("identities", &[4, 3, 2], &[&zeros(72)]).in_groups(&[2, 3, 1]);
    agrees(&Case { offset: vec![5, 0, 70], ..case });
    agrees(&own("identities", &[3, 2], &[&zeros(18)]));
}

#[test]
fn a_barrier_in_a_loop_and_local_memory_that_is_passed() {
    agrees(&tree_sum(8));
}

#[test]
fn tiles_and_a_sum_that_outlasts_barriers() {
    let arguments = ["6", &integers(36, -9..9), &integers(36, -99..99), &zeros(36)];
    agrees(&own("tiled_product", &[6, 6], &arguments).in_groups(&[3, 3]));
}

#[test]
fn local_atomics() {
    agrees(&own("local_histogram", &[30], &[&integers(30, 0..256), &zeros(4)]).in_groups(&[10]));
}

#[test]
fn a_loop_whose_end_is_in_local_memory() {
    let case = own("odd_even_sort", &[16], &[&integers(16, -99..99), &zeros(2)]).in_groups(&[8]);
    let expected = case.in_oclgrind();
    agrees_with(&case, &expected);
    let as_verilog = case.run_on(&verilator(Timing::Dram), Depths::All(4));
    assert_eq!(case.difference(&expected, &as_verilog), None);
}

#[test]
fn a_private_array_outlasts_barriers_under_conditions() {
    agrees(&own("lasting", &[4, 2, 2], &[&integers(24, 3..20), &zeros(16)]).in_groups(&[2, 2, 2]));
}

#[test]
fn with_no_size_given_all_work_items_are_one_group() {
    agrees(&own("rotate_in_place", &[7], &["3", &integers(7, 0..999)]));
    let error = failure(&own("rotate_in_place", &[1025], &["1", &zeros(1025)]));
    assert!(error.contains("at most 1024 work-items; give `.local`"), "{error}");
}

#[test]
fn vectors_with_swizzles_by_value_and_across_a_barrier() {
    let arguments =
        ["1 -2 0.5 3", &floats(32), &integers(32, 0..256), &integers(16, 0..1 << 62), &zeros(32)];
    agrees(&own("vectors", &[8], &arguments).in_groups(&[4]));
}

#[test]
fn each_passes_its_own_test_which_runs_its_source() {
    let groups = in_checkout("tests/dae/groups.cl");
    for (file, name, local) in [
        (&example("reduce.cl"), "reduce", &[4][..]),
        (&groups, "lasting", &[2, 2, 2]),
        (&groups, "vectors", &[4]),
    ] {
        let source = gatesmith::kernel::Source::new(file);
        let kernel = source.kernel(name).read().unwrap().with_local_size(local).unwrap();
        let design = Dae::new(&kernel, Depths::All(2)).unwrap();
        let circuit = elaborate(&design).unwrap();
        let mut sim = SimOptions::new(Engine::Native).start(&circuit).unwrap();
        design.test(&mut sim, circuit.io()).unwrap();
        assert_eq!(design.warnings(), [""; 0], "{name}");
    }
}

/// Why the hardware's run fails.
pub(crate) fn failure(case: &Case) -> String {
    let design = Dae::new(&case.kernel, Depths::All(2)).unwrap();
    native(Timing::Fixed(2)).run(&design, &case.launch()).unwrap_err().to_string()
}

#[test]
fn an_uneven_barrier_fails_the_simulation_at_its_line() {
    for (control, cause) in [
        ("if (get_local_id(0) < y[0])", "k.cl:3: work-items reach this barrier unevenly"),
        ("if (get_local_id(1) != y[0] - 1)", "k.cl:3: work-items reach this barrier unevenly"),
        (
            "for (int i = 0, n = y[get_local_id(1)] & 7; i <= n; i++)",
            "k.cl:3: work-items leave the loop",
        ),
    ] {
        let source = format!(
            "kernel void k(global int *y) {{\n{control}\nbarrier(CLK_LOCAL_MEM_FENCE);\n}}"
        );
        let (_folder, path) = file_of("k.cl", source);
        let case = |y| Case::new(&path, "k", &[3, 2], &[y]).in_groups(&[3, 2]);
        let error = failure(&case("2 1"));
        assert!(error.contains(cause), "{error}");
        case("3 3").run(Depths::All(2), Timing::Fixed(2));
    }
}

#[test]
fn local_memory_is_as_large_as_the_host_says() {
    let error = failure(&tree_sum(7));
    assert!(error.contains("reduce.cl:5: a store to `parts` is outside"), "{error}");
    let case = tree_sum(8);
    let small = Case { kernel: case.kernel.with_local_bytes("parts", 28).unwrap(), ..case };
    assert!(failure(&small).contains("given 32 bytes, and the hardware has room for 28"));
}

#[test]
fn a_size_that_cannot_be_is_refused() {
    let kernel = own("tiled_product", &[3, 3], &["0"; 4]).kernel;
    for (sizes, cause) in
        [(&[3][..], "must be 3,3,1"), (&[0], "from 1 to"), (&[1; 4], "up to three")]
    {
        let error = kernel.with_local_size(sizes).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let case = Case { global: vec![20], ..tree_sum(8) };
    assert!(failure(&case).contains("20 is no multiple of 8"));
}
