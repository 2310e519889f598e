CREATE OR REPLACE VIEW reel.items AS
SELECT i.item_id, i.kind, i.title, i.synopsis, i.language, i.genres, i.actors, i.directors,
    i.producers, i.languages, i.packages, i.studio, i.country, i.year, i.runtime_minutes,
    series.item_id AS series_id, i.season, i.episode, i.catalog,
    i.needed_age AS min_age, i.available_from, i.available_until,
    i.attributes, i.catalogued, i.withdrawn_at
FROM reel_core.items i LEFT JOIN reel_core.items series ON series.item_key = i.parent_key;

COMMENT ON VIEW reel.items IS 'Every known item, withdrawn ones too';
COMMENT ON COLUMN reel.items.item_id IS 'The operator''s id';
COMMENT ON COLUMN reel.items.kind IS 'movie, series, season, episode, programme or clip';
COMMENT ON COLUMN reel.items.title IS 'Shown in lists and reasons';
COMMENT ON COLUMN reel.items.synopsis IS 'Free text';
COMMENT ON COLUMN reel.items.language IS 'Of the title and synopsis';
COMMENT ON COLUMN reel.items.genres IS 'Matched by the context key genres, in any case';
COMMENT ON COLUMN reel.items.actors IS 'Names';
COMMENT ON COLUMN reel.items.directors IS 'Names';
COMMENT ON COLUMN reel.items.producers IS 'Names';
COMMENT ON COLUMN reel.items.languages IS 'Of the sound tracks';
COMMENT ON COLUMN reel.items.packages IS 'A viewer needs one of these; null is open to all';
COMMENT ON COLUMN reel.items.studio IS 'Name';
COMMENT ON COLUMN reel.items.country IS 'Of production';
COMMENT ON COLUMN reel.items.year IS 'Of release';
COMMENT ON COLUMN reel.items.runtime_minutes IS 'Turns time watched into a rating';
COMMENT ON COLUMN reel.items.series_id IS 'The series or season that it belongs to';
COMMENT ON COLUMN reel.items.season IS 'Number within the series';
COMMENT ON COLUMN reel.items.episode IS 'Number within the season';
COMMENT ON COLUMN reel.items.catalog IS 'Matched by the context key catalog';
COMMENT ON COLUMN reel.items.min_age IS
    'With what it takes from its series and the guide; an age limit leaves out an item without one';
COMMENT ON COLUMN reel.items.available_from IS 'The first instant at which it is offered';
COMMENT ON COLUMN reel.items.available_until IS 'The first instant at which it no longer is';
COMMENT ON COLUMN reel.items.attributes IS 'The operator''s own data, kept as sent';
COMMENT ON COLUMN reel.items.catalogued IS
    'False if only events, episodes or the guide have named it, or it has left an attached table';
COMMENT ON COLUMN reel.items.withdrawn_at IS 'Set by reel.withdraw_item';
