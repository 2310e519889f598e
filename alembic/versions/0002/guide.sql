CREATE TABLE reel_core.channels (
    channel_id text COLLATE "C" PRIMARY KEY,
    name text,
    packages text[],
    min_age integer,
    simulcast_of text COLLATE "C"
);

-- A channel's airings never overlap, and none is longer than a day.
CREATE TABLE reel_core.airings (
    starts_at timestamptz NOT NULL,
    ends_at timestamptz NOT NULL,
    strand bigint NOT NULL,  -- a hash of what a viewer returns to: the series, or title and channel
    item_key integer NOT NULL,
    min_age integer,
    channel_id text COLLATE "C" NOT NULL,
    identified_by text NOT NULL,
    subtitle text,
    PRIMARY KEY (channel_id, starts_at)
);
CREATE INDEX ON reel_core.airings (item_key);

-- Where the guide has changed under viewing that may have happened.
CREATE TABLE reel_core.stale_spans (
    channel_id text COLLATE "C" NOT NULL,
    span tstzrange NOT NULL,
    queued_at timestamptz NOT NULL DEFAULT now()
);

-- Live events, cut at the airings' boundaries. Only reel_core.fold writes here.
CREATE TABLE reel_core.live_views (
    at timestamptz NOT NULL,
    strand bigint NOT NULL,
    item_key integer NOT NULL,
    seconds real NOT NULL,
    length real NOT NULL,  -- of the airing, in seconds
    user_id text COLLATE "C" NOT NULL,
    channel_id text COLLATE "C" NOT NULL,
    PRIMARY KEY (user_id, at, channel_id)
);
CREATE INDEX ON reel_core.live_views (item_key, user_id);

-- A part of trending: for a time slot's bit, each channel's audience over the largest.
CREATE TABLE reel_core.channel_charts (
    version integer NOT NULL,
    slot smallint NOT NULL,
    shares jsonb NOT NULL,
    PRIMARY KEY (version, slot)
);

CREATE TYPE reel_core.user_span AS (user_id text COLLATE "C", span tstzrange);

CREATE TYPE reel_core.parsed_airing AS (
    place bigint,  -- unlike the line, it is unique
    line bigint, cause text, record jsonb, channel_id text COLLATE "C", starts_at timestamptz,
    ends_at timestamptz, item_id text COLLATE "C", programme_id text, title text, subtitle text,
    synopsis text, language text, country text, genres text[], actors text[], directors text[],
    producers text[], languages text[], year integer, season integer, episode integer, part integer,
    runtime_minutes float8, min_age integer, has_unknown_label boolean
);

CREATE TYPE reel.guide_receipt AS (
    stored bigint, unchanged bigint, refused bigint, refusals jsonb, removed bigint, mended jsonb,
    skipped jsonb
);
COMMENT ON TYPE reel.guide_receipt IS
    'A receipt, with the old airings that were removed, and counts of what was mended or skipped';
