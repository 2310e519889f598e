DROP FUNCTION IF EXISTS
    reel_core.count_coviews, reel_core.rated_among, reel_core.votes_support,
    reel_core.vectors_support, reel_core.similarity,
    reel_core.derive_ratings, reel_core.fill_list, reel_core.fold_step, reel_core.open_gate,
    reel_core.parse_item_field, reel_core.revise_profile, reel_core.score, reel_core.votes_score;

ALTER TABLE reel_core.items
    -- A programme or series that the guide describes and the catalogue does not.
    ADD guide_only boolean NOT NULL DEFAULT false,
    ADD guide_age integer,  -- the highest among a programme's airings, or a series' episodes
    ADD broadcast_hour integer,  -- this and the channel are those of a programme's first airing
    ADD channel_id text COLLATE "C";
CREATE INDEX items_by_arrival ON reel_core.items (coalesce(available_from, created_at))
WHERE catalogued AND title_key = item_key;

DROP INDEX reel_core.events_by_item;
CREATE INDEX events_by_item ON reel_core.events (item_key, at) WHERE item_key <> 0;
CREATE INDEX events_by_channel ON reel_core.events (channel_id, at) WHERE type = 'live';
CREATE INDEX stays_by_user ON reel_core.events (user_id, at) WHERE type = 'live';
CREATE INDEX positions_by_user ON reel_core.events (user_id, at) WHERE position IS NOT NULL;

ALTER TABLE reel_core.pending
    ADD live_span tstzrange,  -- in which live viewing has to be cut into programmes again
    SET (vacuum_truncate = off);  -- truncating would lock out readers, on replicas too
ALTER TABLE reel_core.stale_items ADD queued_at timestamptz NOT NULL DEFAULT now();
ALTER TABLE reel_core.versions ADD arm_id integer;  -- where it is built for an experiment's arm

ALTER TABLE reel_core.api_keys
    DROP CONSTRAINT api_keys_scope_check,
        ADD CHECK (scope IN ('read', 'write', 'analyst', 'admin'));
ALTER TABLE reel_core.loads
    DROP CONSTRAINT loads_kind_check, ADD CHECK (kind IN ('events', 'items', 'guide', 'attached'));
ALTER TABLE reel_core.runs
    DROP CONSTRAINT runs_state_check,
    ADD CHECK (state IN ('running', 'finished', 'failed', 'cancelled'));
UPDATE reel_core.steps SET routine = 'tick_step' WHERE routine = 'fold_step';

CREATE TYPE reel_core.user_item AS (user_id text COLLATE "C", item_key integer);
CREATE TYPE reel_core.evidence AS (
    user_id text COLLATE "C", title_key integer, item_key integer, kind text,
    runtime_minutes float8, type reel_core.event_type, at timestamptz, seconds real, rating real,
    playback_id text COLLATE "C", event_id text COLLATE "C", digest bytea, length real,
    is_zapping boolean
);
DROP TYPE reel_core.rating;
CREATE TYPE reel_core.rating AS (
    user_id text COLLATE "C", item_key integer, rating real, slots smallint, rated_at timestamptz,
    last_event_at timestamptz
);

ALTER TYPE reel_core.gate
    ADD ATTRIBUTE blocked text[] COLLATE "C",  -- tags, of which an item may have none
    ADD ATTRIBUTE blocked_channels text[] COLLATE "C",
    ADD ATTRIBUTE required text[] COLLATE "C",  -- tags that it must all have
    ADD ATTRIBUTE has_rules boolean,  -- other than blocks
    -- Items of these kinds need living views, or to have come since then, until models run out.
    ADD ATTRIBUTE fading_kinds text[],
    ADD ATTRIBUTE fresh_since timestamptz,
    ADD ATTRIBUTE arm reel_core.arms,
    ADD ATTRIBUTE is_impersonal boolean;  -- in a holdout, lists do not draw on the user's taste
ALTER TYPE reel_core.pick ADD ATTRIBUTE promoted boolean;
ALTER TYPE reel.recommendation ADD ATTRIBUTE promoted boolean;
