//! Words that go from one iteration to a later one in registers, and not through memory.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::aliasing::Meeting;
use super::bypass;
use super::{Action, Graph, Id, Node, Pipelined, Place};

/// Further than this, memory is as quick, and spares the registers.
const MOST_DISTANCE: i64 = 16;

/// An access whose word a load gets so many iterations later.
#[derive(Clone, Copy)]
struct Giver {
    access: Id,
    distance: i64,
}

/// A node that carries a value, and the access whose word or address that is.
#[derive(Clone, Copy)]
pub(super) struct Carrier {
    pub node: Id,
    pub giver: Id,
}

/// What the loop's stores do to a load.
enum Flow {
    Nothing,
    From(Giver),
    Unknown,
}

pub(super) fn across_iterations(graph: &mut Graph) {
    let Some(around) = graph.around else { return };
    let mut carriers = bypass::recent_stores(graph, around.bypassed);
    let accesses = graph.accesses();
    // The first values are loaded before the loop, so their iterations must exist.
    let least_trips = graph.sample.span(graph.sample.nest[around.depth].trips).low;
    let most_distance = least_trips.clamp(1, MOST_DISTANCE);
    let mut carried = Vec::new();
    for &(load, place) in &accesses {
        if graph.is_store(load) {
            continue;
        }
        match flow(graph, &accesses, load, place) {
            Flow::From(giver) if giver.distance <= most_distance => carried.push((load, giver)),
            Flow::From(_) | Flow::Unknown => {}
            Flow::Nothing => {
                graph.steady_loads.insert(load);
                let leader = leader(graph, &accesses, place, most_distance);
                carried.extend(leader.filter(|_| around.reuses_loads).map(|giver| (load, giver)));
            }
        }
    }
    for (load, giver) in carried {
        carry(graph, around, load, giver);
        carriers.push(Carrier { node: load, giver: giver.access });
    }
    separate_sources(graph, &carriers);
}

fn flow(graph: &Graph, accesses: &[(Id, Place)], load: Id, place: Place) -> Flow {
    let mut givers = Vec::new();
    for &(store, stored) in accesses.iter().filter(|&&(id, _)| graph.is_store(id)) {
        match graph.meeting(stored, place) {
            Meeting::Never | Meeting::After(..0) => {}
            Meeting::After(0) | Meeting::PerhapsAtOnce if load < store => {}
            Meeting::Always if load < store => givers.push(Giver { access: store, distance: 1 }),
            Meeting::After(distance @ 1..) => givers.push(Giver { access: store, distance }),
            _ => return Flow::Unknown,
        }
    }
    let latest = givers.into_iter().min_by_key(|giver| (giver.distance, Reverse(giver.access)));
    latest.map_or(Flow::Nothing, Flow::From)
}

/// The load that reaches `place` first, if it is near enough and the loop only reads the array.
fn leader(graph: &Graph, accesses: &[(Id, Place)], place: Place, most: i64) -> Option<Giver> {
    let mut givers = Vec::new();
    for &(access, other) in accesses.iter().filter(|(_, other)| other.variable == place.variable) {
        if graph.is_store(access) {
            return None;
        }
        if let Meeting::After(distance @ 1..) = graph.meeting(other, place) {
            givers.push(Giver { access, distance });
        }
    }
    givers.into_iter().max_by_key(|giver| giver.distance).filter(|giver| giver.distance <= most)
}

fn carry(graph: &mut Graph, around: Pipelined, load: Id, Giver { access, distance }: Giver) {
    let place = graph.place(load).expect("it is a load");
    let stride = graph.stride(place.index);
    let first_value = |iteration: i64| {
        let index = place.index.without(around.depth).plus(stride * iteration);
        let first = graph.shared(Action::Load(Place { index, ..place }), graph.nodes[load].inputs);
        graph.steady_loads.insert(first);
        first
    };
    let initial = (0..distance).map(first_value).collect();
    let stored = graph.nodes[access].inputs[1];
    let action = Action::Carried {
        from: stored.unwrap_or(access),
        initial,
        is_recurrence: stored.is_some(),
    };
    graph.nodes[load] = Node { action, inputs: [None; 3], site: None };
}

/// First values stand in for a source's earlier results. So each giver needs a source of its own,
/// which has a result in every iteration.
fn separate_sources(graph: &mut Graph, carriers: &[Carrier]) {
    let varies = graph.varying();
    let mut sources: FxHashMap<Id, Id> = FxHashMap::default();
    for &Carrier { node, giver } in carriers {
        let Action::Carried { from, .. } = graph.nodes[node].action else { continue };
        if !sources.contains_key(&giver) {
            let is_result =
                varies[from] && !matches!(graph.nodes[from].action, Action::Carried { .. });
            let is_free = is_result && !sources.values().any(|&taken| taken == from);
            let source =
                if is_free { from } else { graph.push(Action::Copy, [Some(from), None, None]) };
            sources.insert(giver, source);
        }
        if let Action::Carried { from, .. } = &mut graph.nodes[node].action {
            *from = sources[&giver];
        }
    }
}
