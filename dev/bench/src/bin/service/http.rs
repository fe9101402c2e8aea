//! The service on loopback: batches, single requests, and ten times the load that it can serve.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use base64::prelude::*;
use lattisign::{Algorithm, SigningKey};
use serde_json::{Value, json};
use tokio::task::JoinSet;

use crate::client::{Connection, request};
use crate::server::{Mode, Server};

const BATCH: usize = 1000;
const CONNECTIONS: usize = 64;
const ROUNDS: usize = 5;
/// Long enough to hold its share of the audit trail's commits, which come once a second.
const ROUND: Duration = Duration::from_millis(4500);
const OVERLOAD: Duration = Duration::from_secs(10);

pub fn measure() -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        let mut messages = vec![[0; 32]; BATCH];
        getrandom::fill(messages.as_flattened_mut())?;
        let with = Subject::start(Mode::Usual, &messages).await?;
        let without = Subject::start(Mode::NotCoalescing, &messages).await?;
        let audited = Subject::start(Mode::Audited, &messages).await?;
        batches(&with, &messages).await?;
        singles(&with, &without, &audited).await?;
        overload(&with).await
    })
}

/// A server with one key, and requests to sign and to verify with it.
struct Subject {
    server: Server,
    single: [Arc<[u8]>; 2],
    batch: [Arc<[u8]>; 2],
}

const JOBS: [&str; 2] = ["sign", "verify"];

impl Subject {
    async fn start(mode: Mode, messages: &[[u8; 32]]) -> Result<Self> {
        let server = Server::start(mode)?;
        let mut connection = Connection::open(server.address).await?;
        connection.call(&request("keys/k", &json!({"type": "mldsa-65"}))).await?;
        let mut items: Vec<Value> = messages
            .iter()
            .map(|message| json!({"input": BASE64_STANDARD.encode(message)}))
            .collect();
        let both = |path, items: &[Value]| -> [Arc<[u8]>; 2] {
            [items[0].clone(), json!({"batch_input": items})]
                .map(|body| request(path, &body).into())
        };
        let [sign_one, sign_all] = both("sign/k", &items);
        let signed = connection.call(&sign_all).await?;
        for (i, item) in items.iter_mut().enumerate() {
            item["signature"] = signed["batch_results"][i]["signature"].clone();
        }
        let [verify_one, verify_all] = both("verify/k", &items);
        let verdicts = connection.call(&verify_all).await?;
        ensure!((0..BATCH).all(|i| verdicts["batch_results"][i]["valid"] == true));
        Ok(Self { server, single: [sign_one, verify_one], batch: [sign_all, verify_all] })
    }

    /// Each connection repeats `request` for one round, as soon as it has had its answer.
    async fn load(&self, request: &Arc<[u8]>, connections: usize) -> Result<Load> {
        let address = self.server.address;
        let cpu = self.server.cpu_seconds()?;
        let start = Instant::now();
        let client = |request: Arc<[u8]>| async move {
            let mut connection = Connection::open(address).await?;
            let mut latencies = Vec::new();
            while start.elapsed() < ROUND {
                let sent = Instant::now();
                ensure!(connection.send(&request).await? == 200);
                latencies.push(sent.elapsed().as_secs_f64() * 1e3);
            }
            Ok(latencies)
        };
        let clients = JoinSet::from_iter((0..connections).map(|_| client(request.clone())));
        let latencies = clients.join_all().await.into_iter().collect::<Result<Vec<_>>>()?.concat();
        let count = latencies.len() as f64;
        Ok(Load {
            per_second: count / start.elapsed().as_secs_f64(),
            cpu_micros: (self.server.cpu_seconds()? - cpu) * 1e6 / count,
            median_millis: quantile(latencies.iter().copied(), 0.5),
            p99_millis: quantile(latencies, 0.99),
        })
    }
}

/// One round's figures, for each request.
struct Load {
    per_second: f64,
    cpu_micros: f64,
    median_millis: f64,
    p99_millis: f64,
}

fn quantile(values: impl IntoIterator<Item = f64>, fraction: f64) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values.get((values.len() as f64 * fraction) as usize).copied().unwrap_or(f64::NAN)
}

