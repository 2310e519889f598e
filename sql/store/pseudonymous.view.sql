-- What the pseudonymous duty may read. These call none of our routines, so their readers need no
-- access to reel_core. A sender's ids of events and playbacks may hold the user's, and stay out.

CREATE OR REPLACE VIEW reel_core.events_by_pseudonym AS
SELECT encode(sha256(secret || sha256(secret || convert_to(user_id, 'UTF8'))), 'hex') AS pseudonym,
    item_id, e.channel_id, type::text, at, seconds, position, rating, request_id, origin
FROM reel_core.pseudonym_key, reel_core.events e LEFT JOIN reel_core.items USING (item_key);

CREATE OR REPLACE VIEW reel_core.ratings_by_pseudonym AS
SELECT encode(sha256(secret || sha256(secret || convert_to(user_id, 'UTF8'))), 'hex') AS pseudonym,
    item_id, r.rating, r.rated_at
FROM reel_core.pseudonym_key, reel_core.profiles p,
    unnest(p.item_keys, p.ratings, p.rated_at) AS r (item_key, rating, rated_at)
JOIN reel_core.items USING (item_key);

CREATE OR REPLACE VIEW reel_core.impressions_by_pseudonym AS
SELECT encode(sha256(secret || sha256(secret || convert_to(user_id, 'UTF8'))), 'hex') AS pseudonym,
    at, request_id, row_name, row_rank, position, item_id, source, version, experiment, arm
FROM reel_core.shown_tiles, reel_core.pseudonym_key;

CREATE OR REPLACE VIEW reel_core.profiles_by_length AS
SELECT cardinality(item_keys) AS length, count(*) AS users
FROM reel_core.profiles WHERE cardinality(item_keys) > 0 GROUP BY 1;

CREATE OR REPLACE VIEW reel_core.likes_by_item AS
SELECT ('x' || encode(key, 'hex'))::bit(32)::integer AS item_key, count(*) AS ratings
FROM (SELECT substr(liked, generate_series(1, length(liked), 4), 4) AS key
      FROM reel_core.profiles) likes
GROUP BY key;

CREATE OR REPLACE VIEW reel_core.length_counts AS TABLE reel_core.profiles_by_length;

CREATE OR REPLACE VIEW reel_core.like_counts AS TABLE reel_core.likes_by_item;

CREATE OR REPLACE VIEW reel_pseudonymous.events AS TABLE reel_core.events_by_pseudonym;
COMMENT ON VIEW reel_pseudonymous.events IS 'reel.events, with a pseudonym for each user';

CREATE OR REPLACE VIEW reel_pseudonymous.ratings AS TABLE reel_core.ratings_by_pseudonym;
COMMENT ON VIEW reel_pseudonymous.ratings IS
    'reel.ratings as of the last tick, with a pseudonym for each user';

CREATE OR REPLACE VIEW reel_pseudonymous.impressions AS TABLE reel_core.impressions_by_pseudonym;
COMMENT ON VIEW reel_pseudonymous.impressions IS 'reel.impressions, with a pseudonym for each user';
