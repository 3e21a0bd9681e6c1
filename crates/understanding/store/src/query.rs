//! Runs a user's SQL, which may read the database and do nothing else.

use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use rusqlite::fallible_iterator::FallibleIterator;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use rusqlite::{Batch, Connection, ErrorCode, Statement};
use serde::ser::{Serialize, SerializeSeq, Serializer};
use serde_json::Value;

use crate::{Result, Store, StoreError, database};

const MAX_VALUE_BYTES: i32 = 16 << 20;
const MAX_RESULT_BYTES: usize = 1 << 30;
const READ_ONLY: &str = "a query may only read: use SELECT";
/// These describe the schema, and their argument only names what to describe.
const DESCRIBING_PRAGMAS: &[&str] =
    &["table_info", "table_xinfo", "table_list", "index_list", "index_info", "function_list"];

/// A query that goes past one of these fails; its result is never cut short.
#[derive(Clone, Copy, Debug)]
pub struct QueryLimits {
    pub time: Duration,
    pub rows: usize,
}

impl QueryLimits {
    pub const DEFAULT: Self = Self { time: Duration::from_secs(30), rows: 1_000_000 };
}

/// Serialised as an array with an object for each row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rows {
    /// Unique: a repeated name becomes `name:2`, `name:3`.
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
}

impl Store {
    pub fn query(&self, sql: &str, limits: QueryLimits) -> Result<Rows> {
        let connection = database::open_to_read(&self.folder)?;
        connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
        connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)?;
        connection.authorizer(Some(authorize));

        let started = Instant::now();
        let is_late = move || started.elapsed() > limits.time;
        connection.progress_handler(10_000, Some(is_late));

        // SQLite looks at the clock only between steps, and one call of a function can be long. On
        // a thread of its own, the query cannot keep the caller past the limit.
        let (sender, receiver) = mpsc::sync_channel(1);
        let sql = sql.to_owned();
        let work = move || {
            let result = run(&connection, &sql, limits.rows);
            // Only a writer that closes last folds the log into the database.
            drop(connection);
            drop(sender.send(result));
        };
        let thread = thread::Builder::new().name("query".to_owned()).spawn(work);
        thread.map_err(|cause| StoreError::Query(format!("cannot start the query: {cause}")))?;
        let result = receiver.recv_timeout(limits.time).ok();
        result.filter(|result| result.is_ok() || !is_late()).unwrap_or_else(|| {
            refuse(format!("the query went past the time limit of {} s", limits.time.as_secs_f64()))
        })
    }
}

fn authorize(context: AuthContext<'_>) -> Authorization {
    let is_allowed = match context.action {
        AuthAction::Select | AuthAction::Read { .. } | AuthAction::Recursive => true,
        AuthAction::Function { function_name } => {
            !matches!(function_name, "load_extension" | "fts3_tokenizer")
        }
        AuthAction::Pragma { pragma_name, pragma_value } => {
            let name = pragma_name.to_ascii_lowercase();
            DESCRIBING_PRAGMAS.contains(&name.as_str())
                || (name == "user_version" && pragma_value.is_none())
        }
        _ => false,
    };
    if is_allowed { Authorization::Allow } else { Authorization::Deny }
}

fn run(connection: &Connection, sql: &str, max_rows: usize) -> Result<Rows> {
    let mut statement = only_statement(connection, sql)?;
    let mut result = Rows { columns: unique_names(statement.column_names()), rows: Vec::new() };
    let mut bytes = 0;
    let mut rows = statement.query([]).map_err(blame_query)?;
    while let Some(row) = rows.next().map_err(blame_query)? {
        if result.rows.len() == max_rows {
            return refuse(format!("the result is over the limit of {max_rows} rows"));
        }
        let mut values = Vec::with_capacity(result.columns.len());
        for column in 0..result.columns.len() {
            let value = to_json(row.get_ref(column)?);
            bytes += size_of::<Value>() + value.as_str().map_or(0, str::len);
            if bytes > MAX_RESULT_BYTES {
                return refuse("the result is over the limit of 1 GiB");
            }
            values.push(value);
        }
        result.rows.push(values);
    }
    Ok(result)
}

fn only_statement<'a>(connection: &'a Connection, sql: &str) -> Result<Statement<'a>> {
    // SQLite would take a NUL for the end of the text.
    if sql.contains('\0') {
        return refuse("the query holds a NUL character");
    }
    let mut statements = Batch::new(connection, sql);
    let Some(statement) = statements.next().map_err(blame_query)? else {
        return refuse("the query is empty");
    };
    if !matches!(statements.next(), Ok(None)) {
        return refuse("a query is one statement, and this has more");
    }
    // VACUUM does not ask the authorizer until it is under way.
    if statement.readonly() { Ok(statement) } else { refuse(READ_ONLY) }
}

fn blame_query(error: rusqlite::Error) -> StoreError {
    match error.sqlite_error_code() {
        Some(ErrorCode::AuthorizationForStatementDenied) => StoreError::Query(READ_ONLY.to_owned()),
        Some(ErrorCode::TooBig) => StoreError::Query("a value is over the limit of 16 MiB".into()),
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::SystemIoFailure) => error.into(),
        _ => StoreError::Query(error.to_string()),
    }
}

fn refuse<T>(cause: impl Into<String>) -> Result<T> {
    Err(StoreError::Query(cause.into()))
}

fn unique_names(names: Vec<&str>) -> Vec<String> {
    let mut unique: Vec<String> = Vec::new();
    for name in names {
        let numbered = (2..).map(|number| format!("{name}:{number}"));
        let free = [name.to_owned()].into_iter().chain(numbered).find(|it| !unique.contains(it));
        unique.extend(free);
    }
    unique
}

fn to_json(value: ValueRef<'_>) -> Value {
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) if number.is_finite() => number.into(),
        // JSON has no infinity, and null would mean "not measured".
        ValueRef::Real(number) => number.to_string().into(),
        ValueRef::Text(text) => String::from_utf8_lossy(text).into(),
        ValueRef::Blob(bytes) => {
            bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>().into()
        }
    }
}

impl Serialize for Rows {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Object<'a>(&'a [String], &'a [Value]);
        impl Serialize for Object<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_map(self.0.iter().zip(self.1))
            }
        }
        let mut array = serializer.serialize_seq(Some(self.rows.len()))?;
        for row in &self.rows {
            array.serialize_element(&Object(&self.columns, row))?;
        }
        array.end()
    }
}
