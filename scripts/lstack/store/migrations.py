"""The schema, as named steps in order. A released step never changes: add a new one."""

APPLICATION_ID = 0x4C53544B  # "LSTK"

MIGRATIONS = {
    "projects-and-events": (
        f"PRAGMA application_id = {APPLICATION_ID}",
        "CREATE TABLE meta (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID",
        "CREATE TABLE spool_applied (name TEXT PRIMARY KEY) WITHOUT ROWID",
        """CREATE TABLE checkouts (
            birth TEXT PRIMARY KEY, path TEXT NOT NULL, name TEXT NOT NULL,
            remote TEXT NOT NULL, project TEXT NOT NULL
        ) WITHOUT ROWID""",
        """CREATE TABLE sessions (
            id TEXT PRIMARY KEY, project TEXT NOT NULL, folder TEXT NOT NULL, client_pid INTEGER,
            started_at INTEGER NOT NULL, seen_at INTEGER NOT NULL
        ) WITHOUT ROWID""",
        "CREATE INDEX sessions_by_client ON sessions (client_pid, seen_at)",
        "CREATE INDEX sessions_by_project ON sessions (project, seen_at)",
        """CREATE TABLE events (
            id INTEGER PRIMARY KEY AUTOINCREMENT, at INTEGER NOT NULL, project TEXT NOT NULL,
            session TEXT NOT NULL, agent TEXT NOT NULL, turn TEXT NOT NULL,
            kind TEXT NOT NULL, text TEXT NOT NULL, data TEXT NOT NULL
        )""",
        "CREATE INDEX events_by_session ON events (session, kind)",
    ),
    "memories": (
        """CREATE TABLE memories (
            id INTEGER PRIMARY KEY AUTOINCREMENT, uid TEXT NOT NULL UNIQUE,
            kind TEXT NOT NULL, project TEXT NOT NULL, key TEXT, type TEXT,
            source TEXT NOT NULL, confidence INTEGER NOT NULL, trusted INTEGER NOT NULL,
            superseded_by INTEGER, recalls INTEGER NOT NULL,
            created_at INTEGER NOT NULL, updated_at INTEGER NOT NULL,
            session TEXT, branch TEXT, commit_sha TEXT, text TEXT NOT NULL,
            tags TEXT NOT NULL, files TEXT NOT NULL, metadata TEXT NOT NULL, terms TEXT NOT NULL
        )""",
        "CREATE INDEX memories_by_key ON memories (project, key) WHERE key IS NOT NULL",
        "CREATE INDEX memories_by_age ON memories (project, kind, superseded_by, created_at)",
        """CREATE INDEX memories_by_standing
            ON memories (project, kind, superseded_by, trusted, confidence, created_at, source)""",
        "CREATE INDEX memories_by_use ON memories (project, kind, superseded_by, recalls) WHERE recalls > 0",
        "CREATE TABLE forgotten (uid TEXT PRIMARY KEY, project TEXT NOT NULL, at INTEGER NOT NULL) WITHOUT ROWID",
    ),
    "guards": (
        """CREATE TABLE guards (
            session TEXT PRIMARY KEY, mode TEXT, mode_at INTEGER NOT NULL DEFAULT 0,
            boundary TEXT NOT NULL DEFAULT '[]', frozen_at INTEGER NOT NULL DEFAULT 0
        ) WITHOUT ROWID""",
        "CREATE TABLE allowances (session TEXT, digest TEXT, PRIMARY KEY (session, digest)) WITHOUT ROWID",
        "ALTER TABLE sessions ADD COLUMN end_reason TEXT",
    ),
    "vectors": (
        """CREATE TABLE vectors (
            id INTEGER PRIMARY KEY AUTOINCREMENT, model TEXT NOT NULL, memory INTEGER NOT NULL, vector BLOB NOT NULL,
            UNIQUE (model, memory)
        )""",
        "CREATE INDEX vectors_by_memory ON vectors (memory)",
        "CREATE TABLE vectors_dropped (model TEXT NOT NULL, memory INTEGER NOT NULL)",
        """CREATE TRIGGER vector_dropped AFTER DELETE ON vectors
            BEGIN INSERT INTO vectors_dropped VALUES (old.model, old.memory); END""",
        "CREATE TRIGGER memory_deleted AFTER DELETE ON memories BEGIN DELETE FROM vectors WHERE memory = old.id; END",
        """CREATE TRIGGER memory_retired AFTER UPDATE OF superseded_by ON memories
            BEGIN DELETE FROM vectors WHERE memory = old.id; END""",
        # The vector stays, under a new id, so that the index files it anew.
        """CREATE TRIGGER memory_moved AFTER UPDATE OF project ON memories BEGIN
            INSERT INTO vectors_dropped SELECT model, memory FROM vectors WHERE memory = old.id;
            REPLACE INTO vectors (model, memory, vector)
                SELECT model, memory, vector FROM vectors WHERE memory = old.id;
        END""",
    ),
    "history": (
        """CREATE TABLE episodes (
            id INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL, session TEXT NOT NULL,
            first_at INTEGER NOT NULL, last_at INTEGER NOT NULL, is_closed INTEGER NOT NULL DEFAULT 0,
            state TEXT NOT NULL, attempts INTEGER NOT NULL DEFAULT 0, retry_at INTEGER NOT NULL DEFAULT 0, error TEXT
        )""",
        "CREATE INDEX episodes_by_session ON episodes (session, is_closed)",
        "CREATE INDEX episodes_by_state ON episodes (state)",
        "ALTER TABLE events ADD COLUMN episode INTEGER",
        "CREATE INDEX events_by_episode ON events (episode) WHERE episode IS NOT NULL",
        "CREATE INDEX memories_by_session ON memories (session, kind) WHERE session IS NOT NULL",
        """CREATE TABLE edges (
            source INTEGER NOT NULL, relation TEXT NOT NULL, target INTEGER NOT NULL, valid_from INTEGER NOT NULL,
            PRIMARY KEY (source, relation, target)
        ) WITHOUT ROWID""",
        "CREATE INDEX edges_by_target ON edges (target)",
        """CREATE TRIGGER node_deleted AFTER DELETE ON memories
            BEGIN DELETE FROM edges WHERE source = old.id OR target = old.id; END""",
        """CREATE TABLE fixes (
            project TEXT NOT NULL, signature TEXT NOT NULL, session TEXT NOT NULL, at INTEGER NOT NULL,
            remedy TEXT NOT NULL, PRIMARY KEY (project, signature)
        ) WITHOUT ROWID""",
        """CREATE TABLE imported (
            project TEXT NOT NULL, name TEXT NOT NULL, offset INTEGER NOT NULL, PRIMARY KEY (project, name)
        ) WITHOUT ROWID""",
    ),
}

# The tables whose rows follow a project when its id changes.
PROJECT_TABLES = ("checkouts", "sessions", "events", "memories", "forgotten", "episodes", "fixes", "imported")
