//! Each kind's own test at other sizes, its Verilog, and the parameters that it refuses.

use gatesmith::designs::memory::PortShape;
use gatesmith::designs::sync::{Barrier, Location, Membench, Mutex, Placement, Semaphore};
use gatesmith::prelude::*;

use crate::common::{Emitted, assert_passes, gatesmith, printed};
use crate::{KINDS, passes_its_test};

#[test]
fn every_kind_passes_its_own_test_at_any_size_and_place() {
    let far = Placement::new(0xffff_ff80, PortShape::new(32, 512));
    for (clients, placement) in [(1, Placement::default()), (3, far), (9, Placement::default())] {
        for kind in KINDS {
            passes_its_test(&Mutex::new(kind, clients).placement(placement), Engine::Native);
        }
        for kind in [Location::OnChip, Location::Memory] {
            passes_its_test(&Barrier::new(kind, clients).placement(placement), Engine::Native);
            for count in [1, 3, 100] {
                let semaphore = Semaphore::new(kind, clients, count).placement(placement);
                passes_its_test(&semaphore, Engine::Native);
            }
        }
    }
}

#[test]
fn every_benchmark_reads_and_writes_what_it_should_over_axi() {
    for switches in 0..16 {
        let mut bench = Membench::new(3);
        [bench.atomic, bench.contended, bench.write, bench.task_parallel] =
            [1, 2, 4, 8].map(|bit| switches & bit != 0);
        bench.accesses = 20;
        passes_its_test(&bench, Engine::Native);
    }
}

#[test]
fn the_kinds_over_memory_are_clean_verilog_and_pass_in_icarus() {
    for design in [
        "mutex --kind spin --clients 1",
        "mutex --kind ticket-backoff --clients 3 --data-bits 64",
        "semaphore --kind memory",
        "barrier --kind memory --clients 5",
        "membench --atomic --contended --write --groups 2 --accesses 8",
    ] {
        let (_folder, emitted) = Emitted::of(design);
        emitted.is_clean();
        assert_passes(emitted.run_in_icarus());
    }
}

#[test]
fn bad_parameters_are_refused_with_their_cause() {
    for (arguments, cause) in [
        ("sim mutex --clients 0", "--clients"),
        ("sim mutex --kind queue --clients 1025", "1..=1024"),
        ("sim mutex --kind spin --clients 257", "1 to 256 clients"),
        ("sim mutex --kind backoff --min-backoff 9 --max-backoff 3", "min-backoff <= max-backoff"),
        ("sim mutex --kind spin --address 0x6", "multiple of 4"),
        ("sim barrier --kind memory --address-bits 12 --address 4092", "room"),
        ("sim semaphore --count 0", "--count"),
        ("sim atomics --slots 3", "power of two"),
        ("sim membench --address 32", "multiple of 64"),
        ("bench locks --memory fixed:0", "latency"),
        ("bench memory --clients 257 --no-area", "1 to 256 clients"),
        ("bench memory --clients 1 --accesses 0 --no-area", "accesses"),
    ] {
        let output = gatesmith(arguments, &[]);
        assert_eq!(output.status.code(), Some(2), "{arguments}: {}", printed(&output));
        assert!(printed(&output).contains(cause), "{arguments}: {}", printed(&output));
    }
}

#[test]
fn a_flag_that_the_kind_has_no_use_for_gets_a_warning() {
    for (arguments, flag, is_idle) in [
        ("mutex --kind queue --address 64", "--address", true),
        ("mutex --kind spin --min-backoff 2", "--min-backoff", true),
        ("semaphore --kind on-chip --data-bits 64", "--data-bits", true),
        ("barrier --kind on-chip --address-bits 16", "--address-bits", true),
        ("mutex --kind backoff --address 64 --min-backoff 2", "warning", false),
        ("barrier --kind memory --address 64", "warning", false),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let output = gatesmith(&format!("emit {arguments} --no-testbench -o"), &[folder.path()]);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && said.contains(flag) == is_idle, "{arguments}: {said}");
    }
}
