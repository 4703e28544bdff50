//! Scalar expansion: each iteration gets an element of its own in place of a shared scalar.

use indexmap::IndexMap;

use crate::loops::function::blocks;
use crate::loops::{Access, Affine, Function, Loop, Operand, Statement, Variable};

pub(crate) fn scalars(function: &mut Function, notes: &mut Vec<String>) {
    let statements = std::mem::take(&mut function.statements);
    let mut mentions = vec![0; function.variables.len()];
    let accesses = statements.iter().flat_map(Statement::accesses).map(|access| access.variable);
    for variable in accesses.chain(function.result) {
        mentions[variable] += 1;
    }
    let mut expander = Expander { variables: &mut function.variables, mentions, notes };
    function.statements = expander.within(&statements, 0);
}

struct Expander<'a> {
    variables: &'a mut Vec<Variable>,
    /// How often the whole function names each of its own variables.
    mentions: Vec<usize>,
    notes: &'a mut Vec<String>,
}

/// How a loop's body uses a scalar. Positions count its statements.
#[derive(Default)]
struct Usage {
    mentions: usize,
    first: usize,
    last: usize,
    first_read: Option<usize>,
    first_write: Option<usize>,
    last_write: usize,
}

/// The array that stands for a scalar.
struct Expansion {
    array: usize,
    first_write: usize,
    /// 1 if an iteration starts with the value that the one before left, in the element before.
    lead: i64,
}

/// A loop with its scalars expanded.
#[derive(Default)]
struct Expanded {
    /// The copies into the new arrays.
    before: Vec<Statement>,
    body: Vec<Statement>,
    /// The copies out of them.
    after: Vec<Statement>,
}

impl Usage {
    fn add(&mut self, position: usize, writes: bool) {
        self.mentions += 1;
        self.last = position;
        if writes {
            self.first_write.get_or_insert(position);
            self.last_write = position;
        } else {
            self.first_read.get_or_insert(position);
        }
    }
}

impl Expander<'_> {
    fn within(&mut self, statements: &[Statement], depth: usize) -> Vec<Statement> {
        let mut changed = Vec::new();
        for block in blocks(statements, depth) {
            if block[0].nest.len() == depth {
                changed.extend_from_slice(block);
            } else {
                let expanded = self.expand(block, depth);
                changed.extend(expanded.before);
                changed.extend(self.within(&expanded.body, depth + 1));
                changed.extend(expanded.after);
            }
        }
        changed
    }

    fn usages(&self, body: &[Statement]) -> IndexMap<usize, Usage> {
        let mut usages = IndexMap::new();
        for (position, statement) in body.iter().enumerate() {
            let loads = statement.loads().map(|access| (access.variable, false));
            for (variable, writes) in loads.chain([(statement.target.variable, true)]) {
                if !self.variables[variable].is_array {
                    let new = Usage { first: position, ..Usage::default() };
                    usages.entry(variable).or_insert(new).add(position, writes);
                }
            }
        }
        usages
    }

    /// Expands the scalars of the loop at `depth`.
    fn expand(&mut self, body: &[Statement], depth: usize) -> Expanded {
        let around = &body[0].nest[depth];
        let most_trips = body[0].most_trips(depth);
        let always_runs = body[0].span(around.trips).low > 0;
        let mut expanded = Expanded::default();
        let mut expansions = IndexMap::new();
        for (scalar, usage) in self.usages(body) {
            // The first write must happen in every iteration, and so not in an inner loop.
            let first_write = usage.first_write.filter(|&at| body[at].nest.len() == depth + 1);
            let Some(first_write) = first_write.filter(|_| usage.first < usage.last) else {
                continue;
            };
            let is_carried = usage.first_read.is_some_and(|read| read <= first_write);
            let is_needed_after = is_carried || usage.mentions < self.mentions[scalar];
            if most_trips < 2 || is_needed_after && !always_runs {
                continue;
            }
            let lead = i64::from(is_carried);
            let array = self.add_array(scalar, around, most_trips + lead);
            let element = |index| Access::affine(array, index);
            let shared = Access::scalar(scalar);
            if is_carried {
                expanded.before.push(copy(&body[usage.first], depth, element(0.into()), shared));
            }
            if is_needed_after {
                let last = element(around.trips.plus(lead - 1));
                expanded.after.push(copy(&body[usage.last_write], depth, shared, last));
            }
            expansions.insert(scalar, Expansion { array, first_write, lead });
        }
        expanded.body = rewritten(body, depth, &expansions);
        expanded
    }

    fn add_array(&mut self, scalar: usize, around: &Loop, length: i64) -> usize {
        let Loop { line, counter, .. } = around;
        let old = &self.variables[scalar].name;
        let name = format!("{old}_{counter}");
        self.notes.push(format!(
            "line {line}: expanded the scalar {old} into {name}[], an element for each {counter}"
        ));
        let length = Some(length);
        let element = self.variables[scalar].element;
        self.variables.push(Variable {
            name,
            is_array: true,
            is_parameter: false,
            length,
            element,
        });
        self.variables.len() - 1
    }
}

/// `target = source`, with the number and the line of `like`, in its outer `depth` loops.
fn copy(like: &Statement, depth: usize, target: Access, source: Access) -> Statement {
    Statement {
        nest: like.nest[..depth].to_vec(),
        target,
        operations: Vec::new(),
        value: Operand::Load(source),
        ..*like
    }
}

fn rewritten(
    body: &[Statement],
    depth: usize,
    expansions: &IndexMap<usize, Expansion>,
) -> Vec<Statement> {
    let mut body = body.to_vec();
    for (position, statement) in body.iter_mut().enumerate() {
        let rewrite = |access: &mut Access, writes: bool| {
            if let Some(&Expansion { array, first_write, lead }) = expansions.get(&access.variable)
            {
                let lead = if writes || position > first_write { lead } else { 0 };
                *access = Access::affine(array, Affine::counter(depth).plus(lead));
            }
        };
        rewrite(&mut statement.target, true);
        for operand in statement.operands_mut() {
            if let Operand::Load(access) = operand {
                rewrite(access, false);
            }
        }
    }
    body
}
