//! An endpoint's address, in which some services take their key: before an `@`, or in the query.

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use ureq::http::Uri;

/// A value this long is taken for a key, whatever its name.
const LEAST_KEY_BYTES: usize = 8;
const KEY_NAMES: &[&str] = &["key", "token", "secret", "pass", "sig", "code", "auth"];

/// Takes the full address, or the base one that most providers give. The error quotes nothing.
pub fn complete(given: &str) -> Result<String, &'static str> {
    let uri = parse(given)?;
    let path = uri.path().trim_end_matches('/');
    let last = path.rsplit('/').next().unwrap_or_default();
    let is_version = last.strip_prefix('v').is_some_and(|it| it.parse::<u8>().is_ok());
    let ending = match last {
        "" => "/v1/chat/completions",
        _ if is_version || last == "openai" => "/chat/completions",
        _ => "",
    };
    let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
    Ok(format!("{}://{}{path}{ending}{query}", scheme(&uri), authority(&uri)))
}

/// Without the places for a key. In a faulty address they cannot be told from the rest.
pub fn shown(given: &str) -> String {
    match parse(given) {
        _ if !given.contains(['@', '?', '#']) => given.to_owned(),
        Ok(uri) => format!("{}://{}{}", scheme(&uri), host_and_port(&uri), uri.path()),
        Err(_) => "[hidden]".to_owned(),
    }
}

/// Whether a key for one is a key for the other.
pub fn is_same_server(one: &str, other: &str) -> bool {
    let server = |given| {
        let uri = parse(given).ok()?;
        Some(format!("{}://{}", scheme(&uri), host_and_port(&uri)).to_lowercase())
    };
    server(one).is_some_and(|it| Some(it) == server(other))
}

/// What may be a key in it, in each form in which a server could repeat that.
pub fn secrets(given: &str) -> Vec<String> {
    let Ok(uri) = parse(given) else { return Vec::new() };
    let (mut parts, mut all) = (Vec::new(), Vec::new());
    if let Some((login, _)) = authority(&uri).rsplit_once('@') {
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        parts.push(password);
        parts.extend((password.is_empty() || user.len() >= LEAST_KEY_BYTES).then_some(user));
        // The header that carries them.
        all.push(BASE64_STANDARD.encode(format!("{user}:{password}")));
    }
    for pair in uri.query().into_iter().flat_map(|query| query.split('&')) {
        let (name, value) = pair.split_once('=').unwrap_or(("", pair));
        let is_named = KEY_NAMES.iter().any(|it| name.to_lowercase().contains(it));
        parts.extend((is_named || value.len() >= LEAST_KEY_BYTES).then_some(value));
    }
    for part in parts.into_iter().filter(|part| !part.is_empty()) {
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        all.extend([part.to_owned(), decoded(part), decoded(&part.replace('+', " "))]);
    }
    all.dedup();
    all
}

/// Blanks out the longest first, since one may be a part of another.
pub fn hide(text: &str, secrets: &[String]) -> String {
    let mut found: Vec<_> = secrets.iter().filter(|it| text.contains(*it)).collect();
    found.sort_by_key(|it| std::cmp::Reverse(it.len()));
    found.into_iter().fold(text.to_owned(), |text, secret| text.replace(secret, "[hidden]"))
}

fn parse(given: &str) -> Result<Uri, &'static str> {
    const WRONG: &str = "must be an address that begins with http:// or https://";
    let uri: Uri = given.parse().map_err(|_| WRONG)?;
    let host = uri.host().filter(|it| !it.is_empty()).ok_or(WRONG)?;
    if !["http", "https"].contains(&scheme(&uri)) {
        return Err(WRONG);
    }
    // A bare one of these in a password ends the host early, and the rest would be shown as a path.
    let has_bad_port = host_and_port(&uri) != host && uri.port().is_none();
    if has_bad_port || given.contains('#') || uri.path().replace("/@", "").contains('@') {
        return Err("must be an address whose port is a number, with any / ? or # in a key \
                    written as %2F, %3F or %23");
    }
    Ok(uri)
}

fn scheme(uri: &Uri) -> &str {
    uri.scheme_str().unwrap_or_default()
}

fn authority(uri: &Uri) -> &str {
    uri.authority().map_or("", |it| it.as_str())
}

fn host_and_port(uri: &Uri) -> &str {
    authority(uri).rsplit('@').next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_base_address_is_completed_and_a_full_one_is_kept() {
        for (given, ending) in [
            ("", "/v1/chat/completions"),
            ("/v1/", "/v1/chat/completions"),
            ("/v1beta/openai", "/v1beta/openai/chat/completions"),
            ("/v1/chat/completions?a=b", "/v1/chat/completions?a=b"),
            ("/gateway/@model", "/gateway/@model"),
        ] {
            let url = complete(&format!("http://localhost:1{given}"));
            assert_eq!(url, Ok(format!("http://localhost:1{ending}")));
        }
        for wrong in ["localhost:1", "ftp://localhost", "/v1", "http://a b", "http://:1"] {
            assert!(complete(wrong).is_err(), "{wrong}");
        }
    }

    #[test]
    fn no_part_of_a_password_is_shown_whatever_it_holds() {
        assert_eq!(shown("https://me:p@ss@[::1]:2/v1?key=k"), "https://[::1]:2/v1");
        for password in ["ab/cd", "ab?cd", "ab#cd", "12/cd", "12#cd", "ab cd"] {
            let given = format!("https://me:{password}@localhost/v1");
            assert_eq!((shown(&given), complete(&given).ok()), ("[hidden]".to_owned(), None));
        }
    }

    #[test]
    fn keys_are_hidden_and_short_options_are_not() {
        let secrets = secrets("http://me:p%2Fw@localhost/?v=1&api_key=k1&x=k1-and+more");
        let said = "me v=1: p/w p%2Fw bWU6cCUyRnc= k1 k1-and more";
        assert_eq!(hide(said, &secrets), format!("me v=1:{}", " [hidden]".repeat(5)));
    }
}
