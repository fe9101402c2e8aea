//! Every limit of the service. `docs/service.md` states them.

use std::time::Duration;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// Enough for the largest batch of ML-DSA-87 signatures.
pub const BODY: usize = 16 * MIB;
/// A body up to this size is dealt with on the spot, outside the memory budget.
pub const SMALL_BODY: usize = 16 * KIB;
pub const HEADERS: usize = 32 * KIB;
pub const BATCH: usize = 2048;
/// Of a request or of one item of a batch.
pub const PARAMETERS: usize = 32;
/// No rotation takes a key past this many, which is the most that we read from a JWKS.
pub const VERSIONS: usize = 10_000;

/// For the large requests that are under way, and their responses.
pub const MEMORY: usize = 2 * TOKEN_MEMORY;
/// The most of that for one token.
pub const TOKEN_MEMORY: usize = 96 * MIB;
/// And for all the requests that have none: enough for the log's largest file.
pub const STRANGERS_MEMORY: usize = 24 * MIB;
/// Single requests waiting to sign with one key version, and as many to verify.
pub const QUEUE: usize = 512;
/// With those being turned away, this stays under the usual limit of 1,024 open files.
pub const CONNECTIONS: usize = 900;
/// For each token, if there are several. It is less than `QUEUE`, so no token can fill that either.
pub const TOKEN_CONNECTIONS: usize = CONNECTIONS / 2;
pub const TURNED_AWAY: usize = 64;

/// Lines of the log that wait for standard error.
pub const LOG_QUEUE: usize = 8192;

/// For a handshake, a body, or a client that stops reading.
pub const IDLE: Duration = Duration::from_secs(30);
/// For the next request's headers. Proxies and clients keep an idle connection for 60 to 90 seconds,
/// and whoever closes first can cut off a request on its way.
pub const KEEP_ALIVE: Duration = Duration::from_secs(100);
/// How long a connection that we are closing, or the log's reader, gets to take our last words.
pub const LINGER: Duration = Duration::from_secs(1);
pub const DRAIN: Duration = Duration::from_secs(25);
pub const REFRESH_EVERY: Duration = Duration::from_secs(1);
/// How long a request to a read-only server waits to hear whether its key has a new version.
pub const LOOKUP: Duration = Duration::from_secs(1);
pub const LOOKUP_THREADS: usize = 4;

/// Requests that wait for the log's next commit.
pub const LOG_WAITING: usize = 1024;
/// Records that wait for the audit trail's journal: about 16 MB.
pub const AUDIT_WAITING: usize = 32 * BATCH;
/// How long a record of the audit trail waits in its journal. Moving records on holds up all signing.
pub const AUDIT_LAG: Duration = Duration::from_secs(1);
/// Under load, the least time from one of its syncs to the next. Each costs as much CPU time as a signature.
pub const AUDIT_GATHER: Duration = Duration::from_millis(1);
pub const LOG_READERS: usize = 4;
/// Of a request to the witness: a proof, and a checkpoint with a few ML-DSA signatures.
pub const WITNESS_BODY: usize = 64 * KIB;
