//! Waveforms: enums by name, FST, and parts of a run.

use std::collections::BTreeMap;
use std::path::Path;

use fst_reader::{FstFilter, FstHierarchyEntry, FstReader, FstSignalValue};
use gatesmith::designs::stream::AsyncFifo;

use super::*;

#[derive(Clone, Copy, State)]
enum Gear {
    Park,
    Drive,
    Reverse,
}

#[derive(Clone, Copy, State)]
enum Lamp {
    Off,
    On,
}

#[derive(Clone, Copy, Bundle)]
struct Gearbox {
    #[input]
    lever: Enum<Gear>,
    #[input]
    switch: Sig,
    lamp: Enum<Lamp>,
}

#[named]
fn child(m: &Module, io: Gearbox) {
    let engaged = m.delay(io.lever);
    let engaged_name = m.delay(io.switch);
    let wanted = m.wire(Gear::shape());
    wanted.drive(engaged_name.mux(engaged, Gear::Reverse));
    io.lamp.drive(wanted.is(Gear::Drive).mux(Lamp::On, Lamp::Off));
}

#[test]
fn ports_wires_and_registers_have_names_beside_their_numbers() {
    let shape = Gearbox { lever: Gear::shape(), switch: bit(), lamp: Lamp::shape() };
    let top = adhoc(shape, |m, io: Gearbox| io.drive(m.instance(&adhoc(shape, child))));
    let circuit = elaborate(&top).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("wave.vcd");
    let mut sim = SimOptions::new(Engine::Native).vcd(&path).start(&circuit).unwrap();
    for lever in [1, 3, 0] {
        sim.poke("lever", lever).and(sim.poke("switch", 1)).and(sim.step()).unwrap();
    }
    sim.finish().unwrap();
    let wave = std::fs::read_to_string(path).unwrap();
    let values = |path: &str| {
        let changes = trace(&wave, &format!("adhoc.{path}"));
        changes.into_iter().map(|(_, value)| value).collect::<Vec<_>>()
    };
    assert_eq!(values("lever"), ["01", "11", "00"]);
    assert_eq!(values("lever_name"), ["Drive", "invalid(3)", "Park"]);
    assert_eq!(values("lamp_name"), ["Off", "On", "Off"]);
    assert_eq!(values("u_adhoc.lever_name"), values("lever_name"));
    assert_eq!(values("u_adhoc.wanted_name"), ["Reverse", "Drive", "invalid(3)", "Park"]);
    // The design has a net of the usual name.
    assert_eq!(values("u_adhoc.engaged_name"), ["0", "1"]);
    assert_eq!(values("u_adhoc.engaged_name_"), ["Park", "Drive", "invalid(3)", "Park"]);
}

#[test]
fn a_bit_that_an_enum_folds_into_is_no_enum() {
    let shape = Gearbox { lever: Gear::shape(), switch: bit(), lamp: Lamp::shape() };
    let design = adhoc(shape, |_, io: Gearbox| io.lamp.drive(io.switch.mux(Lamp::On, Lamp::Off)));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("wave.vcd");
    let options = SimOptions::new(Engine::Native).vcd(&path);
    options.start(&elaborate(&design).unwrap()).unwrap().finish().unwrap();
    let wave = std::fs::read_to_string(path).unwrap();
    assert!(wave.contains(" lamp_name ") && !wave.contains("switch_name"), "{wave}");
}

type Changes = Vec<(u64, String)>;

/// Each variable of an FST file by its path, with its changes as [`trace`] gives them.
fn read_fst(path: &Path) -> BTreeMap<String, Changes> {
    let file = std::io::BufReader::new(std::fs::File::open(path).unwrap());
    let mut reader = FstReader::open(file).unwrap();
    let tick = 10u64.pow((reader.get_header().timescale_exponent + 12) as u32);
    let mut scopes = Vec::new();
    let mut paths = Vec::new();
    let note = |entry| match entry {
        FstHierarchyEntry::Scope { name, .. } => scopes.push(name),
        FstHierarchyEntry::UpScope => _ = scopes.pop(),
        FstHierarchyEntry::Var { name, .. } => paths.push(format!("{}.{name}", scopes.join("."))),
        _ => {}
    };
    reader.read_hierarchy(note).unwrap();
    let mut changes = vec![Changes::new(); paths.len()];
    let read = reader.read_signals(&FstFilter::all(), |time, handle, value| {
        let FstSignalValue::String(digits) = value else { panic!("there are no reals") };
        let own = &mut changes[handle.get_index()];
        own.pop_if(|(last, _)| *last == time * tick);
        own.push((time * tick, String::from_utf8(digits.to_vec()).unwrap()));
        Ok::<(), ()>(())
    });
    read.unwrap();
    paths.into_iter().zip(changes).collect()
}

/// Runs a test with two clocks, and has `record` choose its waveform.
fn record_fifo(record: impl FnOnce(SimOptions) -> SimOptions) -> u64 {
    let design = AsyncFifo::new(70, 3);
    let circuit = elaborate(&design).unwrap();
    let mut sim = record(SimOptions::new(Engine::Native)).start(&circuit).unwrap();
    design.test(&mut sim, circuit.io()).unwrap();
    let cycles = sim.cycles();
    sim.finish().map(|()| cycles).unwrap()
}

