//! Names that every tool accepts.

use std::collections::hash_map::Entry;
use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

/// Verilator shortens longer names than about this, and a module's name is also its file's.
const LONGEST_NAME: usize = 100;

/// IEEE 1364-2005 and 1800-2017, Annex B of each.
const STANDARD_WORDS: &str = "\
    accept_on alias always always_comb always_ff always_latch and assert assign assume automatic \
    before begin bind bins binsof bit break buf bufif0 bufif1 byte case casex casez cell chandle \
    checker class clocking cmos config const constraint context continue cover covergroup \
    coverpoint cross deassign default defparam design disable dist do edge else end endcase \
    endchecker endclass endclocking endconfig endfunction endgenerate endgroup endinterface \
    endmodule endpackage endprimitive endprogram endproperty endsequence endspecify endtable \
    endtask enum event eventually expect export extends extern final first_match for force \
    foreach forever fork forkjoin function generate genvar global highz0 highz1 if iff ifnone \
    ignore_bins illegal_bins implements implies import incdir include initial inout input inside \
    instance int integer interconnect interface intersect join join_any join_none large let \
    liblist library local localparam logic longint macromodule matches medium modport module \
    nand negedge nettype new nexttime nmos nor noshowcancelled not notif0 notif1 null or output \
    package packed parameter pmos posedge primitive priority program property protected pull0 \
    pull1 pulldown pullup pulsestyle_ondetect pulsestyle_onevent pure rand randc randcase \
    randsequence rcmos real realtime ref reg reject_on release repeat restrict return rnmos \
    rpmos rtran rtranif0 rtranif1 s_always s_eventually s_nexttime s_until s_until_with scalared \
    sequence shortint shortreal showcancelled signed small soft solve specify specparam static \
    string strong strong0 strong1 struct super supply0 supply1 sync_accept_on sync_reject_on \
    table tagged task this throughout time timeprecision timeunit tran tranif0 tranif1 tri tri0 \
    tri1 triand trior trireg type typedef union unique unique0 unsigned until until_with untyped \
    use uwire var vectored virtual void wait wait_order wand weak weak0 weak1 while wildcard \
    wire with within wor xnor xor";

/// Icarus's own types, and the built-in classes and scopes that Verilator will not let be hidden.
const TOOL_WORDS: &str = "bool wone wreal mailbox process semaphore std TOP";

/// Legal in Verilog, but Verilator warns of a top-level port named so, for the sake of C++.
const CPP_WORDS: &str = "\
    NULL abort alignas alignof and_eq asm atomic_cancel atomic_commit atomic_noexcept auto \
    bit_vector bitand bitor catch cdecl char char16_t char32_t char8_t co_await co_return \
    co_yield compl complex concept const_cast const_iterator const_reference consteval constexpr \
    constinit decltype delete deque double dynamic_cast explicit false far float friend goto \
    huge inline interrupt iterator list long map multimap multiset mutable namespace near \
    noexcept not_eq nullptr operator or_eq override pascal private public queue reference \
    reflexpr register reinterpret_cast requires sc_clock sc_in sc_inout sc_out sc_signal \
    sensitive sensitive_neg sensitive_pos set short sizeof stack static_assert static_cast \
    switch synchronized template thread_local throw transaction_safe transaction_safe_dynamic \
    true try type_info typeid typename uint16_t uint32_t uint8_t using vector volatile wchar_t \
    xor_eq";

pub(crate) fn is_keyword(name: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| STANDARD_WORDS.split(' ').chain(TOOL_WORDS.split(' ')).collect());
    WORDS.contains(name)
}

pub(crate) fn is_cpp_word(name: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| CPP_WORDS.split(' ').collect());
    WORDS.contains(name)
}

pub(crate) fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Whether `name` can be written at all, if need be escaped.
pub(crate) fn is_printable_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_graphic() && c != '`' && c != '"')
}

/// A name that is not ours to change, escaped if it has to be.
pub(crate) fn escaped(name: &str) -> String {
    if is_identifier(name) && !is_keyword(name) { name.to_owned() } else { format!("\\{name} ") }
}

/// Why a port cannot have this name.
pub fn port_name_fault(name: &str) -> Option<&'static str> {
    if !is_identifier(name) {
        Some("is not made of ASCII letters, digits and underscores, with no digit first")
    } else if is_keyword(name) {
        Some("is reserved in Verilog or SystemVerilog")
    } else {
        (name.len() > LONGEST_NAME + 20).then_some("is too long")
    }
}

/// The legal name nearest to `wish`.
pub fn legalize(wish: &str) -> String {
    let words = wish.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let mut name = String::with_capacity(wish.len());
    for word in words.filter(|word| !word.is_empty()) {
        if !name.is_empty() {
            name.push('_');
        }
        name.push_str(word);
    }
    name.truncate(LONGEST_NAME);
    if name.is_empty() || name.starts_with(|c: char| c.is_ascii_digit()) {
        name.insert(0, 'n');
    }
    if is_keyword(&name) {
        name.push('_');
    }
    name
}

/// Hands out legal names, each once.
#[derive(Default)]
pub struct Namespace {
    /// Each name taken, with the next suffix to try on it.
    taken: FxHashMap<String, u32>,
}

impl Namespace {
    /// Marks `name` as taken, as it is.
    pub fn reserve(&mut self, name: &str) {
        self.take(name.to_owned());
    }

    fn take(&mut self, name: String) -> Option<String> {
        match self.taken.entry(name) {
            Entry::Vacant(free) => Some(free.insert_entry(1).key().clone()),
            Entry::Occupied(_) => None,
        }
    }

    /// The free name nearest to `wish`.
    pub fn claim(&mut self, wish: &str) -> String {
        let stem = legalize(wish);
        let mut candidate = stem.clone();
        loop {
            if let Some(name) = self.take(candidate) {
                return name;
            }
            let suffix = self.taken.entry(stem.clone()).or_default();
            candidate = format!("{stem}_{suffix}");
            *suffix += 1;
        }
    }

    /// A name for each wish. Equal wishes are numbered from zero, after the others are served.
    pub fn claim_all(&mut self, wishes: Vec<String>) -> Vec<String> {
        let mut counts: FxHashMap<&str, u32> = FxHashMap::default();
        for wish in &wishes {
            *counts.entry(wish).or_default() += 1;
        }
        let mut names = vec![String::new(); wishes.len()];
        let mut repeated = Vec::new();
        for (wish, name) in wishes.iter().zip(&mut names) {
            if counts[wish.as_str()] == 1 {
                *name = self.claim(wish);
            } else {
                repeated.push((wish, name));
            }
        }
        let mut next_numbers: FxHashMap<&str, u32> = FxHashMap::default();
        for (wish, name) in repeated {
            let number = next_numbers.entry(wish).or_default();
            *name = self.claim(&format!("{wish}_{number}"));
            *number += 1;
        }
        names
    }
}
