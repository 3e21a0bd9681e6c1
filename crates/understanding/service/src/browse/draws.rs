//! Many draws at once: a page of rows, or all of them as columns.

use std::sync::Arc;

use drawscope_capture::KnownCounter;
use drawscope_store::{
    CostUnit, DrawCall, DrawColumns, MetricColumn, Reader, TextColumn, WORK_COUNTS,
};
use serde::Deserialize;

use super::UNLABELED;
use crate::{Error, Result, Service, SnapshotId};

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct DrawsRequest {
    pub category: Option<String>,
    /// Reason tags, with commas between them. A draw needs any one.
    pub tags: Option<String>,
    pub pass_id: Option<u32>,
    pub pipeline_id: Option<u64>,
    /// How the draw's time was measured.
    pub method: Option<String>,
    /// Words that must each be in the draw's name, marker, call or label, or be its `api_id`.
    pub search: Option<String>,
    /// `api_id` (the default), `draw_index`, `cost`, a metric's key, `name`, `api_name`, `marker`,
    /// `category`, `subcategory`, `method`, `pass_id`, `confidence`, `vertex_count`, `index_count`
    /// or `instance_count`. Draws without a value come last.
    pub sort: Option<String>,
    #[cfg_attr(feature = "schema", param(inline))]
    pub order: Option<SortOrder>,
    /// Left out, there is no limit.
    pub limit: Option<usize>,
    pub offset: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum SortOrder {
    Asc,
    Desc,
}

#[derive(Clone, Debug, Default)]
pub struct DrawsPage {
    pub draws: Vec<DrawCall>,
    /// How many draws match, on all pages.
    pub total: usize,
}

type Test<'a> = Box<dyn Fn(usize) -> bool + 'a>;

impl Service {
    pub fn draws(&self, id: SnapshotId, request: &DrawsRequest) -> Result<DrawsPage> {
        let reader = self.reader_by_id(id)?;
        let all = self.draws_of(&reader)?;
        let tests = tests(&all, request);
        let mut chosen: Vec<usize> =
            (0..all.api_id.len()).filter(|draw| tests.iter().all(|test| test(*draw))).collect();
        let is_falling = request.order == Some(SortOrder::Desc);
        match given(&request.sort).unwrap_or("api_id") {
            "api_id" => {
                chosen.sort_by_key(|&at| if is_falling { !all.api_id[at] } else { all.api_id[at] });
            }
            key => {
                let values = self.sort_values(&reader, &all, key)?;
                let sign = if is_falling { -1.0 } else { 1.0 };
                let place = |at: usize| values[at].map_or(f64::INFINITY, |value| value * sign);
                chosen.sort_by(|a, b| place(*a).total_cmp(&place(*b)));
            }
        }
        let page = chosen.iter().skip(request.offset.unwrap_or(0));
        let page = page.take(request.limit.unwrap_or(usize::MAX));
        Ok(DrawsPage {
            draws: reader.draw_calls(page.map(|at| all.api_id[*at]))?,
            total: chosen.len(),
        })
    }

    pub fn draw_columns(&self, id: SnapshotId) -> Result<Arc<DrawColumns>> {
        self.draws_of(&self.reader_by_id(id)?)
    }

    /// With `keys`, only those, as far as the snapshot has them.
    pub fn metric_columns(
        &self,
        id: SnapshotId,
        keys: Option<&[&str]>,
    ) -> Result<Vec<MetricColumn>> {
        let all = self.metrics_of(&self.reader_by_id(id)?)?;
        let Some(keys) = keys else { return Ok(all.to_vec()) };
        for key in keys {
            find_metric(&all, "keys", key)?;
        }
        Ok(all.iter().filter(|it| keys.contains(&it.key.as_str())).cloned().collect())
    }

    /// One number for each draw, in the order that `key` puts them in.
    fn sort_values(
        &self,
        reader: &Reader,
        all: &DrawColumns,
        key: &str,
    ) -> Result<Vec<Option<f64>>> {
        let whole = |column: &[Option<u32>]| column.iter().map(|it| it.map(f64::from)).collect();
        let has_only_clocks = reader.summary().cost_unit == Some(CostUnit::Clocks);
        Ok(match key {
            "draw_index" => (0..all.api_id.len()).map(|at| Some(at as f64)).collect(),
            "cost" | "clocks" if has_only_clocks => {
                all.clocks.iter().map(|clocks| clocks.map(|it| it.0)).collect()
            }
            "cost" | "gpu_ns" => all.gpu_ns.clone(),
            "confidence" => all.confidence.clone(),
            "pass_id" => whole(&all.pass_id),
            "vertex_count" => whole(&all.vertex_count),
            "index_count" => whole(&all.index_count),
            "instance_count" => whole(&all.instance_count),
            "name" => ranks(&all.name),
            "api_name" => ranks(&all.api_name),
            "marker" => ranks(&all.marker),
            "category" => ranks(&all.category),
            "subcategory" => ranks(&all.subcategory),
            "method" => ranks(&all.method),
            _ => {
                let metrics = self.metrics_of(reader)?;
                let metric = find_metric(&metrics, "sort", key)?;
                (0..all.api_id.len()).map(|at| metric?.get(at)).collect()
            }
        })
    }
}

/// Absent if only other snapshots can have it. A key that none can have is the parameter's fault.
pub(super) fn find_metric<'a>(
    metrics: &'a [MetricColumn],
    parameter: &str,
    key: &str,
) -> Result<Option<&'a MetricColumn>> {
    // A row of draws has the driver's counts under these counters' names too.
    let stand_in = match key {
        "fragments_shaded" => "fragment_invocations",
        "vertices_shaded" => "vertex_invocations",
        _ => key,
    };
    let found = [key, stand_in].into_iter().find_map(|key| metrics.iter().find(|it| it.key == key));
    let is_known = key == "gpu_ns"
        || KnownCounter::by_key(key).is_some()
        || WORK_COUNTS.iter().any(|(known, ..)| *known == key);
    if found.is_none() && !is_known {
        return Err(Error::Invalid(format!("{parameter}: there is no metric \"{key}\"")));
    }
    Ok(found)
}

