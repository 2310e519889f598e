-- One row, from the first tick on. The other tables are a function of it and of the profiles.
CREATE TABLE reel_core.realtime_state (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    clock timestamptz NOT NULL,
    ticked_at timestamptz NOT NULL,
    expired_until timestamptz NOT NULL,  -- no feedback is left that expired before this
    refill_after text COLLATE "C",  -- during a rebuild, the last user that it has read
    newest_view_at timestamptz,
    rescan_credit bigint NOT NULL DEFAULT 0,  -- partners that may be scored to freshen shortlists
    built_with jsonb NOT NULL,
    -- The same parameters, typed. Lifetimes are seconds, one for each of the kinds.
    kinds text[] NOT NULL,
    feedback_lifetimes float8[] NOT NULL,
    item_lifetimes float8[] NOT NULL,
    user_lifetimes float8[] NOT NULL,
    half_life float8,
    max_history integer NOT NULL
);

-- Each user's newest living feedback. It counts as weight * 2^(16 * bucket), kept here so that
-- exactly that is taken back.
CREATE TABLE reel_core.feedback (
    viewed_at timestamptz NOT NULL,
    expires_at timestamptz NOT NULL,
    weight bigint NOT NULL,
    bucket integer NOT NULL,
    item_key integer NOT NULL,
    user_id text COLLATE "C" NOT NULL,
    PRIMARY KEY (user_id, item_key)
) WITH (vacuum_truncate = off);
CREATE INDEX ON reel_core.feedback (expires_at);

-- c_ij by time bucket, each pair once. An item's pair with itself is c_ii.
CREATE TABLE reel_core.pairs (
    weight bigint NOT NULL,
    low_key integer NOT NULL,
    high_key integer NOT NULL,
    bucket integer NOT NULL,
    PRIMARY KEY (low_key, high_key, bucket)
) WITH (vacuum_truncate = off, fillfactor = 90);
CREATE INDEX ON reel_core.pairs (high_key) WHERE high_key > low_key;

-- The items that have living feedback.
CREATE TABLE reel_core.live_items (
    level float8 NOT NULL,  -- log2 of c_ii, which itself would overflow
    pairings bigint NOT NULL,  -- about how many pairs of feedback it is in
    item_key integer PRIMARY KEY
) WITH (vacuum_truncate = off);
CREATE INDEX ON reel_core.live_items (level);

-- For an item with too many partners to score on request: its best, and those that changed since.
CREATE TABLE reel_core.shortlists (
    item_key integer PRIMARY KEY,
    partners integer NOT NULL,  -- at the last full scan
    changes bigint NOT NULL,  -- since then
    scanned_at timestamptz NOT NULL,
    item_keys integer[] NOT NULL
) WITH (toast_tuple_target = 8160);
CREATE INDEX ON reel_core.shortlists (scanned_at);

-- For items that have a lifetime: the start that their feedback's expiry was worked out from.
CREATE TABLE reel_core.births (
    item_key integer PRIMARY KEY,
    born_at timestamptz
);

-- A positive, dated rating; with a null time, the news that there is none.
CREATE TYPE reel_core.view AS (user_id text COLLATE "C", item_key integer, viewed_at timestamptz);

-- Feedback that arrives (sign 1), leaves (-1), or stays beside such (0).
CREATE TYPE reel_core.move AS (
    user_id text COLLATE "C", item_key integer, viewed_at timestamptz, expires_at timestamptz,
    bucket integer, weight bigint, sign integer
);

CREATE TYPE reel_core.pair_change AS (
    low_key integer, high_key integer, bucket integer, weight bigint, pairings bigint
);
