CREATE TABLE alarms (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    camera TEXT,
    started_at REAL NOT NULL,
    raised_at REAL NOT NULL,
    reason TEXT NOT NULL,
    confidence REAL NOT NULL,
    raised_s REAL NOT NULL,
    ended_at REAL,
    also_seen_by TEXT NOT NULL, -- a JSON list of cameras
    room TEXT,
    track INTEGER,
    zone TEXT,
    cause TEXT,
    action TEXT,
    subject TEXT,
    x REAL,
    y REAL,
    private INTEGER NOT NULL,
    quiet TEXT,
    acknowledged_at REAL,
    acknowledged_by TEXT,
    closed_by TEXT,
    false_alarm INTEGER NOT NULL
);
CREATE INDEX alarms_by_time ON alarms (raised_at);
CREATE INDEX open_alarms ON alarms (raised_at) WHERE ended_at IS NULL;
CREATE INDEX unacknowledged_alarms ON alarms (camera, kind, raised_at)
    WHERE acknowledged_at IS NULL AND quiet IS NULL;

-- When each destination is next to be told of each alarm.
CREATE TABLE notices (
    alarm TEXT NOT NULL REFERENCES alarms ON DELETE CASCADE,
    destination TEXT NOT NULL,
    due_at REAL,
    told INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (alarm, destination)
);
CREATE INDEX due_notices ON notices (due_at) WHERE due_at IS NOT NULL;

-- Messages that their destination has not yet confirmed.
CREATE TABLE outbox (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    alarm TEXT NOT NULL REFERENCES alarms ON DELETE CASCADE,
    destination TEXT NOT NULL,
    topic TEXT NOT NULL, -- messages of one topic can share a notice to people
    body TEXT NOT NULL,
    due_at REAL NOT NULL,
    rank REAL NOT NULL,
    refusals INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX outbox_in_order ON outbox (destination, refusals / 3, rank);
CREATE INDEX outbox_by_alarm ON outbox (alarm, destination);

CREATE TABLE silences (
    camera TEXT NOT NULL,
    kind TEXT NOT NULL,
    until REAL NOT NULL,
    set_by TEXT NOT NULL,
    PRIMARY KEY (camera, kind)
);

CREATE TABLE arming (
    camera TEXT NOT NULL,
    zone TEXT NOT NULL,
    armed INTEGER NOT NULL,
    until REAL,
    PRIMARY KEY (camera, zone)
);

CREATE TABLE users (name TEXT PRIMARY KEY COLLATE NOCASE, password_hash TEXT NOT NULL);
CREATE TABLE sessions (
    digest TEXT PRIMARY KEY,
    name TEXT NOT NULL COLLATE NOCASE REFERENCES users ON DELETE CASCADE,
    used_at REAL NOT NULL
);
CREATE TABLE tokens (name TEXT PRIMARY KEY COLLATE NOCASE, digest TEXT NOT NULL UNIQUE);

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
