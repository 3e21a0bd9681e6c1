//! What the driver compiles a pipeline to (`VK_KHR_pipeline_executable_properties`).
//!
//! It asks about a copy, so that the app's own pipelines are compiled just as without the layer.

use std::ffi::c_char;
use std::ptr;
use std::sync::Arc;

use drawscope_capture::DriverStatistic;
use drawscope_protocol::{Change, ExecutableObject};

use super::build::{Built, Program};
use crate::describe::stage_of;
use crate::driver::Driver;
use crate::track::{Pipeline, Shared};
use crate::vk::{
    self, PipelineCreateFlags2 as Flags, PipelineExecutableStatisticFormatKHR as Format, enumerate,
    fixed_string as text,
};

pub fn of(
    driver: &Arc<Driver>,
    pipeline: &Shared<Pipeline>,
) -> Result<Vec<ExecutableObject>, String> {
    if !driver.features.executables {
        return Err("the driver does not offer VK_KHR_pipeline_executable_properties".to_owned());
    }
    let flags = Flags::CAPTURE_STATISTICS_KHR | Flags::CAPTURE_INTERNAL_REPRESENTATIONS_KHR;
    let Program::Pipeline(_, copy) =
        Built::new(driver, pipeline, &Change::default(), None, None, flags)?.program
    else {
        return Err("drivers do not report on shader objects".to_owned());
    };
    let info = vk::PipelineInfoKHR { pipeline: copy.handle, ..Default::default() };
    // SAFETY: the copy was made with the flags that these queries need.
    let executables = enumerate(|count, out| unsafe {
        driver.table.get_pipeline_executable_properties_khr(driver.handle, &info, count, out)
    })?;
    let describe = |(executable_index, properties): (u32, &vk::PipelineExecutablePropertiesKHR)| {
        let info = vk::PipelineExecutableInfoKHR {
            pipeline: copy.handle,
            executable_index,
            ..Default::default()
        };
        let stages = (0..u32::BITS)
            .filter_map(|bit| stage_of(vk::ShaderStageFlags(properties.stages.0 & 1 << bit)));
        Ok(ExecutableObject {
            name: text(&properties.name),
            stages: stages.collect(),
            statistics: statistics(driver, &info)?,
            texts: texts(driver, &info)?,
        })
    };
    (0..).zip(&executables).map(describe).collect()
}

fn statistics(
    driver: &Driver,
    info: &vk::PipelineExecutableInfoKHR,
) -> Result<Vec<DriverStatistic>, vk::Status> {
    // SAFETY: see `of`.
    let found = enumerate(|count, out| unsafe {
        driver.table.get_pipeline_executable_statistics_khr(driver.handle, info, count, out)
    })?;
    let convert = |it: &vk::PipelineExecutableStatisticKHR| {
        // SAFETY: the format says which member of the union is set.
        let value = unsafe {
            match it.format {
                Format::BOOL32 => it.value.b32.into(),
                Format::INT64 => it.value.i64 as f64,
                Format::UINT64 => it.value.u64 as f64,
                _ => it.value.f64,
            }
        };
        DriverStatistic { name: text(&it.name), description: text(&it.description), value }
    };
    Ok(found.iter().map(convert).filter(|statistic| statistic.value.is_finite()).collect())
}

fn texts(
    driver: &Driver,
    info: &vk::PipelineExecutableInfoKHR,
) -> Result<Vec<(String, String)>, vk::Status> {
    // SAFETY: see `of`. The second call gets room for each size that the first reported.
    let query = |count: *mut u32, out| unsafe {
        driver.table.get_pipeline_executable_internal_representations_khr(
            driver.handle,
            info,
            count,
            out,
        )
    };
    let mut forms: Vec<vk::PipelineExecutableInternalRepresentationKHR> = enumerate(query)?;
    let mut data: Vec<Vec<c_char>> = forms.iter().map(|form| vec![0; form.data_size]).collect();
    forms.iter_mut().zip(&mut data).for_each(|(form, data)| form.p_data = data.as_mut_ptr().cast());
    if !forms.is_empty() {
        query(ptr::from_mut(&mut (forms.len() as u32)), forms.as_mut_ptr()).ok()?;
    }
    Ok(forms
        .iter()
        .zip(&data)
        .filter(|(form, _)| form.is_text != 0)
        .map(|(form, data)| (text(&form.name), text(data)))
        .collect())
}
