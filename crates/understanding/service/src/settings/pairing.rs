//! Which key an endpoint gets. A folder may be someone else's, and its files must not be able to
//! send the user's key to a server of their choice.

use drawscope_assistant::address::is_same_server;

use super::{Found, Place, Settings};
use crate::{Error, Result};

impl Settings {
    /// `role` is what the settings' names begin with.
    pub(crate) fn key_for(&self, role: &str) -> Result<Option<&str>> {
        let (endpoints, keys) =
            (self.all(&format!("{role}_endpoint")), self.all(&format!("{role}_key")));
        let (Some(endpoint), Some(first)) = (endpoints.first(), keys.first()) else {
            return Ok(None);
        };
        let is_users = |it: &Found| matches!(it.place, Place::Given | Place::Saved);
        let vouches = |it: &Found| is_users(it) && is_same_server(&it.value, &endpoint.value);
        let is_trusted = endpoints.iter().any(vouches);
        let key = keys.iter().find(|key| is_trusted || !is_users(key)).ok_or_else(|| {
            Error::Invalid(format!(
                "{role}_endpoint comes from {}, in the working folder, so it is not sent the key \
                 from {}: give both in that folder, or set DRAWSCOPE_{}_ENDPOINT to the address",
                endpoint.source,
                first.source,
                role.to_uppercase()
            ))
        })?;
        Ok(Some(&key.value))
    }

    /// Refuses to save an endpoint that would get the key that was saved for another server.
    pub(super) fn check_move(&self, role: &str, address: &str) -> Result<()> {
        let saved =
            |part| self.all(&format!("{role}_{part}")).iter().find(|it| it.place == Place::Saved);
        match saved("endpoint").zip(saved("key")) {
            Some((old, _)) if !is_same_server(&old.value, address) => Err(Error::Invalid(format!(
                "{role}_endpoint names another server than the saved key is for: give {role}_key \
                 too, or remove it"
            ))),
            _ => Ok(()),
        }
    }
}