/// Forms send an empty text for a field that was left alone.
pub(super) fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.is_empty())
}

fn tests<'a>(all: &'a DrawColumns, request: &'a DrawsRequest) -> Vec<Test<'a>> {
    let mut tests: Vec<Test> = Vec::new();
    if let Some(category) = given(&request.category) {
        tests.push(Box::new(move |at| all.category.get(at).unwrap_or(UNLABELED) == category));
    }
    if let Some(method) = given(&request.method) {
        tests.push(Box::new(move |at| all.method.get(at) == Some(method)));
    }
    if let Some(wanted) = given(&request.tags) {
        tests.push(Box::new(all.reason_tags.matching(|json| {
            let tags: Vec<String> = serde_json::from_str(json).unwrap_or_default();
            wanted.split(',').any(|wanted| tags.iter().any(|tag| tag == wanted.trim()))
        })));
    }
    if request.pass_id.is_some() {
        tests.push(Box::new(|at| all.pass_id[at] == request.pass_id));
    }
    if request.pipeline_id.is_some() {
        tests.push(Box::new(|at| all.pipeline_id[at] == request.pipeline_id));
    }
    for word in request.search.iter().flat_map(|text| text.split_whitespace()) {
        let (api_id, word) = (word.parse().ok(), word.to_lowercase());
        let texts =
            [&all.name, &all.marker, &all.api_name, &all.category, &all.subcategory, &all.detail];
        let holds = texts.map(|column| {
            let word = word.clone();
            column.matching(move |text| text.to_lowercase().contains(&word))
        });
        tests.push(Box::new(move |at| {
            api_id == Some(all.api_id[at]) || holds.iter().any(|holds| holds(at))
        }));
    }
    tests
}

/// Each draw's place in the alphabet, whatever the case.
fn ranks(column: &TextColumn) -> Vec<Option<f64>> {
    let mut order: Vec<usize> = (0..column.values.len()).collect();
    order.sort_by_cached_key(|at| column.values[*at].to_lowercase());
    let mut ranks = vec![0.0; order.len()];
    order.iter().enumerate().for_each(|(rank, at)| ranks[*at] = rank as f64);
    column.indices.iter().map(|at| at.map(|at| ranks[at as usize])).collect()
}
