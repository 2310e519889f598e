CREATE TABLE reel_core.rules (
    rule_id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    action text NOT NULL,
    tag text COLLATE "C" NOT NULL,  -- as in reel_core.tags_of
    amount float8,  -- a pin's position, a boost's factor, or a cap's share
    starts_at timestamptz NOT NULL,
    ends_at timestamptz NOT NULL,
    given jsonb NOT NULL
);
CREATE INDEX ON reel_core.rules (ends_at);

CREATE TABLE reel_core.rule_changes (
    change_id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    rule_id integer NOT NULL,
    changed_at timestamptz NOT NULL DEFAULT now(),
    changed_by text NOT NULL DEFAULT session_user,
    before jsonb,
    after jsonb
);

CREATE TABLE reel_core.dismissals (
    user_id text COLLATE "C" NOT NULL,
    title_key integer NOT NULL,
    at timestamptz NOT NULL,
    PRIMARY KEY (user_id, title_key)
);

-- Operators write here through reel.home_rows, so constraints do the checking.
CREATE TABLE reel_core.home_rows (
    row_name text PRIMARY KEY,
    position integer NOT NULL,
    title text NOT NULL,
    content text NOT NULL CONSTRAINT content_is_known CHECK (content IN (
        'continue_watching', 'top_picks', 'because_you_watched', 'on_now', 'on_next', 'on_tonight',
        'trending', 'new')),
    n integer CONSTRAINT n_is_from_1_to_100 CHECK (n BETWEEN 1 AND 100),
    model text REFERENCES reel_core.models,
    kinds text[] CONSTRAINT kinds_are_movie_series_programme_or_clip
        CHECK (kinds <@ '{movie, series, programme, clip}' AND kinds <> '{}'),
    genre text,
    catalog text,
    enabled boolean NOT NULL DEFAULT true
);
INSERT INTO reel_core.home_rows (position, row_name, content, title, kinds) VALUES
    (10, 'continue_watching', 'continue_watching', 'Continue watching', NULL),
    (20, 'top_picks', 'top_picks', 'Top picks for you', NULL),
    (30, 'because_you_watched', 'because_you_watched', 'Because you watched {title}', NULL),
    (40, 'on_now', 'on_now', 'On now', NULL),
    (50, 'trending', 'trending', 'Trending', NULL),
    (60, 'new', 'new', 'New', '{movie, series, programme}');

CREATE TYPE reel.tile AS (
    rank integer, item_id text, title text, score real, source text, reason text,
    because_item_id text, promoted boolean, series_id text, position real, channel_id text,
    starts_at timestamptz, ends_at timestamptz
);
COMMENT ON TYPE reel.tile IS
    'A row of a list, with where to resume it in seconds, or the airing to tune to';

CREATE TYPE reel.home_tile AS (
    row_name text, row_title text, row_rank integer,
    rank integer, item_id text, title text, score real, source text, reason text,
    because_item_id text, promoted boolean, series_id text, position real, channel_id text,
    starts_at timestamptz, ends_at timestamptz
);
COMMENT ON TYPE reel.home_tile IS 'A tile, and the row of the home screen that it stands in';

-- What rules need to know of a list's entry.
CREATE TYPE reel_core.entry AS (place integer, tags text[] COLLATE "C");
CREATE TYPE reel_core.placing AS (place integer, promoted boolean);

-- Where a user stands in one film, clip or episode.
CREATE TYPE reel_core.progress AS (
    item_key integer, played_at timestamptz, position real, finished boolean,
    is_placed boolean,  -- by a reported position, not only by the time watched
    is_whole boolean  -- what was played last told neither
);

CREATE TYPE reel.verdict AS (shown boolean, rank integer, source text, causes text[]);
COMMENT ON TYPE reel.verdict IS 'Whether an item is in a list, at which rank, and why or why not';
