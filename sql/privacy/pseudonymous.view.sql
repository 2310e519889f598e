-- These call none of our routines, so their readers need no access to reel_core. A sender's own ids
-- of events and playbacks may hold the user's, and are left out.
CREATE OR REPLACE VIEW reel_pseudonymous.events AS
SELECT encode(sha256(secret || sha256(secret || convert_to(user_id, 'UTF8'))), 'hex') AS pseudonym,
    item_id, channel_id, type, at, seconds, position, rating, request_id, origin
FROM reel.events, reel_core.pseudonym_key;
COMMENT ON VIEW reel_pseudonymous.events IS 'reel.events, with a pseudonym for each user';

CREATE OR REPLACE VIEW reel_pseudonymous.ratings AS
SELECT encode(sha256(secret || sha256(secret || convert_to(user_id, 'UTF8'))), 'hex') AS pseudonym,
    item_id, r.rating, r.rated_at
FROM reel_core.pseudonym_key, reel_core.profiles p,
    unnest(p.item_keys, p.ratings, p.rated_at) AS r (item_key, rating, rated_at)
JOIN reel_core.items USING (item_key);
COMMENT ON VIEW reel_pseudonymous.ratings IS
    'reel.ratings as of the last tick, with a pseudonym for each user';

CREATE OR REPLACE VIEW reel_pseudonymous.impressions AS
SELECT encode(sha256(secret || sha256(secret || convert_to(user_id, 'UTF8'))), 'hex') AS pseudonym,
    at, request_id, row_name, row_rank, position, item_id, source, version, experiment, arm
FROM reel.impressions, reel_core.pseudonym_key;
COMMENT ON VIEW reel_pseudonymous.impressions IS 'reel.impressions, with a pseudonym for each user';
