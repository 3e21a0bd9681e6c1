//! Puts pictures into words.

use drawscope_capture::Image;
use serde_json::json;

use crate::client::Question;
use crate::prompts::Prompt;
use crate::{Model, ModelError, markdown, template};

pub fn screenshot(model: &Model, prompt: &Prompt, png: Vec<u8>) -> Result<String, ModelError> {
    ask(model, prompt.question(&[]), png)
}

pub fn texture(
    model: &Model,
    prompt: &Prompt,
    image: &Image,
    png: Vec<u8>,
) -> Result<String, ModelError> {
    let facts =
        json!({"name": image.name, "format": image.format, "size": [image.width, image.height]});
    ask(model, prompt.question(&[("texture", &template::data(&facts))]), png)
}

fn ask(model: &Model, question: Question, png: Vec<u8>) -> Result<String, ModelError> {
    model.answer(&Question { png: Some(png), ..question }, |text| match text {
        "" => Err("it is empty".to_owned()),
        text => markdown::check_loads_nothing(text).map(|()| text.to_owned()),
    })
}
