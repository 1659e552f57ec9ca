"""The history's tables. Raise VERSION with them, or with what is read from a transcript: it is then rebuilt."""

VERSION = 9

TABLES = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- `bookmark` says where to go on reading, and `seal` is a checksum of what stood before it.
CREATE TABLE transcripts (
    row INTEGER PRIMARY KEY, path TEXT UNIQUE, stamp TEXT, size INT, bookmark TEXT, seal INT, is_ours INT
);
-- Those of other projects. Not even their paths are kept, only checksums.
CREATE TABLE passed_over (path INTEGER PRIMARY KEY, stamp TEXT, size INT);

-- Each turn belongs to the first transcript that had it. A fork is read again when its original goes.
CREATE TABLE turns (key INTEGER PRIMARY KEY, transcript INT REFERENCES transcripts ON DELETE CASCADE);
CREATE INDEX turns_by_transcript ON turns (transcript);
CREATE TABLE copies (
    original INT, transcript INT REFERENCES transcripts ON DELETE CASCADE, PRIMARY KEY (original, transcript)
) WITHOUT ROWID;

-- `source` is a conversation's id or a commit's hash. A commit has no transcript, and its `speaker` is its author.
CREATE TABLE passages (
    row INTEGER PRIMARY KEY, key INT UNIQUE, transcript INT REFERENCES transcripts ON DELETE CASCADE, source TEXT,
    kind TEXT, speaker TEXT, time REAL, branch TEXT, is_typed INT, has_failed INT, text TEXT
);
CREATE INDEX passages_by_transcript ON passages (transcript);
CREATE INDEX passages_by_source ON passages (source, time);
CREATE INDEX passages_by_branch ON passages (branch);

-- `target` is the start of the reverted commit's hash, and `subject` its subject. Either may be empty.
CREATE TABLE reverts (hash TEXT, time REAL, target TEXT, subject TEXT);

-- What conversations did to the code. `name` is the end of `path`; `lines` and `tokens` are checksums, four bytes each.
CREATE TABLE edits (
    transcript INT REFERENCES transcripts ON DELETE CASCADE, name TEXT, conversation TEXT, time REAL, path TEXT,
    lines BLOB, tokens BLOB
);
CREATE INDEX edits_by_transcript ON edits (transcript);
CREATE INDEX edits_by_name ON edits (name, time);
CREATE TABLE commit_runs (
    transcript INT REFERENCES transcripts ON DELETE CASCADE, conversation TEXT, time REAL, printed_hash TEXT, text TEXT
);
CREATE INDEX commit_runs_by_transcript ON commit_runs (transcript);
CREATE INDEX commit_runs_by_time ON commit_runs (time);
CREATE INDEX commit_runs_by_hash ON commit_runs (printed_hash);

CREATE VIRTUAL TABLE texts USING fts5 (terms, content='', tokenize='ascii');
INSERT INTO texts (texts, rank) VALUES ('secure-delete', 1);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (texts, row);
"""
