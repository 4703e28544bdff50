//! From a function of IR to a [`Kernel`].

use std::sync::Arc;

use gatesmith_tools::Location;

use super::access::{self, Address};
use super::graph::{Graph, MemoryKind, Op, Value};
use super::llvm::{self, Function, Slot, Token};
use super::lower::{self, Lowered};
use super::passes::{FOR_MEANING, FOR_SPEED, Shaping, WorkItems};
use super::{Access, Kernel, Parameter, groups, parameter, sums};
use crate::error::{Error, Result};

/// A kernel as its hardware has it.
#[derive(Debug)]
pub struct Shaped {
    /// After the last pass.
    pub graph: Graph,
    /// Its loads and stores, each with the number of the source's access that it comes from.
    pub channels: Vec<(usize, Access)>,
}

impl Kernel {
    pub(super) fn of(function: &Function) -> Result<Self> {
        let module = function.header.module;
        let whole_file = || Location::new(module.file, None);
        let place = function.header.source_line().unwrap_or_else(whole_file);

        let Lowered { graph, found } = lower::lower(function)?;
        let parameters = parameter::parameters(function, &graph, &found);
        let mut warnings = parameter::warnings(function, &parameters, &graph);
        warnings.extend(one_way_variables(&graph));
        if module.has_global("llvm.global_ctors") {
            warnings.push("the file's constructors are not run".to_owned());
        }
        let result = parameter::scalar(function, Slot::Result, &function.returns);
        let required_group = required_group(function, &place)?;
        let kernel = Self {
            name: llvm::unescape(function.name),
            returns: graph.result.and(result.element()),
            obstacles: found.obstacles,
            latitude: found.latitude,
            warnings: warnings.iter().map(|warning| format!("{place}: {warning}")).collect(),
            original: None,
            place,
            parameters,
            required_group,
            group: required_group,
            lowered: Arc::new(graph),
            range: WorkItems::default(),
            graph: Graph::default(),
            accesses: Vec::new(),
        };
        Ok(kernel.through_passes())
    }

    /// With all that follows from its lowered graph and its group.
    pub(super) fn through_passes(mut self) -> Self {
        self.range = WorkItems::of(&self.lowered, self.group);
        let graph = self.meaning(&Shaping::default());
        Self { accesses: accesses(&graph, &self.parameters), graph, ..self }
    }

    fn meaning(&self, shaping: &Shaping) -> Graph {
        let first = Graph::clone(&self.lowered);
        FOR_MEANING.iter().fold(first, |graph, pass| (pass.run)(&graph, self, shaping))
    }

    /// Its graph as it is lowered, and after each pass, under that's name.
    #[doc(hidden)]
    pub fn stages(&self, shaping: &Shaping) -> Vec<(&'static str, Graph)> {
        let mut stages = vec![("lower", Graph::clone(&self.lowered))];
        let for_speed = FOR_SPEED.into_iter().filter(|_| self.check_synthesizable().is_ok());
        for pass in FOR_MEANING.into_iter().chain(for_speed) {
            let (_, last) = &stages[stages.len() - 1];
            stages.push((pass.name, (pass.run)(last, self, shaping)));
        }
        stages
    }

    /// It must be synthesizable.
    #[doc(hidden)]
    pub fn shaped(&self, shaping: &Shaping) -> Shaped {
        let first = if shaping.units == 1 { self.graph.clone() } else { self.meaning(shaping) };
        let graph = FOR_SPEED.iter().fold(first, |graph, pass| (pass.run)(&graph, self, shaping));
        let with_source = |channel: Access| {
            let is_source =
                |it: &Access| self.graph.site(it.node).number == graph.site(channel.node).number;
            (
                self.accesses
                    .iter()
                    .position(is_source)
                    .expect("no pass makes an access of nothing"),
                channel,
            )
        };
        let channels = accesses(&graph, &self.parameters).into_iter().map(with_source).collect();
        Shaped { graph, channels }
    }
}

fn required_group(function: &Function, place: &Location) -> Result<Option<[u32; 3]>> {
    let Some(tokens) = function.required_group() else { return Ok(None) };
    let number =
        |token: &Token| if let Token::Word(word) = token { word.parse().ok() } else { None };
    let sizes: Option<Vec<u32>> = tokens.iter().map(number).collect();
    match sizes.filter(|sizes| sizes.len() == 3).as_deref().and_then(groups::checked) {
        None => {
            Err(Error::at(place.clone(), format!("reqd_work_group_size takes {}", groups::RULE)))
        }
        group => Ok(group),
    }
}

/// A global that a kernel only reads, or only writes, is most likely meant for the host.
fn one_way_variables(graph: &Graph) -> Vec<String> {
    let accesses = graph.accesses();
    let mut warnings = Vec::new();
    for (number, memory) in graph.memories.iter().enumerate() {
        let own =
            accesses.iter().filter(|&&access| graph.site(access).memories().any(|it| it == number));
        let (stores, loads): (Vec<Value>, Vec<Value>) =
            own.partition(|&&access| graph[access].op.writes());
        let consequence = match (memory.kind, loads.is_empty(), stores.is_empty()) {
            (MemoryKind::Static, false, true) => "keeps its first value",
            (MemoryKind::Static, true, false) => "is never read",
            _ => continue,
        };
        warnings.push(format!(
            "the variable `{}` is on chip, where no host reaches it, and so {consequence}; \
             a parameter can pass data",
            memory.name
        ));
    }
    warnings
}

/// A narrow counter has a stride too, though it may wrap.
fn accesses(graph: &Graph, parameters: &[Parameter]) -> Vec<Access> {
    let sums = sums::of_values(graph, u8::BITS);
    let loaded_within = access::loaded_within(graph);
    let access = |node: Value| {
        let index = graph[node].inputs[1].index();
        let address = Address { sum: &sums[index], loaded_within: loaded_within[index] };
        Access::new(graph, node, parameters, address)
    };
    let goes_to_memory = |&node: &Value| match graph[node].op {
        Op::Shared(shared) => shared.is_access(),
        op => matches!(op, Op::Load | Op::Store),
    };
    let mut nodes: Vec<_> = graph.members().filter(goes_to_memory).collect();
    nodes.sort_unstable();
    nodes.sort_by_key(|&node| graph.site(node).number);
    nodes.into_iter().map(access).collect()
}
