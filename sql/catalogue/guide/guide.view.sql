CREATE OR REPLACE VIEW reel.channels AS
SELECT channel_id, name, packages, min_age, simulcast_of FROM reel_core.channels
WHERE removed_at IS NULL;

COMMENT ON VIEW reel.channels IS 'Every channel; see reel.upsert_channels';
COMMENT ON COLUMN reel.channels.channel_id IS 'As in the guide and in live events';
COMMENT ON COLUMN reel.channels.name IS 'Shown in reasons';
COMMENT ON COLUMN reel.channels.packages IS 'A viewer needs one of these; null is open to all';
COMMENT ON COLUMN reel.channels.min_age IS 'For its airings that have no age';
COMMENT ON COLUMN reel.channels.simulcast_of IS
    'The channel that it repeats, if its name does not tell';

CREATE OR REPLACE VIEW reel.airings AS
SELECT a.channel_id, i.item_id, i.title, a.starts_at, a.ends_at, a.subtitle,
    series.item_id AS series_id, i.season, i.episode, needs.age AS min_age, a.identified_by
FROM reel_core.airings a JOIN reel_core.items i USING (item_key)
CROSS JOIN reel_core.needs(i, a) needs
LEFT JOIN reel_core.items series ON series.item_key = i.series_key;

COMMENT ON VIEW reel.airings IS 'The programme guide, past and future';
COMMENT ON COLUMN reel.airings.channel_id IS 'Where it is on';
COMMENT ON COLUMN reel.airings.item_id IS 'The programme; repeats and simulcasts share it';
COMMENT ON COLUMN reel.airings.title IS 'The programme''s';
COMMENT ON COLUMN reel.airings.starts_at IS 'Its first instant';
COMMENT ON COLUMN reel.airings.ends_at IS 'The first instant after it';
COMMENT ON COLUMN reel.airings.subtitle IS 'The episode''s own title';
COMMENT ON COLUMN reel.airings.series_id IS 'The series that its viewing counts for';
COMMENT ON COLUMN reel.airings.season IS 'From 1';
COMMENT ON COLUMN reel.airings.episode IS 'From 1';
COMMENT ON COLUMN reel.airings.min_age IS 'What an age limit is held against';
COMMENT ON COLUMN reel.airings.identified_by IS
    'What tells its programme, beside the title: id, number, subtitle, film, synopsis or channel';