#[test]
fn an_fst_file_has_what_the_vcd_has() {
    let folder = tempfile::tempdir().unwrap();
    let [vcd, fst] = ["wave.vcd", "wave.fst"].map(|name| folder.path().join(name));
    record_fifo(|options| options.vcd(&vcd));
    record_fifo(|options| options.fst(&fst));
    let text = std::fs::read_to_string(vcd).unwrap();
    let variables = read_fst(&fst);
    assert_eq!(variables.len(), text.matches("$var ").count());
    for (path, changes) in variables {
        assert_eq!(changes, trace(&text, &path), "{path}");
    }
    assert!(3 * fst.metadata().unwrap().len() < text.len() as u64);
}

#[test]
fn an_fst_file_has_names_as_characters() {
    let shape = Gearbox { lever: Gear::shape(), switch: bit(), lamp: Lamp::shape() };
    let circuit = elaborate(&adhoc(shape, child)).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("wave.fst");
    let mut sim = SimOptions::new(Engine::Native).fst(&path).start(&circuit).unwrap();
    [1, 3, 2].into_iter().try_for_each(|lever| sim.poke("lever", lever).and(sim.step())).unwrap();
    sim.finish().unwrap();
    let text = |(_, digits): &(u64, String)| {
        String::from_utf8(BigUint::parse_bytes(digits.as_bytes(), 2).unwrap().to_bytes_be())
    };
    let names =
        Result::<Vec<_>, _>::from_iter(read_fst(&path)["adhoc.lever_name"].iter().map(text));
    assert_eq!(names.unwrap(), ["Drive     ", "invalid(3)", "Reverse   "]);
}

#[test]
fn a_long_fst_file_has_many_blocks() {
    const CYCLES: u64 = 5000;
    let circuit = elaborate(&adhoc(aby(32768, 1, 1), |_, io: Aby| io.y.drive(io.b))).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("wave.fst");
    let mut sim = SimOptions::new(Engine::Native).fst(&path).start(&circuit).unwrap();
    (0..CYCLES).try_for_each(|cycle| sim.poke("a", cycle).and(sim.step())).unwrap();
    sim.finish().unwrap();
    let changes = &read_fst(&path)["adhoc.a"];
    let last_bits = |digits: &str| u64::from_str_radix(&digits[digits.len() - 20..], 2).unwrap();
    let found = changes.iter().map(|(time, digits)| (*time, last_bits(digits)));
    assert!(found.eq((0..CYCLES).map(|cycle| (10_000 * cycle, cycle))));
}

/// The changes from `start` on, with the value that held then.
fn changes_from(start: u64, changes: &Changes) -> Changes {
    let first = changes.partition_point(|(time, _)| *time <= start) - 1;
    changes[first..].iter().map(|(time, value)| (start.max(*time), value.clone())).collect()
}

#[test]
fn a_part_of_a_run_is_that_part_of_the_whole() {
    let folder = tempfile::tempdir().unwrap();
    let [whole, part] = ["whole.fst", "part.vcd"].map(|name| folder.path().join(name));
    let cycles = record_fifo(|options| options.fst(&whole));
    let whole = read_fst(&whole);
    let is_clock = |path: &&String| path.matches('.').count() == 1 && path.ends_with("clk");
    let rises = whole.keys().filter(is_clock).flat_map(|clock| &whole[clock]);
    let rises = rises.filter(|(_, level)| level == "1").map(|&(time, _)| time);
    let steps = Vec::from_iter(std::collections::BTreeSet::from_iter(rises));
    assert_eq!(steps.len() as u64, cycles);

    let all = u64::MAX;
    for (from, window, kept) in [(0, 7, 7), (0, all, cycles), (cycles - 20, all, 21), (30, 5, 5)] {
        record_fifo(|options| options.vcd(&part).wave_from(from).wave_window(window));
        let text = std::fs::read_to_string(&part).unwrap();
        for (path, changes) in &whole {
            let found = trace(&text, path);
            let start = found[0].0;
            assert_eq!(steps.iter().filter(|&&time| time > start).count() as u64, kept);
            assert!(found == changes_from(start, changes), "{path} from {from}, in {window}");
        }
    }
}

#[test]
fn a_window_ends_at_the_failure() {
    let design = adhoc(aby(1, 1, 20), |m, io: Aby| {
        let count = m.reg(bits(20)).init(0);
        count.next(count + 1);
        m.assert("it stays small", count.lt(50_000));
        io.y.drive(count);
    });
    let circuit = elaborate(&design).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("wave.fst");
    let options = SimOptions::new(Engine::Native).fst(&path);
    for options in [options.clone().wave_window(3), options.wave_from(49_998)] {
        options.start(&circuit).unwrap().run(1_000_000).unwrap_err();
        let changes = read_fst(&path).remove("adhoc.y").unwrap();
        let counts = changes.iter().filter_map(|(_, digits)| u64::from_str_radix(digits, 2).ok());
        assert_eq!(Vec::from_iter(counts), [49_997, 49_998, 49_999, 50_000]);
    }
}
