//! A connected backend: what it offers, and its run.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use drawscope_telemetry::{Host, Kind, Metric, Missing, Rates, Sampler, Telemetry};

use crate::abi::*;
use crate::backends::{Backend, DUMMY, Manners, State};
use crate::delivery::{Client, Delivery};
use crate::names::Named;
use crate::{Result, lock};

/// For a callback that is slow.
const BACKLOG: usize = 64;

pub struct Connection {
    backend: &'static Backend,
    client: Arc<Client>,
    telemetry: Telemetry,
    capabilities: Vec<Capability>,
    /// These point into `capabilities`.
    infos: Vec<CapabilityInfo>,
    sampler: Option<Sampler>,
    /// That of the run, after any that a callback stopped and so could not wait for.
    deliveries: Vec<Delivery>,
}

struct Capability {
    name: String,
    /// By id.
    metrics: Vec<(Metric, Named)>,
    infos: Vec<MetricInfo>,
}

impl Connection {
    /// The `messages` are for the client, once it may be called.
    pub fn open(
        backend: &'static Backend,
        client: Client,
        messages: &mut Vec<(Level, String)>,
    ) -> Result<Self> {
        let kind = Kind::named(backend.source).filter(|it| it.is_built_in());
        let kind = kind.filter(|_| backend.is_for_this_system).ok_or(Code::InvalidBackendId)?;
        let telemetry = Telemetry::of([(kind.name, kind.open(&Host::local()))]);
        let found = &telemetry.capabilities()[0];
        let lack = |Missing { key, reason }: &Missing| (Level::Info, format!("{key}: {reason}"));
        messages.extend(found.catalog.missing.iter().map(lack));

        let name =
            |(at, metric): (usize, &Metric)| Some((metric.clone(), (backend.name)(at, metric)?));
        let mut metrics: Vec<_> = telemetry.metrics().enumerate().filter_map(name).collect();
        metrics.sort_by_key(|(_, named)| named.id);
        metrics.dedup_by_key(|(_, named)| named.id);
        if metrics.is_empty() {
            let unnamed = || "it has no metric that libqcperf has an id for".to_owned();
            messages.push((Level::Error, found.unavailable.clone().unwrap_or_else(unnamed)));
            return Err(Code::Failed);
        }
        let mut capabilities = capabilities(backend, &metrics);
        let infos =
            (0..u8::MAX).zip(&mut capabilities).map(|(id, it)| it.info(id, backend)).collect();
        let (client, sampler, deliveries) = (Arc::new(client), None, Vec::new());
        Ok(Self { backend, client, telemetry, capabilities, infos, sampler, deliveries })
    }

    pub fn id(&self) -> u32 {
        self.backend.id.into()
    }

    pub fn info(&mut self) -> BackendInfo {
        let (capabilities, capability_count) = (self.infos.as_mut_ptr(), self.infos.len() as u8);
        BackendInfo { backend_id: self.backend.id, capabilities, capability_count }
    }

    pub fn set_data_callback(&mut self, callback: DataCallback) -> Result {
        let mut on_data = lock(&self.client.on_data);
        if on_data.is_some() && self.backend.manners != Manners::Lenient {
            return Err(Code::CallbackAlreadySet);
        }
        *on_data = Some(callback);
        Ok(())
    }

    pub fn start(&mut self, request: Request) -> Result {
        let state = State {
            capabilities: self.infos.len(),
            has_callback: lock(&self.client.on_data).is_some(),
            is_running: self.sampler.is_some(),
        };
        let Request { capability_id, streaming_ms, sampling_ms } =
            self.backend.accept(request, state)?;
        let metrics = &self.capabilities[usize::from(capability_id)].metrics;
        let choice =
            self.telemetry.choose(|it| metrics.iter().any(|(metric, _)| metric.key == it.key));
        let choice = choice.map_err(|_| Code::Failed)?;
        let column = |(metric, named): &(Metric, Named)| {
            Some((choice.metrics.iter().position(|it| it.key == metric.key)?, named.clone()))
        };
        let columns = metrics.iter().filter_map(column).collect();

        let [sampling, streaming] =
            [sampling_ms, streaming_ms].map(|ms| Duration::from_millis(ms.into()));
        let rates = Rates { sampling, streaming, backlog: BACKLOG };
        let (sampler, batches) = self.telemetry.start(&choice, rates).map_err(|_| Code::Failed)?;
        let delivery = Delivery::start(&self.client, capability_id, columns, batches);
        self.deliveries.retain(Delivery::is_running);
        self.deliveries.push(delivery.map_err(|_| Code::Failed)?);
        self.sampler = Some(sampler);
        Ok(())
    }

    /// Ends the sampling. The caller finishes the deliveries once it has let go of the lock.
    pub fn stop(&mut self) -> Vec<Delivery> {
        if Delivery::is_calling() {
            self.deliveries.iter().for_each(Delivery::silence);
        }
        self.sampler = None;
        if Delivery::is_calling() { Vec::new() } else { std::mem::take(&mut self.deliveries) }
    }

    /// The lists last until the last callback has returned.
    pub fn close(mut self) {
        self.stop().into_iter().for_each(Delivery::finish);
        if !self.deliveries.is_empty() {
            // A callback cannot wait for the callbacks, so a thread keeps the lists for them.
            thread::spawn(move || self.close());
        }
    }
}

/// A capability counts its metrics in one byte, so more than that go into further ones.
fn capabilities(backend: &Backend, metrics: &[(Metric, Named)]) -> Vec<Capability> {
    if backend.id == DUMMY {
        let capability = |at, count| Capability::new(format!("capability_{at}"), &metrics[..count]);
        return vec![capability(0, 5), capability(1, 10)];
    }
    let capability = |(at, metrics)| match at {
        0 => Capability::new(backend.capability.to_owned(), metrics),
        _ => Capability::new(format!("{}_{at}", backend.capability), metrics),
    };
    metrics.chunks(u8::MAX.into()).enumerate().map(capability).collect()
}

impl Capability {
    fn new(name: String, metrics: &[(Metric, Named)]) -> Self {
        let info = |(metric, named): &(Metric, Named)| {
            let (name, name_length) = fixed(&named.name);
            let (unit, unit_length) = fixed(named.unit);
            let (description, description_length) =
                fixed(&format!("{}. {}", metric.name, metric.description));
            let id = named.id;
            MetricInfo { id, name, name_length, description, description_length, unit, unit_length }
        };
        Self { name, metrics: metrics.to_vec(), infos: metrics.iter().map(info).collect() }
    }

    fn info(&mut self, id: u8, backend: &Backend) -> CapabilityInfo {
        let (name, name_length) = fixed(&self.name);
        CapabilityInfo {
            id,
            name,
            name_length,
            metrics: self.infos.as_mut_ptr(),
            metric_count: self.infos.len() as u8,
            streaming_ms: padded(backend.streaming_ms),
            streaming_count: backend.streaming_ms.len() as u8,
            sampling_ms: padded(backend.sampling_ms),
            sampling_count: backend.sampling_ms.len() as u8,
        }
    }
}
