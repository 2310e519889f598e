-- The item-content matrix before weighting. A term is "field:value".
CREATE TABLE reel_core.item_terms (
    item_key integer PRIMARY KEY,
    terms text[] COLLATE "C" NOT NULL,
    counts integer[] NOT NULL,
    changed_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX ON reel_core.item_terms USING gin (terms) WITH (fastupdate = off);

CREATE TABLE reel_core.vocabulary (
    version integer NOT NULL,
    term_key integer NOT NULL,
    weight real NOT NULL,
    items integer NOT NULL,
    term text COLLATE "C" NOT NULL,
    PRIMARY KEY (version, term)
);

-- The content that a version was built from, to tell what has changed since.
CREATE TABLE reel_core.content_columns (
    version integer NOT NULL,
    item_key integer NOT NULL,
    changed_at timestamptz NOT NULL,
    term_keys integer[] NOT NULL,
    weights real[] NOT NULL,
    PRIMARY KEY (version, item_key)
);

CREATE TABLE reel_core.term_vectors (
    version integer NOT NULL,
    term_key integer NOT NULL,
    factors real[] NOT NULL,
    PRIMARY KEY (version, term_key)
) WITH (toast_tuple_target = 8160);

-- From an item to the new items that resemble it, which no list of the build can name.
CREATE TABLE reel_core.new_item_links (
    version integer NOT NULL,
    item_key integer NOT NULL,
    new_key integer NOT NULL,
    score real NOT NULL,
    PRIMARY KEY (version, item_key, new_key)
);

CREATE TABLE reel_core.preferences (
    user_id text COLLATE "C" NOT NULL,
    field text NOT NULL,
    value text NOT NULL,
    term text COLLATE "C" NOT NULL,
    PRIMARY KEY (user_id, term)
);
