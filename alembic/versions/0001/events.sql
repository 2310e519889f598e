CREATE TYPE reel_core.event_type AS ENUM (
    'play', 'purchase', 'rating', 'like', 'dislike', 'live', 'search', 'browse'
);

-- Append-only, apart from undoing a load. No foreign keys: they would lock the row of a hit.
CREATE TABLE reel_core.events (
    at timestamptz,
    item_key integer NOT NULL,  -- 0 where the event names no item
    load_id integer NOT NULL,
    type reel_core.event_type NOT NULL,
    seconds real,
    position real,
    rating real,
    user_id text COLLATE "C" NOT NULL,
    digest bytea NOT NULL,  -- of the content, event_id included
    event_id text COLLATE "C",
    playback_id text COLLATE "C",
    channel_id text COLLATE "C",
    request_id text,
    origin text,
    PRIMARY KEY (user_id, item_key, digest)
);
CREATE UNIQUE INDEX events_by_id ON reel_core.events (user_id, event_id) WHERE event_id IS NOT NULL;
-- Partial, so that a plan made on an empty table cannot prefer it for one user's events.
CREATE INDEX events_by_item ON reel_core.events (item_key) WHERE item_key <> 0;

-- Other sources that sent an event too. Undoing the first load hands the event to one of them.
CREATE TABLE reel_core.event_claims (
    user_id text COLLATE "C" NOT NULL,
    item_key integer NOT NULL,
    digest bytea NOT NULL,
    load_id integer NOT NULL,
    PRIMARY KEY (user_id, item_key, digest, load_id)
);

-- `fault` is set where the client could not read the record; `original` is then its text.
CREATE TYPE reel_core.raw_event AS (
    line bigint,
    user_id text COLLATE "C",
    item_id text COLLATE "C",
    channel_id text COLLATE "C",
    type text COLLATE "C",
    at text COLLATE "C",
    seconds text COLLATE "C",
    position text COLLATE "C",
    rating text COLLATE "C",
    playback_id text COLLATE "C",
    event_id text COLLATE "C",
    request_id text COLLATE "C",
    origin text COLLATE "C",
    fault text,
    original jsonb
);

CREATE TYPE reel_core.parsed_event AS (
    line bigint,
    cause text,
    record jsonb,
    user_id text COLLATE "C",
    item_id text COLLATE "C",
    channel_id text COLLATE "C",
    type reel_core.event_type,
    at timestamptz,
    seconds real,
    position real,
    rating real,
    playback_id text COLLATE "C",
    event_id text COLLATE "C",
    request_id text COLLATE "C",
    origin text COLLATE "C",
    digest bytea
);
