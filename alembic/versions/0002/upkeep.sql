CREATE TABLE reel_core.schedule (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    runner text CHECK (runner IN ('worker', 'pg_cron')),  -- null after reel.unschedule
    nightly_at time NOT NULL,  -- in UTC, the one zone that every pg_cron knows
    set_at timestamptz NOT NULL,
    set_by text  -- pg_cron shows each role only its own jobs
);
INSERT INTO reel_core.schedule VALUES (true, 'worker', '04:30', now());

-- When tick, upkeep, the nightly refresh and the worker were last at work, and their last failure.
CREATE TABLE reel_core.tasks (
    task text PRIMARY KEY,
    began_at timestamptz,
    failed_at timestamptz,
    error text
);

-- Events before the first time are refused. Live views before the second are summed up.
CREATE TABLE reel_core.retention (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    refused_before timestamptz NOT NULL,
    trimmed_before timestamptz
);

-- What ratings still need of trimmed events: for a user and item, the latest opinion, and for each
-- time slot the sum of the sittings.
CREATE TABLE reel_core.summaries (
    at timestamptz NOT NULL,
    item_key integer NOT NULL,
    type reel_core.event_type NOT NULL,
    seconds real,
    rating real,
    length real,
    is_zapping boolean NOT NULL,
    user_id text COLLATE "C" NOT NULL,
    digest bytea NOT NULL,
    PRIMARY KEY (user_id, item_key, digest)
);
CREATE INDEX ON reel_core.summaries (item_key) WHERE item_key <> 0;

-- What continue watching still needs of them: all the plays of an item as one sitting.
CREATE TABLE reel_core.places (
    at timestamptz NOT NULL,
    item_key integer NOT NULL,
    seconds real,
    position real,
    is_whole boolean NOT NULL,
    user_id text COLLATE "C" NOT NULL,
    PRIMARY KEY (user_id, item_key)
);
