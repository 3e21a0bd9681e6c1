//! A request's fields, however pysdp's clients spell and send them.

use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use utoipa::PartialSchema;

use crate::error::{ApiError, ApiResult};
use crate::extract::Json;

/// Keys match without regard to case or underscores, and text may also come in the query. A
/// refusal is a 400, as SDPCLI's are.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned + PartialSchema, S: Send + Sync> FromRequest<S> for Body<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> ApiResult<Self> {
        let invalid = |message| ApiError::new(StatusCode::BAD_REQUEST, message);
        let query = axum::extract::Query::<Map<String, Value>>::try_from_uri(request.uri());
        let query = query.map_err(|cause| invalid(cause.body_text()))?.0;
        let body = match Json::<Map<String, Value>>::from_request(request, state).await {
            Err(error) if error.status == StatusCode::UNPROCESSABLE_ENTITY => {
                Err(invalid(error.message))
            }
            read => read.map(|body| body.0),
        }?;

        let schema = json!(T::schema());
        let mut fields = Map::new();
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            let is_text = property["type"].to_string().contains("string");
            let mut given = body.iter().chain(query.iter().filter(|_| is_text));
            let found = given.find(|(key, _)| key.replace('_', "").eq_ignore_ascii_case(name));
            fields.extend(found.map(|(_, value)| (name.clone(), value.clone())));
        }
        // Through text, since this is the parser that names the field in an error.
        let request = axum::Json::from_bytes(Value::Object(fields).to_string().as_bytes());
        request.map(|request| Self(request.0)).map_err(|cause| invalid(cause.body_text()))
    }
}
