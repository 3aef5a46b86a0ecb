-- A released migration is never edited: add the next number instead.
-- Columns called *key hold names as they are compared (names.key). Times are RFC 3339 in UTC.

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO settings VALUES ('arena_id', lower(hex(randomblob(8))));

CREATE TABLE tokens (
    id INTEGER PRIMARY KEY,
    user TEXT NOT NULL,
    user_key TEXT NOT NULL,
    hash TEXT NOT NULL UNIQUE,
    admin INTEGER NOT NULL,
    created TEXT NOT NULL,
    revoked TEXT
);

-- Submissions, and the snapshots of samples and of the files given to a tournament.
CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    key TEXT NOT NULL,
    owner TEXT NOT NULL,
    number INTEGER NOT NULL,
    hash TEXT NOT NULL,
    submitted INTEGER NOT NULL,
    trusted INTEGER NOT NULL,  -- may run outside a sandbox
    created TEXT NOT NULL,
    UNIQUE (key, owner, number)
);

-- A submitted name belongs to one user for good.
CREATE TABLE entries (
    key TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    version INTEGER NOT NULL REFERENCES versions,
    status TEXT NOT NULL,  -- active, replaced or withdrawn
    disqualified INTEGER NOT NULL DEFAULT 0,
    sequence INTEGER NOT NULL  -- grows with every submission
);

CREATE TABLE tournaments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    key TEXT NOT NULL,
    kind TEXT NOT NULL,
    owner TEXT NOT NULL,
    status TEXT NOT NULL,
    reason TEXT,
    seed TEXT NOT NULL,
    sealed INTEGER NOT NULL,  -- its games stay closed until it ends
    runner TEXT NOT NULL,
    workers INTEGER,
    created TEXT NOT NULL,
    ended TEXT,
    pruned INTEGER NOT NULL DEFAULT 0,
    games_played INTEGER NOT NULL DEFAULT 0,
    matches_played INTEGER NOT NULL DEFAULT 0,
    faults INTEGER NOT NULL DEFAULT 0,
    plan TEXT NOT NULL
);

-- Where a comparison stands after its last stored stage, as the protocol's Comparison.
CREATE TABLE comparisons (
    tournament INTEGER PRIMARY KEY REFERENCES tournaments,
    result BLOB NOT NULL
);

CREATE TABLE entrants (
    tournament INTEGER NOT NULL REFERENCES tournaments,
    position INTEGER NOT NULL,
    version INTEGER NOT NULL REFERENCES versions,
    challenger INTEGER NOT NULL,  -- it runs the gauntlet
    PRIMARY KEY (tournament, position)
) WITHOUT ROWID;
CREATE INDEX entrants_by_version ON entrants (version);

-- All that ratings and lists need, so that they never read `games`, and outlive pruning.
CREATE TABLE matches (
    tournament INTEGER NOT NULL REFERENCES tournaments,
    number INTEGER NOT NULL,
    variant TEXT NOT NULL,
    seating BLOB NOT NULL,  -- entrant positions; this and other lists of numbers are 32-bit little-endian
    first_game INTEGER NOT NULL,
    first_deal INTEGER NOT NULL,
    asked INTEGER NOT NULL,
    rounds INTEGER NOT NULL,
    blocked INTEGER NOT NULL,
    faults BLOB NOT NULL,  -- a count for each seat
    places BLOB NOT NULL,  -- a byte for each game and seat
    moves BLOB NOT NULL,  -- a count for each game
    PRIMARY KEY (tournament, number)
);
CREATE UNIQUE INDEX matches_by_game ON matches (tournament, first_game);

CREATE TABLE games (
    id INTEGER PRIMARY KEY,  -- tournament << 32 | the game's number
    format INTEGER NOT NULL,
    record BLOB NOT NULL
);

CREATE TABLE faults (
    tournament INTEGER NOT NULL,
    game INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    entrant INTEGER NOT NULL,
    kind TEXT NOT NULL,
    round INTEGER NOT NULL,
    move INTEGER NOT NULL,
    detail TEXT NOT NULL,
    PRIMARY KEY (tournament, game, seat)
);
CREATE INDEX faults_by_entrant ON faults (tournament, entrant, game);

CREATE TABLE notes (
    tournament INTEGER NOT NULL,
    game INTEGER NOT NULL,
    move INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (tournament, game, move)
) WITHOUT ROWID;

CREATE TABLE logs (
    tournament INTEGER NOT NULL,
    entrant INTEGER NOT NULL,
    match INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (tournament, entrant, match)
);

-- Only a cache: ratings follow from `matches`.
CREATE TABLE standings (
    scope TEXT NOT NULL,
    variant TEXT NOT NULL,
    players INTEGER NOT NULL,
    stamp TEXT NOT NULL,
    ratings BLOB NOT NULL,
    PRIMARY KEY (scope, variant, players)
);
