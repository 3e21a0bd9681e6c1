//! Imports a file, and does with its snapshots what a user can.

use std::path::Path;

use drawscope_service::browse::{Aggregate, DrawsRequest, PictureOf, PictureStyle};
use drawscope_service::code::CodeForm;
use drawscope_service::compare::diff;
use drawscope_service::export::{ExportFormat, ExportRequest};
use drawscope_service::report::ReportRequest;
use drawscope_service::top::TopRequest;
use drawscope_service::{Layers, Service, SnapshotId};
use fastrand::Rng;

use crate::mutate::pick;
use crate::scratch::Scratch;

pub struct Project {
    pub service: Service,
    pub scratch: Scratch,
}

impl Project {
    pub fn new() -> Self {
        // SPIRV-Cross may crash, and the product keeps it in a process of its own too.
        drawscope_service::translate_in_child("false", "");
        let scratch = Scratch::new();
        let service = Service::open(&scratch.path("project"), Layers::default(), &|_| {}).unwrap();
        Self { service, scratch }
    }

    /// Whether it was imported. A refusal must name the file.
    pub fn import(&self, rng: &mut Rng, path: &Path) -> bool {
        if std::env::var_os("DRAWSCOPE_FUZZ_PARSERS_ONLY").is_some() {
            return self.scratch.try_import(path).is_ok();
        }
        for earlier in self.service.snapshot_entries().unwrap() {
            self.service.delete_snapshot(earlier.id()).unwrap();
        }
        match self.service.import(&[path.to_owned()], &|_| {}) {
            Ok(all) => all.iter().for_each(|it| self.look_through(rng, it.added.snapshot_id)),
            Err(error) => {
                let (message, name) = (format!("{error:#}"), path.file_name().unwrap());
                assert!(message.contains(name.to_str().unwrap()), "{message}");
                return false;
            }
        }
        true
    }

    /// What reads the index must work. What needs a blob may say that it is unfit.
    fn look_through(&self, rng: &mut Rng, id: SnapshotId) {
        let (service, name) = (&self.service, &id.to_string());
        let frame = service.open_snapshot(Some(name)).unwrap().frame;
        service.top(Some(name), &TopRequest::default()).unwrap();
        service.overview(id).unwrap();
        service.draws(id, &DrawsRequest::default()).unwrap();
        service.draw_columns(id).unwrap();
        service.telemetry(id).unwrap();
        service.telemetry_samples(id, None, 4).unwrap();
        let metrics = service.metrics(id).unwrap();
        metrics.spreads_by_category();
        metrics.all_by_category(Aggregate::named(None).unwrap());
        let _ = metrics.correlations(&None, metrics.cost_key(&None));

        let mut pictures = vec![PictureOf::Screenshot, PictureOf::Finding { rank: 1 }];
        if !frame.passes.is_empty() {
            let pass_id = pick(rng, &frame.passes).id;
            service.pass_detail(id, pass_id).unwrap();
            pictures.push(PictureOf::Overdraw { pass_id });
            pictures.push(PictureOf::PassOutput { pass_id, attachment: None });
        }
        for api_id in frame.draws.iter().map(|it| it.api_id()).filter(|_| rng.u8(..3) == 0).take(3)
        {
            service.draw_view(id, api_id).unwrap();
            service.dc_detail(id, api_id).unwrap();
            let _ = service.draw_mesh(id, api_id);
            let _ = service.draw_code(id, api_id, CodeForm::Driver, None);
            pictures.push(PictureOf::Coverage { api_id });
            pictures.push(PictureOf::DrawOverdraw { api_id });
            pictures.push(PictureOf::Texture { api_id, index: 0, mip: None });
        }
        for picture in pictures {
            let _ = service.picture(id, picture, &PictureStyle::default());
        }
        diff(&[&frame], &[&frame]);

        let out = Scratch::new();
        if rng.bool() {
            let request = ReportRequest { output: Some(out.path("report")), ..Default::default() };
            service.report(Some(name), &request, &|_| {}).unwrap();
        } else {
            let format = pick(rng, ExportFormat::NAMES).1;
            let request = ExportRequest { format, output: out.path("export"), rules: None };
            let _ = service.export(Some(name), &request, &|_| {});
        }
    }
}