async fn batches(subject: &Subject, messages: &[[u8; 32]]) -> Result<()> {
    let key = SigningKey::generate(Algorithm::MlDsa65)?;
    let signatures = key.sign_batch(messages)?;
    let mut buffer = signatures.as_bytes().to_vec();
    println!("\nBatches of {BATCH}, in µs of CPU for each message:");
    for (job, request) in JOBS.into_iter().zip(&subject.batch) {
        let mut rounds = Vec::new();
        for _ in 0..ROUNDS {
            let start = Instant::now();
            let mut count = 0;
            while start.elapsed() < ROUND / 2 {
                match job {
                    "sign" => key.signing().sign_batch_into(messages, &mut buffer)?,
                    _ => key.verifying_key().verify_batch(messages, &signatures).into_result()?,
                }
                count += BATCH;
            }
            let library = start.elapsed().as_secs_f64() * 1e6 / count as f64;
            let served = subject.load(request, 1).await?.cpu_micros / BATCH as f64;
            rounds.push([library, served, 100.0 * library / served]);
        }
        let [library, served, share] =
            [0, 1, 2].map(|i| quantile(rounds.iter().map(|r| r[i]), 0.5));
        println!(
            "  {job:<8}library {library:.2}, service {served:.2}: {share:.0}% of the library's rate"
        );
    }
    Ok(())
}

async fn singles(with: &Subject, without: &Subject, audited: &Subject) -> Result<()> {
    println!("\nSingle requests from {CONNECTIONS} connections:");
    println!("{:>40}{:>10}{:>11}{:>9}", "a second", "CPU µs", "median ms", "p99 ms");
    for (i, job) in JOBS.into_iter().enumerate() {
        let mut sides =
            vec![("coalescing", with, Vec::new()), ("not coalescing", without, Vec::new())];
        sides.extend((job == "sign").then(|| ("audited", audited, Vec::new())));
        for _ in 0..ROUNDS {
            for (_, subject, rounds) in &mut sides {
                rounds.push(subject.load(&subject.single[i], CONNECTIONS).await?);
            }
        }
        for (name, _, rounds) in sides {
            let median = |figure: fn(&Load) -> f64| quantile(rounds.iter().map(figure), 0.5);
            println!(
                "  {job:<8}{name:<20}{:>10.0}{:>10.1}{:>11.2}{:>9.2}",
                median(|load| load.per_second),
                median(|load| load.cpu_micros),
                median(|load| load.median_millis),
                median(|load| load.p99_millis),
            );
        }
    }
    Ok(())
}

/// Requests arrive by the clock, each on a new connection, however the others fare.
async fn overload(subject: &Subject) -> Result<()> {
    let address = subject.server.address;
    let request = &subject.batch[0];
    let saturating = 2 * std::thread::available_parallelism()?.get();
    let before = subject.load(request, saturating).await?.per_second;
    let mut clock = tokio::time::interval(Duration::from_secs_f64(0.1 / before));
    let mut clients = JoinSet::new();
    let start = Instant::now();
    while start.elapsed() < OVERLOAD {
        clock.tick().await;
        let request = request.clone();
        let sent = Instant::now();
        clients.spawn(async move {
            let status = async { Connection::open(address).await?.send(&request).await }.await;
            (status.map_or("no answer".into(), |status| status.to_string()), sent.elapsed())
        });
    }
    let offered = clients.len() as f64 / OVERLOAD.as_secs_f64();
    let mut outcomes = BTreeMap::<String, Vec<f64>>::new();
    for (outcome, latency) in clients.join_all().await {
        outcomes.entry(outcome).or_default().push(latency.as_secs_f64() * 1e3);
    }
    let after = subject.load(request, saturating).await?.per_second;

    println!(
        "\nBatches to sign, a second: it serves {before:.0}, is offered {offered:.0}, and then serves {after:.0}"
    );
    for (outcome, latencies) in outcomes {
        let [median, p99] =
            [0.5, 0.99].map(|fraction| quantile(latencies.iter().copied(), fraction));
        println!(
            "  {outcome}: {} requests, median {median:.1} ms, p99 {p99:.1} ms",
            latencies.len()
        );
    }
    println!("  peak memory: {:.0} MB", subject.server.peak_megabytes()?);
    Ok(())
}
