//! Turns a route into a tool, and a call of that tool into a request.

use std::sync::OnceLock;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::header::CONTENT_TYPE;
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use rmcp::model::{ContentBlock, JsonObject, Tool, ToolAnnotations};
use serde_json::{Value, json};
use tower_service::Service;

use super::catalog::{Entry, Shape, TOOLS};
use super::paging::{self, DEFAULT_ROWS, MAX_CHARS, Page};
use super::{Outcome, image};
use crate::guard::Access;
use crate::routes;
use crate::state::AppState;

/// Of a route's reply, before it is paged.
const MAX_REPLY_BYTES: usize = 64 << 20;
const MAX_PICTURE_BYTES: usize = 4 << 20;

/// For any route that takes them. A larger picture costs a model more and shows it little more.
fn defaults() -> [(&'static str, Value); 2] {
    [("max_side", json!(768)), ("form", json!("glsl"))]
}

pub struct RouteTools {
    state: AppState,
    /// Made at the first use, so that they cost the server's start nothing.
    made: OnceLock<(Router, Vec<Described>)>,
}

/// What the OpenAPI document says of an entry's route.
struct Described {
    tool: Tool,
    is_post: bool,
    /// Those that are not in the path or the body.
    query_names: Vec<String>,
}

impl RouteTools {
    pub fn new(state: &AppState) -> Self {
        Self { state: state.clone(), made: OnceLock::new() }
    }

    pub fn tools(&self) -> Vec<Tool> {
        self.made().1.iter().map(|it| it.tool.clone()).collect()
    }

    fn made(&self) -> &(Router, Vec<Described>) {
        self.made.get_or_init(|| {
            let (router, document) = routes::api().split_for_parts();
            let document = json!(document);
            let described = TOOLS.iter().map(|entry| describe(entry, &document));
            (router.with_state(self.state.clone()), described.collect())
        })
    }

    pub async fn call(&self, entry: &Entry, mut arguments: JsonObject) -> Outcome {
        let (router, described) = self.made();
        let described = described.iter().find(|it| it.tool.name == entry.name);
        let described = described.expect("every entry is described");
        let takes = |name: &str| described.query_names.iter().any(|it| it == name);
        let most = if matches!(entry.shape, Shape::Rows) { DEFAULT_ROWS } else { MAX_CHARS };
        let offset = count(&mut arguments, "offset", 0)?.unwrap_or(0);
        let page = Page { offset, limit: count(&mut arguments, "limit", 1)?.unwrap_or(most) };
        let is_paged_by_route = takes("offset");
        if is_paged_by_route {
            arguments.extend(
                [("offset", offset), ("limit", page.limit)]
                    .map(|(name, value)| (name.into(), value.into())),
            );
        }
        for (name, value) in defaults().into_iter().filter(|(name, _)| takes(name)) {
            arguments.entry(name).or_insert(value);
        }

        let request = request(entry.route, described, arguments)?;
        let Ok(response) = router.clone().call(request).await;
        let (head, body) = response.into_parts();
        let kind = head.headers.get(CONTENT_TYPE).and_then(|it| it.to_str().ok()).unwrap_or("");
        let body = to_bytes(body, MAX_REPLY_BYTES).await;
        let body = body.map_err(|_| "the reply is over the limit of 64 MiB".to_owned())?;
        let reply = || serde_json::from_slice::<Value>(&body).unwrap_or_default();
        if !head.status.is_success() {
            return Err(reply()["error"].as_str().map_or(head.status.to_string(), str::to_owned));
        }
        let text = match entry.shape {
            Shape::Object => paging::fitted(reply()),
            Shape::Rows => {
                let reply = reply();
                let total = reply["total"].as_u64().filter(|_| is_paged_by_route);
                paging::rows(reply, page, total.map(|total| total as usize))
            }
            Shape::Text(key) => paging::text(reply(), key, page),
            Shape::Picture | Shape::File if ["image/png", "image/jpeg"].contains(&kind) => {
                if body.len() > MAX_PICTURE_BYTES {
                    return Err(
                        "the picture is over 4 MiB: use a tool with a smaller max_side".into()
                    );
                }
                return Ok(vec![image(&body, kind)]);
            }
            Shape::Picture | Shape::File => file_page(&body, page),
        };
        Ok(vec![ContentBlock::text(text)])
    }
}

fn file_page(bytes: &[u8], page: Page) -> String {
    let (encoding, content) = match str::from_utf8(bytes) {
        Ok(text) if !text.contains('\0') => ("utf-8", text.to_owned()),
        _ => ("base64", BASE64_STANDARD.encode(bytes)),
    };
    let data = json!({"bytes": bytes.len(), "encoding": encoding, "content": content});
    paging::text(json!({"ok": true, "data": data}), "content", page)
}

/// Takes a whole number out of the arguments. Models also write one as text.
fn count(arguments: &mut JsonObject, name: &str, least: usize) -> Result<Option<usize>, String> {
    let parse = |value: Value| {
        let number = plain(&value).parse().ok().filter(|number| *number >= least);
        number.ok_or_else(|| format!("{name} is {value}, and must be a whole number from {least}"))
    };
    arguments.remove(name).map(parse).transpose()
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn request(route: &str, described: &Described, arguments: JsonObject) -> Result<Request, String> {
    let (mut path, mut query, mut body) = (route.to_owned(), Vec::new(), JsonObject::new());
    for (name, value) in arguments {
        let text = utf8_percent_encode(&plain(&value), NON_ALPHANUMERIC).to_string();
        let slot = format!("{{{name}}}");
        if route.contains(&slot) && text.is_empty() {
            return Err(format!("{name} is empty"));
        } else if route.contains(&slot) {
            path = path.replace(&slot, &text);
        } else if described.query_names.contains(&name) {
            query.push(format!("{name}={text}"));
        } else {
            body.insert(name, value);
        }
    }
    Request::builder()
        .method(if described.is_post { "POST" } else { "GET" })
        .uri(format!("{path}?{}", query.join("&")))
        .extension(Access { has_token: false })
        .body(Body::from(Value::Object(body).to_string()))
        .map_err(|cause| format!("the arguments cannot be used: {cause}"))
}

fn describe(entry: &Entry, document: &Value) -> Described {
    let operations = &document["paths"][entry.route];
    let is_post = operations["get"].is_null();
    let operation = resolved(&operations[if is_post { "post" } else { "get" }], document);
    let body = &operation["requestBody"]["content"]["application/json"]["schema"];
    let mut properties = body["properties"].as_object().cloned().unwrap_or_default();
    let mut required = body["required"].as_array().cloned().unwrap_or_default();
    let mut query_names = Vec::new();
    for parameter in operation["parameters"].as_array().into_iter().flatten() {
        let (name, mut schema) = (plain(&parameter["name"]), parameter["schema"].clone());
        if parameter["description"].is_string() {
            schema["description"] = parameter["description"].clone();
        }
        required.extend((parameter["required"] == true).then(|| json!(name)));
        query_names.extend((parameter["in"] == "query").then(|| name.clone()));
        properties.insert(name, schema);
    }
    let paged = match entry.shape {
        Shape::Rows => Some(("rows", DEFAULT_ROWS)),
        Shape::Text(_) | Shape::File => Some(("characters", MAX_CHARS)),
        Shape::Object | Shape::Picture => None,
    };
    if let Some((unit, most)) = paged {
        let number = |least, default, about| json!({"type": "integer", "minimum": least, "default": default, "description": about});
        properties.insert("offset".into(), number(0, 0, format!("How many {unit} to skip.")));
        properties.insert("limit".into(), number(1, most, format!("The most {unit} to give.")));
    }
    for (name, value) in defaults() {
        required.retain(|it| it != name);
        if let Some(schema) = properties.get_mut(name) {
            schema["default"] = value;
        }
    }
    let schema = JsonObject::from_iter([
        ("type".to_owned(), json!("object")),
        ("properties".to_owned(), json!(properties)),
        ("required".to_owned(), json!(required)),
    ]);
    let hints = ToolAnnotations::new().read_only(true).open_world(false);
    let tool = Tool::new(entry.name, entry.about, schema).with_annotations(hints);
    Described { tool, is_post, query_names }
}

/// With what each reference names in its place, since a tool's schema stands alone.
fn resolved(value: &Value, document: &Value) -> Value {
    let pointer = value["$ref"].as_str().and_then(|it| it.strip_prefix('#'));
    match (pointer.and_then(|it| document.pointer(it)), value) {
        (Some(named), _) => resolved(named, document),
        (None, Value::Object(fields)) => {
            let inputs = fields.iter().filter(|(key, _)| *key != "responses");
            inputs.map(|(key, it)| (key.clone(), resolved(it, document))).collect()
        }
        (None, Value::Array(items)) => items.iter().map(|it| resolved(it, document)).collect(),
        (None, other) => other.clone(),
    }
}
