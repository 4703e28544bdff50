//! A recurrence through computed subscripts, as in `h[x[i]]++`, kept out of the memory.
//!
//! The load does not wait for the last few iterations' stores. It compares its address with
//! theirs, and takes the word of the latest that matches.

use gatesmith_frontend::loops::Opcode;

use super::carry::Carrier;
use super::{Action, Graph, Id};

/// A load that goes ahead of the stores of so many iterations.
#[derive(Debug, Clone, Copy)]
pub(super) struct Bypass {
    load: Id,
    iterations: i64,
}

impl Graph<'_> {
    /// The iterations whose stores an access goes ahead of.
    pub(super) fn bypassed(&self, access: Id) -> i64 {
        self.bypasses.iter().find(|it| it.load == access).map_or(0, |it| it.iterations)
    }
}

/// Gives a bypass to each array that the loop loads once and then stores once, by such subscripts.
pub(super) fn recent_stores(graph: &mut Graph, iterations: i64) -> Vec<Carrier> {
    if iterations == 0 {
        return Vec::new();
    }
    let accesses = graph.accesses();
    let mut carriers = Vec::new();
    for &(load, place) in &accesses {
        let of_array = accesses.iter().filter(|(_, other)| other.variable == place.variable);
        let [(first, _), (store, stored)] = Vec::from_iter(of_array.copied())[..] else { continue };
        let loads_then_stores = load == first && !graph.is_store(load) && graph.is_store(store);
        let are_computed = place.computed.is_some() && stored.computed.is_some();
        if loads_then_stores && are_computed {
            carriers.extend(add(graph, load, store, iterations));
        }
    }
    carriers
}

fn add(graph: &mut Graph, load: Id, store: Id, iterations: i64) -> Vec<Carrier> {
    let wanted = graph.nodes[load].inputs[0];
    let [Some(address), Some(word), _] = graph.nodes[store].inputs else {
        unreachable!("a computed store has an address and a word")
    };
    // The first iterations have none before them, and no subscript is negative.
    let nowhere = graph.constant(-1);
    let old_nodes = graph.nodes.len();
    let mut carriers = Vec::new();
    let mut latest = load;
    for distance in (1..=iterations as usize).rev() {
        let mut earlier = |from, giver| {
            let initial = vec![nowhere; distance];
            let node =
                graph.push(Action::Carried { from, initial, is_recurrence: true }, [None; 3]);
            carriers.push(Carrier { node, giver });
            Some(node)
        };
        let its_address = earlier(address, load);
        let its_word = earlier(word, store);
        let matches = graph.push(Action::Compute(Opcode::Equal), [wanted, its_address, None]);
        latest =
            graph.push(Action::Compute(Opcode::Select), [its_word, Some(latest), Some(matches)]);
    }
    redirect(graph, load, latest, old_nodes);
    graph.bypasses.push(Bypass { load, iterations });
    carriers
}

/// Gives whatever used `load` the `latest` word instead. The choices that lead to that, which
/// follow the `old_nodes`, keep the load itself.
fn redirect(graph: &mut Graph, load: Id, latest: Id, old_nodes: usize) {
    for node in &mut graph.nodes[..old_nodes] {
        for input in node.inputs.iter_mut().filter(|input| **input == Some(load)) {
            *input = Some(latest);
        }
    }
    for node in &mut graph.nodes {
        if let Action::Carried { from, .. } = &mut node.action
            && *from == load
        {
            *from = latest;
        }
    }
}
