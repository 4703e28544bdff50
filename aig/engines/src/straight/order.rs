//! Orders a cycle's tasks so that few values are alive at once.

use gatesmith_frontend::aiger::plan::{Network, Node, Readers};

use super::Task;
use super::stays::{gaps, overflow};

/// A value's readers are followed if no more than so many are left.
const FEW_READERS: u32 = 8;
/// A value with more readers, such as an enable, says nothing of which belong together.
const MOST_READERS: usize = 64;

/// Every task of a cycle, in the order that spills least from `room` registers, of three that
/// suit different circuits.
pub(crate) fn tasks(network: &Network, room: usize) -> Vec<Task> {
    let graph = Graph::new(network);
    let own = Vec::from_iter(network.ops());
    let results = [&network.observed[..], &network.next_state].concat();
    let orders = [(&results, 64), (&own, 8), (&own, 0)].into_iter();
    let orders = orders.map(|(goals, detour)| Walk::new(&graph, detour).through(goals));
    let spills = |tasks: &Vec<Task>| overflow(&gaps(network, tasks), room).len();
    orders.min_by_key(spills).expect("there are orders")
}

struct Graph<'a> {
    network: &'a Network,
    readers: Readers,
    levels: Vec<u32>,
    /// What becomes of each node that is a result.
    outlets: Vec<Option<Task>>,
}

impl<'a> Graph<'a> {
    fn new(network: &'a Network) -> Self {
        let mut outlets = vec![None; network.size()];
        for (index, &node) in (0..).zip(&network.observed) {
            outlets[node as usize] = Some(Task::Observe(index));
        }
        for (index, &node) in (0..).zip(&network.next_state) {
            outlets[node as usize] = Some(Task::Commit(index));
        }
        Self { network, readers: network.readers(), levels: network.levels(), outlets }
    }
}

#[derive(Clone, Copy)]
struct Progress {
    is_known: bool,
    /// A task has made or read it.
    is_touched: bool,
    reads_left: u32,
}

/// Goes depth first to each goal, and on the way does whatever costs no register.
struct Walk<'a> {
    graph: &'a Graph<'a>,
    /// The most operations that are brought forward to reach the reader of a recent value.
    detour: usize,
    nodes: Vec<Progress>,
    /// Operations that may have come to cost no register.
    candidates: Vec<Node>,
    recent: Vec<Node>,
    tasks: Vec<Task>,
}

impl<'a> Walk<'a> {
    fn new(graph: &'a Graph, detour: usize) -> Self {
        let progress = |node| Progress {
            is_known: node < graph.network.ops().start,
            is_touched: false,
            reads_left: graph.readers.of(node).len() as u32,
        };
        let nodes = (0..graph.network.size() as Node).map(progress).collect();
        Self { graph, detour, nodes, candidates: Vec::new(), recent: Vec::new(), tasks: Vec::new() }
    }

    fn through(mut self, goals: &[Node]) -> Vec<Task> {
        for &goal in goals {
            self.reach(goal);
            while let Some(node) = self.recent.pop() {
                self.follow(node);
            }
        }
        self.tasks
    }

    fn is_known(&self, node: Node) -> bool {
        self.nodes[node as usize].is_known
    }

    fn missing_operands(&self, node: Node) -> impl Iterator<Item = Node> {
        self.graph.network.operands(node).filter(|&operand| !self.is_known(operand))
    }

    /// Computes what `goal` lacks, the deepest operand first.
    fn reach(&mut self, goal: Node) {
        if self.is_known(goal) {
            return;
        }
        let levels = &self.graph.levels;
        let mut path = vec![goal];
        while let Some(node) = path.pop() {
            if self.is_known(node) {
                continue;
            }
            match self.missing_operands(node).max_by_key(|&operand| levels[operand as usize]) {
                Some(operand) => path.extend([node, operand]),
                None => self.compute(node),
            }
            while let Some(candidate) = self.candidates.pop() {
                if self.is_free(candidate) {
                    self.compute(candidate);
                }
            }
        }
    }

    /// Finishes with a value while it is at hand, as far as its readers are near.
    fn follow(&mut self, node: Node) {
        let readers = self.graph.readers.of(node);
        let reads_left = self.nodes[node as usize].reads_left;
        if (1..=FEW_READERS).contains(&reads_left) && readers.len() <= MOST_READERS {
            for &reader in readers {
                if !self.is_known(reader) && self.is_near(reader) {
                    self.reach(reader);
                }
            }
        }
    }

    fn is_near(&self, goal: Node) -> bool {
        let mut cone = vec![goal];
        let mut visited = 0;
        while visited < cone.len() && cone.len() <= self.detour {
            for operand in self.missing_operands(cone[visited]) {
                if !cone.contains(&operand) {
                    cone.push(operand);
                }
            }
            visited += 1;
        }
        cone.len() <= self.detour
    }

    /// Whether an operation can be done now, and leaves no more values alive than there are.
    fn is_free(&self, node: Node) -> bool {
        if self.is_known(node) || self.missing_operands(node).next().is_some() {
            return false;
        }
        let mut before = 0;
        let mut after = u32::from(self.nodes[node as usize].reads_left > 0 || self.waits(node));
        for operand in self.graph.network.operands(node) {
            let Progress { is_touched, reads_left, .. } = self.nodes[operand as usize];
            before += u32::from(is_touched);
            after += u32::from(reads_left > 1);
        }
        after <= before
    }

    /// Whether it is the next state of a latch that some other operation has yet to read.
    fn waits(&self, node: Node) -> bool {
        let Graph { network, outlets, .. } = self.graph;
        let Some(Task::Commit(index)) = outlets[node as usize] else { return false };
        let latch = network.latches().start + index;
        let reads_it = network.operands(node).any(|operand| operand == latch);
        self.nodes[latch as usize].reads_left > u32::from(reads_it)
    }

    fn compute(&mut self, node: Node) {
        self.tasks.push(Task::Compute(node));
        if !self.waits(node) {
            self.tasks.extend(self.graph.outlets[node as usize]);
        }
        for operand in self.graph.network.operands(node) {
            self.read(operand);
        }
        self.nodes[node as usize].is_known = true;
        self.nodes[node as usize].is_touched = true;
        self.notice(node);
    }

    fn read(&mut self, node: Node) {
        let progress = &mut self.nodes[node as usize];
        let is_first = !std::mem::replace(&mut progress.is_touched, true);
        progress.reads_left -= 1;
        let reads_left = progress.reads_left;
        if is_first || reads_left == 1 {
            self.notice(node);
        }
        let network = self.graph.network;
        if reads_left == 0 && network.latches().contains(&node) {
            let index = node - network.latches().start;
            let next = network.next_state[index as usize];
            if self.is_known(next) {
                self.tasks.push(Task::Commit(index));
            } else {
                self.candidates.push(next);
            }
        }
    }

    fn notice(&mut self, node: Node) {
        self.candidates.extend(self.graph.readers.of(node));
        if self.detour > 0 {
            self.recent.push(node);
        }
    }
}
