//! The truth about a draw: what it is, and what is wrong with it.

use clap::ValueEnum;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Category {
    Scene,
    Terrain,
    Character,
    PostProcess,
    #[serde(rename = "VFX")]
    Vfx,
    #[serde(rename = "UI")]
    Ui,
    #[serde(rename = "Scene(Shadow)")]
    SceneShadow,
    #[serde(rename = "Terrain(Shadow)")]
    TerrainShadow,
    #[serde(rename = "Character(Shadow)")]
    CharacterShadow,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Problem {
    Shader,
    Texture,
    Geometry,
    Overdraw,
}
