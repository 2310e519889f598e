-- Workers check the reader's rights, not those of a view's owner, and this duty has none on tables.
CREATE OR REPLACE VIEW reel_pseudonymous.events AS
SELECT * FROM reel_pseudonymous.read_as_owner(NULL::reel_core.events_by_pseudonym);
CREATE OR REPLACE VIEW reel_pseudonymous.ratings AS
SELECT * FROM reel_pseudonymous.read_as_owner(NULL::reel_core.ratings_by_pseudonym);
CREATE OR REPLACE VIEW reel_pseudonymous.impressions AS
SELECT * FROM reel_pseudonymous.read_as_owner(NULL::reel_core.impressions_by_pseudonym);
CREATE OR REPLACE VIEW reel_core.length_counts AS
SELECT * FROM reel_pseudonymous.read_as_owner(NULL::reel_core.profiles_by_length);
CREATE OR REPLACE VIEW reel_core.like_counts AS
SELECT * FROM reel_pseudonymous.read_as_owner(NULL::reel_core.likes_by_item);
