-- From this version on, a plan may have schedule format 2, which an earlier release would misread.

-- What a tournament's format has found, in that format's own form.
ALTER TABLE comparisons RENAME TO outcomes;

-- A log is a process's, from the first game of `match` to this one; if null, to the end of that match.
ALTER TABLE logs ADD COLUMN last_game INTEGER;

-- A JSON list, by seat, of the values that tuning tried in place of the bots' own.
ALTER TABLE matches ADD COLUMN params TEXT;

CREATE INDEX matches_by_deal ON matches (tournament, first_deal);

-- How fast and how large the bot with these files was when it last played. It only guides planning.
CREATE TABLE paces (
    hash TEXT PRIMARY KEY,
    seconds REAL NOT NULL,  -- spent on `choices`; both fade, so that recent heats count most
    choices REAL NOT NULL,
    start_seconds REAL NOT NULL,
    memory INTEGER
);

-- What an entrant's choices took, in seconds. It is no part of the results, and is never exported.
CREATE TABLE timings (
    tournament INTEGER NOT NULL,
    entrant INTEGER NOT NULL,
    seconds REAL NOT NULL,
    longest REAL NOT NULL,
    lowest_reserve REAL NOT NULL,
    bands TEXT NOT NULL,  -- JSON pairs of a band and its choices, as in match/timing.py
    PRIMARY KEY (tournament, entrant)
) WITHOUT ROWID;

-- The entry's place in the queue for first rounds: its `sequence`, or that of an earlier submission that still waited.
ALTER TABLE entries ADD COLUMN place INTEGER NOT NULL DEFAULT 0;
UPDATE entries SET place = sequence;

-- A ladder has thousands of rounds, and their rows are long.
CREATE INDEX tournaments_by_kind ON tournaments (kind, status, ended, matches_played, games_played, faults, created);

-- Everyone who has had a token. An owner is a team's name or, outside a team, a user's; no name is both.
CREATE TABLE people (
    key TEXT PRIMARY KEY,
    user TEXT NOT NULL UNIQUE,
    team TEXT,
    has_left_team INTEGER NOT NULL DEFAULT 0,
    details TEXT NOT NULL DEFAULT '{}'  -- their row of the roster, as a JSON object in the order of its columns
);
INSERT OR IGNORE INTO people (key, user) SELECT user_key, user FROM tokens ORDER BY id;

-- A team stays when its members have gone, since old versions and tournaments name it.
CREATE TABLE teams (key TEXT PRIMARY KEY, name TEXT NOT NULL);

CREATE TABLE extensions (owner TEXT PRIMARY KEY, deadline TEXT NOT NULL);

-- An owner's last submission, if it was not accepted.
CREATE TABLE rejections (owner TEXT PRIMARY KEY, arrived TEXT NOT NULL, problem TEXT NOT NULL);

-- When a version was first submitted, and for which owner. Both stay the same when its bot changes hands.
ALTER TABLE versions ADD COLUMN arrived TEXT;
ALTER TABLE versions ADD COLUMN author TEXT;
UPDATE versions SET arrived = created, author = owner WHERE submitted;

-- The name that the entry was sent with, if that was someone else's.
ALTER TABLE entries ADD COLUMN wanted_key TEXT;

-- What its holder calls a token that they made themselves, or 'invitation'.
ALTER TABLE tokens ADD COLUMN label TEXT;

CREATE TABLE invitations (
    id INTEGER PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    token INTEGER REFERENCES tokens,  -- what a personal link signs in with; if null, whoever opens it picks a name
    uses INTEGER,
    used INTEGER NOT NULL DEFAULT 0,
    created TEXT NOT NULL,
    expires TEXT,
    revoked TEXT
);

-- A signed-in browser. It has the rights of its token, for as long as that has them.
CREATE TABLE sessions (hash TEXT PRIMARY KEY, token INTEGER NOT NULL REFERENCES tokens, seen REAL NOT NULL);

-- What a user last typed into the site's editor, until it is accepted.
CREATE TABLE edits (user TEXT PRIMARY KEY, name TEXT NOT NULL, text TEXT NOT NULL, saved TEXT NOT NULL);
