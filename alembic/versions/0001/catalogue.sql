CREATE TABLE reel_core.items (
    item_key integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    item_id text COLLATE "C" NOT NULL UNIQUE,
    series_key integer,
    -- What a rating is about: the series, else the item itself. A series' trailer is a title too.
    title_key integer GENERATED ALWAYS AS (
        CASE WHEN kind = 'clip' THEN item_key ELSE coalesce(series_key, item_key) END) STORED,
    -- False while only events, episodes or a withdrawal have named the item.
    catalogued boolean NOT NULL DEFAULT false,
    withdrawn_at timestamptz,
    created_at timestamptz NOT NULL DEFAULT now(),
    kind text NOT NULL DEFAULT 'movie',
    min_age integer,
    available_from timestamptz,
    available_until timestamptz,
    runtime_minutes double precision,
    season integer,
    episode integer,
    year integer,
    catalog text,
    packages text[],
    genres text[],
    title text,
    language text,
    studio text,
    country text,
    actors text[],
    directors text[],
    producers text[],
    languages text[],
    synopsis text,
    attributes jsonb
);
CREATE INDEX ON reel_core.items (title_key);
CREATE INDEX items_in_catalogue ON reel_core.items (catalogued) WHERE catalogued;

-- What undoing a load of items needs: the fields that it named, and the values that it replaced.
CREATE TABLE reel_core.item_edits (
    item_key integer NOT NULL,
    load_id integer NOT NULL,
    named text[] NOT NULL,
    replaced jsonb NOT NULL,
    PRIMARY KEY (item_key, load_id)
);

-- `fault` is set where the client could not read the record; `record` is then its text.
CREATE TYPE reel_core.raw_item AS (line bigint, record jsonb, fault text);
CREATE TYPE reel_core.parsed_item AS (
    line bigint, cause text, record jsonb, item_id text COLLATE "C", fields jsonb
);
CREATE TYPE reel_core.item_patch AS (item_key integer, fields jsonb);
