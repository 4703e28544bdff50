//! Makes each access to a shared buffer one that goes to the memory by itself, if there are several
//! units. One unit shares nothing, and needs no fence or lock.

use super::rewrite::{Rewriter, rewrite};
use crate::kernel::graph::{Graph, Op, ROOT, Shared, Sharing, Site, Value};

pub(super) fn among(graph: &Graph, units: u32) -> Graph {
    let rule = if units > 1 { with_others } else { alone };
    Graph { units, ..rewrite(graph, rule) }
}

fn alone(rewriter: &mut Rewriter, value: Value) -> Option<Value> {
    let node = &rewriter.old[value];
    if let Op::Shared(_) = node.op {
        return Some(rewriter.new.truth(false));
    }
    let site = Site { sharing: None, ..node.site.as_deref()?.clone() };
    let mut inputs = rewriter.inputs(value);
    if node.op == Op::Load {
        inputs.truncate(2);
    }
    Some(rewriter.new.at_site(node.op, &inputs, node.width, site))
}

fn with_others(rewriter: &mut Rewriter, value: Value) -> Option<Value> {
    let graph = rewriter.old;
    let node = &graph[value];
    let site = node.site.as_deref()?;
    let (shared, width) = match (node.op, site.sharing) {
        (Op::Shared(Shared::Fence), _) if is_pause(graph, value) => return None,
        (Op::Shared(Shared::Fence), _) | (_, Some(Sharing::WriteBack)) => {
            return Some(rewriter.new.truth(false));
        }
        (Op::Shared(_), _) => return None,
        (_, None) => return alone(rewriter, value),
        (_, Some(Sharing::Fetch(atomic))) => {
            (Shared::Update(atomic.expect("any other was refused")), node.width)
        }
        (Op::Load, _) => (Shared::Load, node.width),
        _ => (Shared::Store, 0),
    };
    let inputs = rewriter.inputs(value);
    Some(rewriter.new.at_site(Op::Shared(shared), &inputs, width, site.clone()))
}

/// What is shared keeps its order anyway. So a fence matters only as all that a loop does, which is
/// how a kernel sleeps.
fn is_pause(graph: &Graph, fence: Value) -> bool {
    let scope = graph[fence].scope;
    let mut sites = graph.loops[scope].members.iter().filter_map(|&it| graph[it].site.as_ref());
    scope != ROOT && sites.all(|site| site.sharing.is_none())
}
