-- Gives stored items and airings the ages that their labels mean now.
CREATE OR REPLACE FUNCTION reel_core.reread_labels() RETURNS bigint
LANGUAGE plpgsql SET jit = off AS $$
DECLARE
    changed integer[];
BEGIN
    WITH meanings AS MATERIALIZED (
        SELECT labels, reel_core.age_of_labels(labels) AS age
        FROM (SELECT age_labels FROM reel_core.airings UNION SELECT age_labels FROM reel_core.items
              UNION SELECT guide_labels FROM reel_core.items) AS in_use (labels)
    ), reread AS (
        UPDATE reel_core.airings a SET min_age = age FROM meanings
        WHERE a.age_labels = labels AND a.min_age IS DISTINCT FROM age
        RETURNING a.item_key, a.channel_id, a.starts_at, age
    ), unrated AS (
        -- A channel stays in unrated_on while another of its airings has no age.
        SELECT item_key, array_agg(DISTINCT channel_id) FILTER (WHERE r.age IS NULL) AS now_on,
            array_agg(DISTINCT channel_id) FILTER (WHERE NOT EXISTS (
                SELECT FROM reel_core.airings a LEFT JOIN meanings m ON m.labels = a.age_labels
                WHERE (a.item_key, a.channel_id) = (r.item_key, r.channel_id)
                    AND CASE WHEN a.age_labels IS NULL THEN a.min_age ELSE m.age END IS NULL
            )) AS no_longer_on
        FROM reread r GROUP BY item_key
    ), wanted AS (
        SELECT item_key, CASE WHEN age_labels IS NULL THEN min_age ELSE own.age END AS own_age,
            CASE WHEN guide_labels IS NULL THEN guide_age ELSE aired.age END AS aired_age,
            CASE WHEN u.item_key IS NULL THEN unrated_on ELSE (
                SELECT array_agg(DISTINCT id) FROM unnest(unrated_on || now_on) id
                WHERE id <> ALL (coalesce(no_longer_on, '{}'))) END AS channels
        FROM reel_core.items
        LEFT JOIN meanings own ON own.labels = age_labels
        LEFT JOIN meanings aired ON aired.labels = guide_labels
        LEFT JOIN unrated u USING (item_key)
    ), written AS (
        UPDATE reel_core.items i
        SET (min_age, guide_age, unrated_on) = (own_age, aired_age, channels)
        FROM wanted w
        WHERE i.item_key = w.item_key
            AND (min_age, guide_age, unrated_on) IS DISTINCT FROM (own_age, aired_age, channels)
        RETURNING i.item_key
    )
    SELECT ARRAY(TABLE written) INTO changed;
    PERFORM reel_core.settle_many(changed);
    RETURN cardinality(changed);
END
$$;

CREATE OR REPLACE FUNCTION reel.set_age_label(system text, label text, min_age integer)
RETURNS bigint LANGUAGE plpgsql AS $$
#variable_conflict use_column
DECLARE
    its_system constant text := reel_core.system_key(system);
    key constant text := reel_core.label_key(btrim(label));
BEGIN
    IF (key <> '' AND octet_length(its_system || key) <= 512) IS NOT TRUE THEN
        PERFORM reel_core.reject(format('%s is no label', reel_core.quoted(label)),
            'Give it as in reel.unknown_age_labels, such as (''CSA'', ''Tout public'', 0).');
    ELSIF its_system = '' AND key ~ '^(?:1?[0-9]|2[01]|[*#])$' THEN
        PERFORM reel_core.reject(format('the label %s needs a system', reel_core.quoted(label)),
            'A number without one is an age. pgreel load --translate reads it as another.');
    ELSIF min_age NOT BETWEEN 0 AND 99 THEN
        PERFORM reel_core.reject(format('%s is not an age from 0 to 99', min_age),
            'A null says that the label is no age, such as an advisory.');
    END IF;
    PERFORM reel_core.lock('catalogue');
    INSERT INTO reel_core.age_labels VALUES (its_system, key, set_age_label.min_age, true)
    ON CONFLICT (system, label) DO UPDATE SET min_age = excluded.min_age, is_own = true;
    RETURN reel_core.reread_labels();
END
$$;
COMMENT ON FUNCTION reel.set_age_label IS
    'Say which age a label means, or with a null that it is none. A null system stands for every '
    'system that lacks the label. Stored items and airings follow; returns the items changed.';

CREATE OR REPLACE FUNCTION reel.reset_age_label(system text, label text) RETURNS bigint
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM reel_core.lock('catalogue');
    DELETE FROM reel_core.age_labels l
    WHERE l.is_own AND (l.system, l.label) = (reel_core.system_key(reset_age_label.system),
        reel_core.label_key(btrim(reset_age_label.label)));
    IF NOT FOUND THEN
        PERFORM reel_core.reject(format('you have not set the label %s', reel_core.quoted(label)),
            'SELECT * FROM reel.age_labels WHERE is_own lists those that you have.');
    END IF;
    RETURN reel_core.define_age_labels();
END
$$;
COMMENT ON FUNCTION reel.reset_age_label IS
    'Take back reel.set_age_label. Stored items and airings follow; returns the items changed.';
