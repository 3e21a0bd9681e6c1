//! The modules in the project's `shaders` folder: all of the lab that a remote client can reach.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::Context;

use super::*;
use crate::live::check_source;

const FOLDER: &str = "shaders";
const MOST_SECONDS: f64 = 60.0;
/// Beyond the time of measuring.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, Default)]
pub struct ModuleTrial {
    /// A shader to compare with the module's.
    pub source: Option<String>,
    pub groups: Option<[u32; 3]>,
    pub tolerance: Tolerance,
    pub measure_for: Option<f64>,
    pub device: Option<String>,
}

impl Service {
    /// The file of the module with this name.
    fn module_path(&self, name: &str) -> Result<PathBuf> {
        match Path::new(name).components().collect::<Vec<_>>()[..] {
            [Component::Normal(name)] => Ok(self.project_dir().join(FOLDER).join(name)),
            _ => Err(Error::Forbidden(format!(
                "a module is named by its file name in the project's \"{FOLDER}\" folder, with no path"
            ))),
        }
    }

    /// Takes the place of any module with that name.
    pub fn keep_module(&self, extraction: Extraction, name: &str) -> Result<Extracted> {
        let path = self.module_path(name)?;
        fs::create_dir_all(self.project_dir().join(FOLDER))
            .context("cannot make the folder of modules")?;
        Ok(Extracted { module: name.to_owned(), ..save(extraction, &path, true)? })
    }

    pub fn module_glsl(&self, name: &str) -> Result<String> {
        let extraction = Extraction::load(&self.module_path(name)?, None);
        extraction.and_then(|it| it.glsl()).map_err(Error::Invalid)
    }

    /// Also checks the module against what its app computed, if that was kept.
    pub fn try_module(
        &self,
        name: &str,
        trial: ModuleTrial,
        cancel: Arc<AtomicBool>,
    ) -> Result<Report> {
        let ModuleTrial { source, groups, tolerance, measure_for, device } = trial;
        source.as_deref().map(check_source).transpose()?;
        let seconds =
            Some(measure_for.unwrap_or(2.0)).filter(|it| (0.0..=MOST_SECONDS).contains(it));
        let wrong =
            || Error::Invalid(format!("measure_for must be from 0 to {MOST_SECONDS} seconds"));
        let time = Duration::from_secs_f64(seconds.ok_or_else(wrong)?);
        if [tolerance.absolute, tolerance.relative].into_iter().flatten().any(|it| it < 0.0) {
            return Err(Error::Invalid("a tolerance cannot be negative".to_owned()));
        }
        let module = self.module_path(name)?;
        let expected = Some(outputs_path(&module)).filter(|path| path.exists());
        let files = Files { module, expected, ..Files::default() };
        let request = RunRequest {
            settings: Settings {
                device,
                priority: None,
                cold_runs: 0,
                hot_runs: Runs::For(time),
                restores: true,
                counts_sections: true,
                timeout: time + PATIENCE,
            },
            outputs: Vec::new(),
            candidate: source.map(|it| Candidate {
                path: "source".into(),
                bytes: it.into(),
                groups,
            }),
            tolerance,
            validates: true,
        };
        run(files.load()?, &files.module, request, Place::Here, cancel)
    }
}
