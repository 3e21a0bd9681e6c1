//! The OpenAPI document, from which the web UI's types are generated.

use std::collections::HashSet;

use drawscope_service::events::Event;
use serde_json::{Value, json};
use utoipa::OpenApi;

use crate::error::Failure;
use crate::routes;

/// Replies that leave out what is null, as SDPCLI's do.
const SPARSE: &[&str] = &[
    "Failure",
    "Job",
    "LaunchResult",
    "AnalysisResult",
    "TrialResult",
    "TrialPass",
    "TrialSaving",
];
/// The tags of the operations whose replies are all like that.
const SPARSE_TAGS: &[&str] = &["live", "sdpcli"];

#[derive(OpenApi)]
#[openapi(
    info(title = "drawscope", description = "Which draws make a GPU frame slow, and why."),
    components(schemas(Failure, Event))
)]
struct Root;

/// As JSON.
pub fn document() -> String {
    let document = Root::openapi().merge_from(routes::api().into_openapi());
    let mut document = json!(document);
    require_reply_fields(&mut document);
    let failure = json!({
        "description": "The request was refused, or failed",
        "content": { "application/json": { "schema": { "$ref": "#/components/schemas/Failure" } } },
    });
    for operation in members(&mut document["paths"]).flat_map(members) {
        operation["responses"]["default"] = failure.clone();
        for response in members(&mut operation["responses"]) {
            if response["description"].is_null() {
                response["description"] = "Success".into();
            }
            if let Some(schema) = response.pointer_mut("/content/text~1event-stream/schema") {
                *schema = sent_event(schema);
            }
        }
    }
    format!("{document:#}\n")
}

/// Tools take a stream's schema for that of one event, whose `data` is JSON in a text.
fn sent_event(data: &Value) -> Value {
    let data =
        json!({"type": "string", "contentMediaType": "application/json", "contentSchema": data});
    let properties = json!({"event": {"type": "string"}, "data": data});
    json!({"type": "object", "required": ["event", "data"], "properties": properties})
}

/// utoipa takes a field that may be null for one that may be absent. Our replies have them all.
fn require_reply_fields(document: &mut Value) {
    let schemas = document["components"]["schemas"].clone();
    let mut exempt: HashSet<String> = SPARSE.iter().map(|name| (*name).to_owned()).collect();
    for operation in members(&mut document["paths"]).flat_map(members) {
        let is_sparse = SPARSE_TAGS.iter().any(|tag| operation["tags"][0] == *tag);
        let part = if is_sparse { Some(&*operation) } else { operation.get("requestBody") };
        part.inspect(|part| add_references(part, &schemas, &mut exempt));
    }
    let schemas = document["components"]["schemas"].as_object_mut().into_iter().flatten();
    for (name, schema) in schemas {
        // "Data_Vec_Job" is Data<Vec<Job>>, with Job written out in place.
        if !name.split('_').chain([name.as_str()]).any(|part| exempt.contains(part)) {
            require_all(schema);
        }
    }
}

fn add_references(value: &Value, schemas: &Value, names: &mut HashSet<String>) {
    if let Some(name) = value["$ref"].as_str().and_then(|it| it.rsplit('/').next())
        && names.insert(name.to_owned())
    {
        add_references(&schemas[name], schemas, names);
    }
    let fields = value.as_object().into_iter().flat_map(|object| object.values());
    for child in fields.chain(value.as_array().into_iter().flatten()) {
        add_references(child, schemas, names);
    }
}

fn require_all(schema: &mut Value) {
    if let Some(properties) =
        schema["properties"].as_object().filter(|_| schema["type"] == "object")
    {
        schema["required"] = properties.keys().map(String::as_str).collect();
    }
    match schema {
        Value::Object(fields) => fields.values_mut().for_each(require_all),
        Value::Array(items) => items.iter_mut().for_each(require_all),
        _ => {}
    }
}

fn members(value: &mut Value) -> impl Iterator<Item = &mut Value> {
    value.as_object_mut().into_iter().flat_map(|object| object.values_mut())
}
