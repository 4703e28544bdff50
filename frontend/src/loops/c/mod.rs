//! From C text to a [`Function`], through the parser of `lang-c`.

mod accesses;
mod arithmetic;
mod assignments;
mod branches;
mod changes;
mod constants;
mod declarations;
mod expressions;
mod forms;
mod headers;
mod initialisers;
mod macros;
mod operations;
mod preprocess;
mod ranges;
mod reader;
mod screen;
mod statics;
mod tokens;
mod types;

use std::path::Path;

use lang_c::driver::{Config, Flavor, SyntaxError, parse_preprocessed};

use super::{Function, Sizes};
use crate::error::{Error, Result};

/// The parser recurses, as deep as `screen` lets it.
const PARSER_STACK: usize = 256 << 20;

impl Function {
    /// What a parameter is taken to be when a bound or a subscript uses it and no size is given.
    pub const ASSUMED_SIZE: i32 = 100;

    /// The longest C file.
    pub const MOST_BYTES: usize = 8 << 20;

    /// Reads C text. Errors call it `path`.
    pub fn parse(path: &Path, bytes: &[u8], sizes: &Sizes) -> Result<Self> {
        let parsed = std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(PARSER_STACK);
            let parser = thread.spawn_scoped(scope, || parse(bytes, sizes));
            let cannot_start =
                |error| Error::at_line(1, format!("cannot start the parser: {error}"));
            let parser = parser.map_err(cannot_start)?;
            parser.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        Ok(Self { path: path.to_owned(), ..parsed.map_err(|error| error.in_file(path))? })
    }
}

fn parse(bytes: &[u8], sizes: &Sizes) -> Result<Function> {
    if bytes.len() > Function::MOST_BYTES {
        return Err(Error::at_line(1, "a C file holds at most 8 MiB"));
    }
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let lines = tokens::split(&text)?;
    let tokens = preprocess::expand(&lines)?;
    screen::check(&tokens)?;
    let config = Config { flavor: Flavor::StdC11, ..Config::default() };
    // The parser must know which names are types. The reader skips this, and knows their meanings.
    let type_names = types::STANDARD_TYPES.map(|(name, _)| name).join(", ");
    let source = format!("typedef int {type_names};{}", tokens::join(&tokens));
    let parsed = parse_preprocessed(&config, source).map_err(syntax_error)?;
    reader::read(&parsed, sizes)
}

fn syntax_error(error: SyntaxError) -> Error {
    let cause = match error.source[error.offset..].split_whitespace().next() {
        Some(token) => format!("{} is not valid C here", tokens::quoted(token)),
        None => "the file ends too soon".to_owned(),
    };
    Error::at_line(error.line, cause)
}
