//! External modules, seen into.

use gatesmith::prelude::*;
use gatesmith::synth::{Exported, export};

use crate::common::{Aby, aby, adhoc, assert_has, start};

fn given(text: &str) -> External {
    External::new("given").source_text("given.v", text)
}

/// The error of `native`, which ends with that of the check by itself.
#[track_caller]
fn refusal<Io>(circuit: &Circuit<Io>) -> String {
    let error = Sim::new(circuit, Engine::Native).err().expect("it is refused").to_string();
    assert!(error.ends_with(&circuit.check_externals().unwrap_err().to_string()), "{error}");
    error
}

fn around(external: &External, io: Aby) -> Circuit<Aby> {
    elaborate(&adhoc(io, |m, io: Aby| io.drive(m.external(external, io)))).unwrap()
}

#[test]
fn it_runs_as_a_simulator_reads_it_with_its_headers_and_parameters() {
    let text = "`include \"step.vh\"
        module given #(parameter OFFSET = 0, parameter real GAIN = 1.0, parameter MODE = \"add\")
            (input clock, spare, input [7:0] a, output reg [7:0] y, output unread);
        localparam integer TIMES = GAIN * 2.0;
        `ifndef SYNTHESIS
        initial y = 50;
        `endif
        always @(posedge clock) if (OFFSET < 0 && MODE == \"a \\\"b\") y <= y + TIMES * a + `STEP;
        endmodule\n";
    let external = given(text).source_text("step.vh", "`define STEP 1\n").clock("clock");
    let external =
        external.parameter("OFFSET", -1).parameter("GAIN", 1.5).parameter("MODE", "a \"b");
    let circuit = around(&external, aby(8, 0, 8));
    for engine in [Engine::Native, Engine::Icarus] {
        let mut sim = start(&circuit, engine);
        sim.poke("a", 2).and(sim.run(3)).and(sim.expect("y", 71)).unwrap();
    }
    assert_eq!(export(&circuit, Exported::Outputs).unwrap().stats().latches, 8);
}

#[test]
fn its_ports_are_compared_with_those_declared() {
    for (ports, cause) in [
        (
            "input [7:0] a, output y",
            "port `a` of the external module `given` (u_given) is 8 bits wide",
        ),
        ("input a, input y", "is an input in its source, but is declared as an output"),
        ("input a, output z", "has no port `y`"),
    ] {
        let circuit = around(&given(&format!("module given({ports}); endmodule")), aby(1, 0, 1));
        assert_has(&refusal(&circuit), &[cause]);
    }
}

#[test]
fn what_cannot_be_imported_is_left_to_the_other_engines() {
    for (body, cause) in [
        ("assign #1 y = a;", "given.v:2: a delay"),
        ("reg r; always @(posedge a) r <= !r; assign y = r;", "given.v:1: `a` is a clock"),
        ("// synopsys translate_off\nassign y = a;\n// synopsys translate_on", "given.v:2: Yosys"),
    ] {
        let text = format!("module given(input a, output y);\n{body}\nendmodule");
        let error = refusal(&around(&given(&text), aby(1, 0, 1)));
        assert_has(&error, &["cannot run the external module `given`", "Verilator", cause]);
    }
    assert_has(&refusal(&around(&External::new("given"), aby(1, 0, 1))), &["has no source"]);
    let divider =
        given("module given(input c, output reg y); always @(posedge c) y <= !y; endmodule");
    let design = adhoc(bit(), |m, slow| {
        let half = m.external(&divider.clone().clock("c"), aby(0, 0, 1)).y;
        let toggle = m.within(m.derived_domain("half", half), || m.reg(bit()).init(0));
        toggle.next(!toggle);
        slow.drive(m.synchronize(toggle));
    });
    assert_has(&refusal(&elaborate(&design).unwrap()), &["makes the clock of the domain `half`"]);
}

#[test]
fn a_loop_through_it_is_found() {
    let fed_back = |body: &str| {
        let text = format!("module given(input clock, a, output reg y); {body} endmodule");
        let design = adhoc(bit(), |m, level| {
            let inner = m.external(&given(&text).clock("clock"), aby(1, 0, 1));
            inner.a.drive(!inner.y);
            level.drive(inner.y);
        });
        elaborate(&design).unwrap()
    };
    assert_has(&refusal(&fed_back("always @* y = a;")), &["combinational loop", "`u_given.a`"]);
    fed_back("always @(posedge clock) y <= a;").check_externals().unwrap();
}

#[derive(Clone, Copy, Bundle)]
struct Across {
    #[input]
    #[port(domain = "far")]
    a: Sig,
    y: Sig,
}

#[test]
fn a_port_in_the_wrong_domain_is_found() {
    let across = |body: &str, far: &str| {
        let text =
            format!("module given(input near, far, a, output reg y);\nreg r;\n{body}\nendmodule");
        let io = Across { a: bit(), y: bit() };
        let design = adhoc(io, |m, io: Across| {
            let external = given(&text).clock("near").clock_of("far", m.domain(far));
            io.drive(m.external(&external, io));
        });
        elaborate(&design)
    };
    let refused = |body| refusal(&across(body, "far").unwrap());
    let sampled = refused("always @(posedge near) y <= a;");
    assert_has(&sampled, &["given.v:3: the input `a` crosses to the domain of `near`"]);
    let driven = refused("always @(posedge far) y <= a;");
    assert_has(&driven, &["given.v:1: the output `y` follows `y` on `far`"]);
    let synchronised = across("always @(posedge near) {y, r} <= {r, a};", "far").unwrap();
    let mut sim = start(&synchronised, Engine::Native);
    sim.poke("a", 1).and(sim.run(4)).and(sim.expect("y", 1)).unwrap();
}
