//! Recurrences through computed subscripts, with few elements so that they often meet.

use gatesmith::designs::alu::Fabric;
use gatesmith::prelude::*;

use crate::loops::Case;
use crate::support::{agree, every_way};

const BODIES: [&str; 12] = [
    "h[a[i] & 3]++;",
    "h[a[i] & 1] = h[a[i] & 1] * 3 + b[i];",
    "h[a[i] & 3] = max(h[a[i] & 3], b[i]) - 1;",
    // Two subscripts, and a word that is only moved.
    "h[a[i] & 3] = h[b[i] & 3] + i;",
    "h[a[i] & 7] = h[b[i] & 7];",
    // The word or the subscript is the same in every iteration.
    "b[i] = h[a[i] & 3]; h[b[i] & 7] = s;",
    "h[s & 3] ^= h[s & 3] >> 1 ^ a[i];",
    // What was loaded or stored goes on to a later iteration, or to a subscript.
    "b[i] = s; s = h[a[i] & 3]; h[a[i] & 3] = s + 1;",
    "b[i] = s; s = h[a[i] & 3] += 5;",
    "s = h[s & 3]; h[s + i & 3] = a[i];",
    "if (b[i] > 0) h[a[i] & 3] += b[i];",
    "h[a[i] & 3]++; bytes[a[i] & 3] += 100;",
];

/// The loop runs again and again, from no iterations up.
fn nested(body: &str) -> Case {
    let heading = "int f(int s, int a[], int b[], int h[8], unsigned char bytes[4])";
    let loops = "for (int n = 0; n < 90; n++) for (int i = 0; i < n; i++)";
    Case::new(&format!("{heading} {{ {loops} {{ {body} }} return s; }}"), &[])
}

#[test]
fn they_agree_with_the_compiler_on_any_fabric() {
    let cached = Fabric::new(60, 4).unwrap().with_memory(128, 512).unwrap().with_dram(true);
    for fabric in [Fabric::default(), Fabric::new(40, 2).unwrap(), cached] {
        agree(&BODIES.map(nested), &every_way(&fabric)[2..3], &fabric, Engine::Native);
    }
}
