-- What language models said. It was paid for, so it is kept as the user's own data.

CREATE TABLE model_results (
    snapshot_id INTEGER NOT NULL,
    kind TEXT NOT NULL,
    -- By kind: a draw's api_id, a shader_id, a texture_id, a language, or nothing.
    subject TEXT NOT NULL,
    -- Of the capture that the model saw. An id can come to name another.
    content_hash TEXT NOT NULL,
    text TEXT NOT NULL,
    model TEXT NOT NULL,
    generated_at TEXT NOT NULL,
    PRIMARY KEY (snapshot_id, kind, subject)
);

CREATE TABLE model_usage (
    role TEXT NOT NULL,
    model TEXT NOT NULL,
    requests INTEGER NOT NULL,
    cached INTEGER NOT NULL,
    prompt_tokens INTEGER NOT NULL,
    completion_tokens INTEGER NOT NULL,
    uncounted INTEGER NOT NULL,
    PRIMARY KEY (role, model)
) WITHOUT ROWID;
