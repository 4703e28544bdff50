//! State machines, hierarchy, clock domains, streams and users' own Verilog.

use gatesmith::designs::stream::Fifo;
use gatesmith::prelude::*;

use crate::common::{Aby, aby, adhoc, assert_clean, start, verilog};

/// Checks the Verilog, and runs `test` on every engine.
fn on_every_engine<Io: Clone>(
    circuit: &Circuit<Io>,
    test: impl Fn(&mut Sim, Io) -> Result<(), SimError>,
) {
    assert_clean(circuit);
    for &engine in Engine::ALL {
        test(&mut start(circuit, engine), circuit.io()).unwrap_or_else(|e| panic!("{engine}: {e}"));
    }
}

#[test]
fn a_state_machine_keeps_its_names() {
    #[derive(Clone, Copy, State)]
    enum Seen {
        Nothing,
        One,
        OneZero,
    }
    #[named]
    fn detect_101(m: &Module, io: Aby) {
        let seen = m.state(Seen::Nothing);
        m.each_state(seen, |state| match state {
            Seen::One => seen.next(io.a.mux(Seen::One.lit(), Seen::OneZero)),
            Seen::Nothing | Seen::OneZero => seen.next(io.a.mux(Seen::One.lit(), Seen::Nothing)),
        });
        io.y.drive(seen.is(Seen::OneZero) & io.a);
    }
    let circuit = elaborate(&adhoc(aby(1, 0, 1), detect_101)).unwrap();
    let text = verilog(&circuit);
    assert!(text.contains("case (seen)") && text.contains("seen <= SEEN_ONE_ZERO;"), "{text}");
    on_every_engine(&circuit, |sim, io| {
        sim.reset()?;
        for (a, y) in [1, 0, 1, 0, 1, 1, 0, 0, 1].into_iter().zip([0, 0, 1, 0, 1, 0, 0, 0, 0]) {
            sim.poke(io.a, a).and(sim.expect(io.y, y)).and(sim.step())?;
        }
        Ok(())
    });
}

#[test]
fn the_first_arm_is_taken_and_the_last_assignment_wins() {
    let design = adhoc(aby(3, 1, 4), |m, io: Aby| {
        io.y.drive(15);
        m.switch(io.a).case(0, || io.y.drive(1)).cases([1, 2], || io.y.drive(2)).otherwise(|| {
            m.when(io.a.eq(3), || ()).elsewhen(io.a.lt(6), || io.y.drive(3));
        });
        m.when(io.b, || io.y.bit(3).drive(0));
    });
    on_every_engine(&elaborate(&design).unwrap(), |sim, io| {
        for (a, y) in [1, 2, 2, 15, 3, 3, 15, 15].into_iter().enumerate() {
            sim.poke(io.a, a).and(sim.poke(io.b, 0)).and(sim.expect(io.y, y))?;
            sim.poke(io.b, 1).and(sim.expect(io.y, y & 7))?;
        }
        Ok(())
    });
}

#[test]
fn equal_instances_share_a_module_and_others_do_not() {
    let design = adhoc(Pipe::of(bits(8), bits(8)), |m, io: Pipe<Sig>| {
        let depth = |index| if index == 100 { 3 } else { 2 };
        (0..256).fold(io.input, |words, index| words.fifo(m, depth(index))).feed(io.output);
    });
    let circuit = elaborate(&design).unwrap();
    let names: Vec<_> = circuit.verilog().into_iter().map(|file| file.name).collect();
    let fifos: Vec<_> = names.iter().filter(|name| name.contains("fifo")).collect();
    assert_eq!(fifos, ["adhoc_fifo.v", "adhoc_fifo_1.v"]);
    assert_eq!(Fifo::new(8, 2).name(), "fifo");
}

#[test]
fn streams_chain_across_clocks_and_lose_nothing() {
    let design = adhoc(Pipe::of(bits(8), bits(9)), |m, io: Pipe<Sig>| {
        let home = m.current_domain();
        let away = m.domain("away");
        let [left, right] = io.input.filter(|word| word.bit(0)).skid().fork();
        let there = right.cross(m, away, 3);
        let back = m.within(away, || there.map(|word| !word >> 4).stage().cross(m, home, 4));
        left.fifo(m, 5).join(back).map(|(a, b)| a.widening_add(b)).feed(io.output);
        io.output.assert_rules("output");
    });
    on_every_engine(&elaborate(&design).unwrap(), |sim, io| {
        sim.reset()?;
        let source = sim.source(io.input)?;
        let sink = sim.sink(io.output)?;
        sim.set_pause(source, 0.3)
            .and(sim.set_pause(sink, 0.5))
            .and(sim.send(source, 0..=255u8))?;
        let sums = (1..=255u32).step_by(2).map(|word| word + ((255 - word) >> 4));
        sim.expect_words(sink, sums)
    });
}

#[test]
fn merged_streams_take_turns() {
    let design = adhoc(Stream::of(bits(2)), |m, output: Stream<Sig>| {
        let offers: Vec<_> = (0..3).map(|id| Stream::new(lit(id, 2), lit(1, 1))).collect();
        Stream::merge(m, &offers).feed(output);
    });
    on_every_engine(&elaborate(&design).unwrap(), |sim, output| {
        sim.reset()?;
        let sink = sim.sink(output)?;
        sim.set_pause(sink, 0.5)?;
        sim.expect_words(sink, [0u8, 1, 2, 0, 1, 2])
    });
}

/// A design around `tests/fixtures/counter.v`, which `a` clears.
pub(crate) fn counting(counter: &External) -> impl Design<Io = Aby> {
    #[derive(Clone, Copy, Bundle)]
    struct Ports {
        #[input]
        clear: Sig,
        count: Sig,
    }
    adhoc(aby(1, 0, 8), move |m, io: Aby| {
        let ports = m.external(counter, Ports { clear: bit(), count: bits(8) });
        ports.clear.drive(io.a);
        io.y.drive(ports.count);
    })
}

#[test]
fn a_users_verilog_is_instantiated_with_its_parameters() {
    let counter = External::new("counter").source("tests/fixtures/counter.v");
    let circuit = elaborate(&counting(&counter.parameter("STEP", 3).clock("clock"))).unwrap();
    assert_clean(&circuit);
    for &engine in Engine::ALL {
        let mut sim = start(&circuit, engine);
        sim.run(5).and(sim.expect("y", 15)).unwrap();
        sim.poke("a", 1).and(sim.step()).and(sim.expect("y", 0)).unwrap();
    }
}

#[test]
fn a_missing_source_is_named() {
    let error = elaborate(&counting(&External::new("counter").source("nowhere.v"))).unwrap_err();
    assert!(error.to_string().contains("nowhere.v"), "{error}");
}
