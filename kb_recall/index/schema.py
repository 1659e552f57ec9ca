"""The index's tables. Change VERSION with them, or with how text becomes terms: an older cache is then rebuilt."""

VERSION = 28

TABLES = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
INSERT INTO meta VALUES ('epoch', hex(randomblob(4))), ('entries', 0), ('terms', 0);

CREATE TABLE files (
    slug TEXT, name TEXT, stamp TEXT, tail_size INT, tail_crc INT, problem TEXT, has_markers INT,
    PRIMARY KEY (slug, name)
) WITHOUT ROWID;

CREATE TABLE features (
    slug TEXT PRIMARY KEY, name TEXT DEFAULT '', summary TEXT DEFAULT '', status TEXT DEFAULT 'active',
    branches TEXT DEFAULT '', tickets TEXT DEFAULT '', activity TEXT DEFAULT '', conflicts INT DEFAULT 0,
    guessed_tickets TEXT DEFAULT '', has_branch_list INT DEFAULT 0,
    parent TEXT DEFAULT '', merged_as TEXT DEFAULT '', pull_requests TEXT DEFAULT '', moved_to TEXT DEFAULT ''
) WITHOUT ROWID;

-- The last word of each of a feature's branches and tickets. A text that lacks the word cannot name the feature.
CREATE TABLE name_endings (word TEXT, slug TEXT, PRIMARY KEY (word, slug)) WITHOUT ROWID;
CREATE INDEX name_endings_by_slug ON name_endings (slug);

-- Notes, README items and summaries (those two have a section).
-- `id` is the note's, or that of the note an item came from.
CREATE TABLE entries (
    row INTEGER PRIMARY KEY AUTOINCREMENT, slug TEXT, file TEXT, hash INT, id TEXT, section TEXT, position INT,
    author TEXT, date TEXT, time TEXT, tag TEXT, tier INT, digest TEXT, arrived INT,
    -- `twin` is the row of a note's README item, or of an item's note; `rival` that of another version of a note.
    -- What amendments, links and promotion have made of it.
    retired TEXT DEFAULT '', twin INT DEFAULT 0, rival INT DEFAULT 0, hidden INT DEFAULT 0, confidence INT DEFAULT 50,
    always INT, guard INT, pinned INT, golden INT DEFAULT 0,
    title TEXT, body TEXT, source TEXT, saved_details TEXT, details TEXT, terms TEXT, problem TEXT,
    first_wording TEXT AS (iif(instr(saved_details, '"first_wording"'), saved_details ->> 'first_wording', NULL))
);
CREATE INDEX entries_by_file ON entries (slug, file, hash);
CREATE INDEX entries_with_problems ON entries (slug, file) WHERE problem != '';
CREATE INDEX entries_by_id ON entries (id) WHERE id != '';
CREATE INDEX entries_by_digest ON entries (digest);
CREATE INDEX entries_listed ON entries (slug, tier, time) WHERE retired = '' AND hidden = 0;
CREATE INDEX notes_current ON entries (slug) WHERE section = '' AND retired = '';
CREATE INDEX items_counted ON entries (slug, section, tier, twin)
    WHERE section != '' AND retired = '' AND hidden = 0 AND source NOT LIKE '###%';
CREATE INDEX entries_standing ON entries (slug) WHERE always OR guard OR pinned OR golden;
CREATE INDEX rewordings ON entries (first_wording, retired, slug) WHERE first_wording IS NOT NULL;

CREATE TABLE amendments (
    row INTEGER PRIMARY KEY, slug TEXT, file TEXT, hash INT, id TEXT, target TEXT, kind TEXT, time TEXT, author TEXT,
    details TEXT
);
CREATE INDEX amendments_by_file ON amendments (slug, file);
CREATE INDEX purges ON amendments (id) WHERE kind = 'purge';
CREATE INDEX amendments_by_target ON amendments (target);

-- `target` is an id as written, and `resolved` the row that it means.
CREATE TABLE links (entry INT, kind TEXT, target TEXT, resolved INT);
CREATE INDEX links_by_entry ON links (entry);
CREATE INDEX links_by_target ON links (target);
CREATE INDEX links_by_resolved ON links (resolved);
CREATE INDEX contradictions ON links (entry) WHERE kind = 'contradicts';

-- `key` is a quick test that rules most input out; `pattern` decides, but for the paths that match `exception`.
CREATE TABLE triggers (
    kind TEXT, key TEXT, entry INT, pattern TEXT, spelling TEXT, exception TEXT DEFAULT '',
    PRIMARY KEY (kind, key, entry, pattern, spelling)
) WITHOUT ROWID;
CREATE INDEX triggers_by_entry ON triggers (entry);

-- The notes that name a source, once for each file that had their words. `source` is empty if a person chose those.
CREATE TABLE imported (
    entry INT, id TEXT, slug TEXT, source TEXT, root TEXT, on_request INT,
    family TEXT, is_outranked INT DEFAULT 0,  -- the same for all versions of a record; whether a later one retires it
    PRIMARY KEY (entry, source)
) WITHOUT ROWID;
CREATE INDEX imported_by_source ON imported (source, root, slug);
CREATE INDEX imported_by_family ON imported (slug, family) WHERE family != '';
CREATE INDEX imported_outranked ON imported (id) WHERE is_outranked;
CREATE INDEX imported_on_request ON imported (id) WHERE on_request;

-- What has become of an entry's code, in the checkout with this root.
CREATE TABLE stale_marks (
    entry INT, checkout TEXT, remark TEXT,
    branch TEXT, path TEXT, stamp TEXT,  -- what was checked out, and the anchored file with its stamp
    PRIMARY KEY (entry, checkout)
) WITHOUT ROWID;

CREATE TABLE terms (term TEXT PRIMARY KEY, entries INT, mentions INT) WITHOUT ROWID;
CREATE VIRTUAL TABLE texts USING fts5 (terms, content='', tokenize='ascii');
"""
