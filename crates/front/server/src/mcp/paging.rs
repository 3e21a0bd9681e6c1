//! Keeps a result small enough for a model's context, and says what was left out.

use serde_json::{Map, Value, json};

/// About 6,000 tokens.
pub const MAX_BYTES: usize = 20_000;
/// Text grows when it is put into JSON.
pub const MAX_CHARS: usize = 12_000;
pub const DEFAULT_ROWS: usize = 50;

/// Where a page begins, and the most rows or characters that it may have.
#[derive(Clone, Copy)]
pub struct Page {
    pub offset: usize,
    pub limit: usize,
}

/// Cuts the reply's `data` to a page. `total` is given if the route did the paging itself, so that
/// `data` begins at the page's offset already.
pub fn rows(mut reply: Value, page: Page, total: Option<usize>) -> String {
    let Value::Array(all) = reply["data"].take() else { return fitted(reply) };
    let (total, skipped) = total.map_or((all.len(), page.offset), |total| (total, 0));
    let mut room = MAX_BYTES.saturating_sub(reply.to_string().len() + 100);
    let mut kept = Vec::new();
    for row in all.into_iter().skip(skipped).take(page.limit) {
        let size = row.to_string().len() + 1;
        // A page always advances. `fitted` shortens a row that is too large by itself.
        if size > room && !kept.is_empty() {
            break;
        }
        room = room.saturating_sub(size);
        kept.push(row);
    }
    note_rest(&mut reply, page.offset.saturating_add(kept.len()), total);
    reply["data"] = Value::Array(kept);
    fitted(reply)
}

/// Cuts each text that `key` names, in `data` or in its elements, to the same page of characters.
pub fn text(mut reply: Value, key: &str, page: Page) -> String {
    let holders = match &mut reply["data"] {
        Value::Array(items) => items.as_mut_slice(),
        one => std::slice::from_mut(one),
    };
    let mut texts: Vec<&mut Value> = holders.iter_mut().filter_map(|it| it.get_mut(key)).collect();
    texts.retain(|text| text.is_string());
    let room = (MAX_BYTES - 2_000) / texts.len().max(1);
    let (mut count, mut total) = (page.limit, 0);
    for text in texts.iter().filter_map(|text| text.as_str()) {
        total = total.max(text.chars().count());
        let mut bytes = 0;
        let is_over = |letter: char| {
            bytes += json!(letter).to_string().len() - 2;
            bytes > room
        };
        let fitting = text.chars().skip(page.offset).take(count).position(is_over);
        count = fitting.map_or(count, |fitting| fitting.max(1));
    }
    for text in texts {
        let letters = text.as_str().unwrap_or_default().chars();
        *text = letters.skip(page.offset).take(count).collect::<String>().into();
    }
    note_rest(&mut reply, page.offset.saturating_add(count), total);
    fitted(reply)
}

fn note_rest(reply: &mut Value, end: usize, total: usize) {
    reply["total"] = total.into();
    if end < total {
        reply["next_offset"] = end.into();
    }
}

/// Halves the largest list or text until the reply fits, and lists each under `shortened` with the
/// length that it had.
pub fn fitted(mut reply: Value) -> String {
    let mut shortened = Map::new();
    loop {
        let text = reply.to_string();
        if text.len() <= MAX_BYTES {
            return text;
        }
        let Some((_, pointer)) = largest(&reply["data"], "/data") else { return text };
        let length = match reply.pointer_mut(&pointer) {
            Some(Value::Array(items)) => {
                let length = items.len();
                items.truncate(length / 2);
                length
            }
            Some(Value::String(text)) => {
                let length = text.chars().count();
                *text = text.chars().take(length / 2).collect();
                length
            }
            _ => return text,
        };
        shortened.entry(pointer).or_insert(length.into());
        reply["shortened"] = Value::Object(shortened.clone());
    }
}

/// The size and JSON pointer of what is best cut. A list is spared if one thing in it is most of it.
fn largest(value: &Value, pointer: &str) -> Option<(usize, String)> {
    const LEAST_TEXT: usize = 200;
    match value {
        Value::String(text) => (text.len() > LEAST_TEXT).then(|| (text.len(), pointer.to_owned())),
        Value::Object(fields) => {
            let step = |key: &str| key.replace('~', "~0").replace('/', "~1");
            fields
                .iter()
                .filter_map(|(key, it)| largest(it, &format!("{pointer}/{}", step(key))))
                .max()
        }
        Value::Array(items) => {
            let inner = items.iter().enumerate();
            let inner = inner.filter_map(|(at, it)| largest(it, &format!("{pointer}/{at}"))).max();
            let size = value.to_string().len();
            let is_spared = items.len() < 2 || inner.as_ref().is_some_and(|it| 2 * it.0 > size);
            if is_spared { inner } else { Some((size, pointer.to_owned())) }
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each page's `data`, following `next_offset` from the start.
    fn pages(limit: usize, page: impl Fn(Page) -> String) -> Vec<Value> {
        let (mut all, mut next) = (Vec::new(), Some(0));
        while let Some(offset) = next {
            let text = page(Page { offset, limit });
            assert!(text.len() <= MAX_BYTES, "{}", text.len());
            let mut reply: Value = serde_json::from_str(&text).unwrap();
            assert_eq!(reply["shortened"], Value::Null);
            next = reply["next_offset"].as_u64().map(|it| it as usize);
            all.push(reply["data"].take());
        }
        all
    }

    #[test]
    fn pages_of_rows_join_up_to_the_whole_list() {
        let all: Vec<Value> = (0..300).map(|n| json!({"n": n, "x": "x".repeat(n * 7)})).collect();
        for limit in [7, 50, usize::MAX] {
            let pages = pages(limit, |page| rows(json!({"data": all}), page, None));
            assert!(pages.iter().all(|page| page.as_array().unwrap().len() <= limit));
            let joined = pages.iter().flat_map(|page| page.as_array().unwrap().clone());
            assert_eq!(joined.collect::<Vec<_>>(), all);
        }
    }

    #[test]
    fn pages_of_text_join_up_whatever_its_letters() {
        let whole = ["é\"\n\u{1}水".repeat(9_000), "a".repeat(500)];
        let reply = json!({"data": [{"text": whole[0]}, {"text": null}, {"text": whole[1]}]});
        let pages = pages(MAX_CHARS, |page| text(reply.clone(), "text", page));
        let joined = |at: usize| -> String {
            pages.iter().map(|page| page[at]["text"].as_str().unwrap()).collect()
        };
        assert_eq!([joined(0), joined(2)], whole);
    }

    #[test]
    fn what_cannot_be_paged_is_shortened_and_named() {
        let data = json!({"id": 7, "few": [1, 2], "a/b": vec!["texture"; 9_000], "rows": [{"t": "x".repeat(50_000)}, 1]});
        let text = fitted(json!({"data": data}));
        let reply: Value = serde_json::from_str(&text).unwrap();
        assert!(text.len() <= MAX_BYTES);
        assert_eq!(reply["shortened"], json!({"/data/a~1b": 9_000, "/data/rows/0/t": 50_000}));
        assert_eq!((&reply["data"]["few"], &reply["data"]["rows"][1]), (&json!([1, 2]), &json!(1)));
    }
}
