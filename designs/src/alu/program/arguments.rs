//! The arguments of a run, against what a program was compiled for.

use std::borrow::Cow;

use super::{Program, Variable};
use crate::alu::error::Result;
use crate::alu::{AluError, Sizes, Values};

impl Program {
    /// The variables whose values the caller gives.
    #[doc(hidden)]
    pub fn parameters(&self) -> impl Iterator<Item = &Variable> {
        self.variables().iter().filter(|variable| variable.is_parameter)
    }

    /// The sizes among `arguments`, and the length of each array up to any that is `declared`.
    fn sizes_of(&self, arguments: &Values, declared: &Sizes) -> Sizes {
        let mut sizes = self.sizes().clone();
        for Variable { name, is_array, .. } in self.parameters() {
            match arguments.get(name).map(Vec::as_slice) {
                Some(elements) if *is_array => {
                    let most = declared.get(name).copied().unwrap_or(i32::MAX);
                    sizes.insert(name.clone(), elements.len().min(most as usize) as i32);
                }
                Some(&[size]) if sizes.contains_key(name) => _ = sizes.insert(name.clone(), size),
                _ => {}
            }
        }
        sizes
    }

    /// Itself, if it suits the sizes and the lengths of `arguments`. Otherwise the same function,
    /// compiled for those and for the same fabric. One that was read from an image stays as it is.
    pub fn for_arguments(&self, arguments: &Values) -> Result<Cow<'_, Self>> {
        let Some(origin) = &self.origin else { return Ok(Cow::Borrowed(self)) };
        let sizes = self.sizes_of(arguments, &origin.source.declared_lengths);
        let mut relied_on = self.sizes().iter().chain(&origin.source.lengths);
        let is_enough = |variable: &Variable| {
            arguments.get(&variable.name).is_none_or(|given| given.len() as u64 >= variable.length)
        };
        if relied_on.all(|(name, size)| sizes.get(name).is_none_or(|given| given == size))
            && self.parameters().all(is_enough)
        {
            return Ok(Cow::Borrowed(self));
        }
        let plan = origin.recipe.options.plan_bytes(&self.path, &origin.recipe.text, &sizes)?;
        Ok(Cow::Owned(plan.compile(self.fabric())?))
    }

    /// Adds the sizes that it was planned for to `arguments`. Refuses other sizes, and an argument
    /// that is missing, too short or outside its type.
    pub fn complete(&self, arguments: &mut Values) -> Result<()> {
        for (name, &size) in self.sizes() {
            if *arguments.entry(name.clone()).or_insert(vec![size]) != [size] {
                return Err(AluError::Refused(format!("the program is for `{name}` = {size}")));
            }
        }
        for variable in self.parameters() {
            let Variable { name, length, line, element, .. } = variable;
            let given = arguments.get(name);
            let elements = given.map_or(&[][..], Vec::as_slice);
            let cause = if (elements.len() as u64) < *length {
                match given.map(Vec::len) {
                    Some(given) => format!("this uses {name}[{}], of {given} elements", length - 1),
                    None => format!("`{name}` needs a value"),
                }
            } else if let Some(misfit) = elements.iter().find(|&&it| variable.wrapped(it) != it) {
                format!("`{name}` is of {element}, which does not hold {misfit}")
            } else {
                continue;
            };
            return Err(self.error(*line, cause));
        }
        Ok(())
    }
}
