//! The tables, and the steps that bring an older database up to date.

use std::path::Path;

use rusqlite::{Connection, TransactionBehavior};

use crate::user_data::Backup;
use crate::{Result, StoreError};

/// Step N takes a database from `user_version` N to N + 1. A released step is never edited.
const MIGRATIONS: &[&str] = &[concat!(
    include_str!("v1_project.sql"),
    include_str!("v1_frame.sql"),
    include_str!("v1_resources.sql"),
    include_str!("v1_counters.sql"),
    include_str!("v1_analysis.sql"),
    include_str!("v1_server.sql"),
    include_str!("v1_assistant.sql"),
)];

pub const SCHEMA_VERSION: usize = MIGRATIONS.len();

/// Whether the database needs no migration. One from a newer release is an error.
pub fn is_current(connection: &Connection, path: &Path) -> Result<bool> {
    match version(connection)? {
        version if version > SCHEMA_VERSION => {
            Err(StoreError::TooNew { path: path.to_owned(), version })
        }
        version => Ok(version == SCHEMA_VERSION),
    }
}

/// `backup` is asked for only if the database is new.
pub fn migrate(
    connection: &mut Connection,
    backup: impl FnOnce() -> Result<Option<Backup>>,
) -> Result<()> {
    connection.pragma_update(None, "journal_mode", "WAL")?;
    let backup = if version(connection)? == 0 { backup()? } else { None };
    // Its rows go into the tables that they came from, and through the later steps like any others.
    apply(connection, MIGRATIONS, |connection, version| match &backup {
        Some(backup) if backup.version == version => backup.restore(connection),
        _ => Ok(()),
    })
}

/// Takes all the missing steps or none. `after_step` is given each version that is reached.
fn apply(
    connection: &mut Connection,
    migrations: &[&str],
    after_step: impl Fn(&Connection, usize) -> Result<()>,
) -> Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let steps_done = version(&transaction)?;
    for (step, sql) in migrations.iter().enumerate().skip(steps_done) {
        transaction.execute_batch(sql)?;
        transaction.pragma_update(None, "user_version", step + 1)?;
        after_step(&transaction, step + 1)?;
    }
    Ok(transaction.commit()?)
}

fn version(connection: &Connection) -> Result<usize> {
    Ok(connection.pragma_query_value(None, "user_version", |row| row.get(0))?)
}

/// The tables that have rows for each snapshot.
pub fn snapshot_tables(connection: &Connection) -> Result<Vec<String>> {
    let mut select = connection.prepare_cached(
        "SELECT t.name FROM sqlite_schema AS t, pragma_table_info(t.name) AS c
         WHERE t.type = 'table' AND c.name = 'snapshot_id'",
    )?;
    Ok(select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST: &str = "CREATE TABLE a (x); INSERT INTO a VALUES (7)";
    const SECOND: &str = "ALTER TABLE a ADD y DEFAULT 8";

    #[test]
    fn only_the_missing_steps_run() {
        let mut connection = Connection::open_in_memory().unwrap();
        apply(&mut connection, &[FIRST], |_, _| Ok(())).unwrap();
        apply(&mut connection, &[FIRST, SECOND], |_, _| Ok(())).unwrap();
        let row = connection.query_row("SELECT count(*), x, y FROM a", [], |row| row.try_into());
        assert_eq!(row, Ok((1, 7, 8)));
        assert_eq!(version(&connection).unwrap(), 2);
    }

    #[test]
    fn rows_that_are_restored_after_a_step_go_through_the_later_ones() {
        let mut connection = Connection::open_in_memory().unwrap();
        let restore = |connection: &Connection, version| match version {
            1 => Ok(connection.execute_batch("INSERT INTO a VALUES (9)")?),
            _ => Ok(()),
        };
        apply(&mut connection, &[FIRST, SECOND], restore).unwrap();
        assert_eq!(connection.query_row("SELECT y FROM a WHERE x = 9", [], |it| it.get(0)), Ok(8));
    }

    #[test]
    fn a_failed_step_undoes_those_before_it() {
        let mut connection = Connection::open_in_memory().unwrap();
        apply(&mut connection, &[FIRST], |_, _| Ok(())).unwrap();
        apply(&mut connection, &[FIRST, SECOND, "nonsense"], |_, _| Ok(())).unwrap_err();
        assert_eq!(version(&connection).unwrap(), 1);
        assert!(connection.prepare("SELECT y FROM a").is_err());
    }
}
