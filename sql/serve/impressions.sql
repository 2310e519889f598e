-- What the API notes beside a list, from the list's own snapshot.
CREATE OR REPLACE FUNCTION reel_core.note_of(model text, arm reel_core.arms, versions jsonb)
RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object('at', now(), 'arm_id', CASE model WHEN 'auto' THEN arm.arm_id END,
        'versions', CASE WHEN model = 'auto' AND arm.version IS NOT NULL
            THEN versions || jsonb_build_object(arm.model, arm.version) ELSE versions END)
$$;

CREATE OR REPLACE FUNCTION reel_core.serving_note(viewer text, model text) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
    arm constant reel_core.arms := reel_core.arm_of(viewer);
BEGIN
    RETURN (SELECT reel_core.note_of(model, arm, versions) FROM reel_core.all_models());
END
$$;

-- Stores answers of the API, each as {"user_id", "row_name", "note", "answer"}. Sending one again
-- changes nothing. `lost` counts those that the sender had to drop.
CREATE OR REPLACE FUNCTION reel_core.log_answers(answers jsonb, lost bigint) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET jit = off AS $$
BEGIN
    PERFORM reel_core.lock_users(ARRAY(SELECT jsonb_array_elements(answers) ->> 'user_id'));
    INSERT INTO reel_core.lost_impressions SELECT now(), lost WHERE lost > 0;
    PERFORM reel_core.append_impressions(ARRAY(
        SELECT (at, (note ->> 'arm_id')::integer,
            row_rank + coalesce((note ->> 'rows_before')::integer, 0),
            coalesce(user_id, ''), answer ->> 'request_id',
            coalesce(list ->> 'row_name', row_name), title_keys, nullif(item_keys, title_keys),
            sources, versions)::reel_core.impressions
        FROM jsonb_to_recordset(answers)
                AS sent (user_id text, row_name text, note jsonb, answer jsonb),
            CAST(note ->> 'at' AS timestamptz) at,
            jsonb_array_elements(coalesce(answer -> 'rows', jsonb_build_array(answer)))
                WITH ORDINALITY AS lists (list, row_rank),
            LATERAL (
                SELECT coalesce(array_agg(coalesce(i.title_key, 0)), '{}') AS title_keys,
                    coalesce(array_agg(coalesce(i.item_key, 0)), '{}') AS item_keys,
                    coalesce(array_agg(source), '{}') AS sources,
                    coalesce(array_agg((note -> 'versions' ->> source)::integer), '{}') AS versions
                FROM jsonb_to_recordset(list -> 'items') AS tile (item_id text, source text)
                LEFT JOIN LATERAL (SELECT item_key, title_key FROM reel_core.items
                    WHERE item_id = tile.item_id OFFSET 0) i ON true) tiles
        WHERE reel_core.objection_to_storing(user_id, at) IS NULL));
END
$$;

CREATE OR REPLACE FUNCTION reel.log_impressions(
    user_id text, item_ids text[], sources text[] DEFAULT NULL,
    row_name text DEFAULT 'recommendations', model text DEFAULT 'auto',
    at timestamptz DEFAULT now(), request_id text DEFAULT gen_random_uuid()
) RETURNS text LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    unknown constant text := (
        SELECT min(reel_core.quoted(id)) FROM unnest(item_ids) id
        WHERE NOT EXISTS (SELECT FROM reel_core.items WHERE item_id = id));
    rows_before bigint;
    is_repeat boolean;
BEGIN
    PERFORM reel_core.check_id('user_id', user_id), reel_core.check_id('row_name', row_name),
        reel_core.check_id('request_id', request_id), reel_core.check_models(ARRAY[model]),
        reel_core.check_request(greatest(cardinality(item_ids), 1), at, '{}', '{}');
    IF at > now() + interval '10 minutes' THEN
        PERFORM reel_core.reject('at is more than 10 minutes in the future', 'Leave it out.');
    ELSIF unknown IS NOT NULL OR cardinality(sources) <> cardinality(item_ids) THEN
        PERFORM reel_core.reject(
            coalesce('unknown item ' || unknown, 'sources must have one entry for each item'),
            'Give array_agg(item_id ORDER BY rank) and array_agg(source ORDER BY rank) of a list.');
    END IF;
    SELECT count(*), bool_or(p.row_name = log_impressions.row_name) INTO rows_before, is_repeat
    FROM reel_core.impressions_of(log_impressions.user_id,
        log_impressions.at - interval '1 day', log_impressions.at) p
    WHERE p.request_id = log_impressions.request_id;
    IF is_repeat THEN
        RETURN request_id;
    END IF;
    PERFORM reel_core.log_answers(jsonb_build_array(jsonb_build_object(
        'user_id', user_id, 'row_name', row_name,
        'note', reel_core.serving_note(user_id, model)
            || jsonb_build_object('at', at, 'rows_before', rows_before),
        'answer', jsonb_build_object('request_id', request_id, 'items', ARRAY(
            SELECT jsonb_build_object('item_id', id, 'source', coalesce(source, model))
            FROM unnest(item_ids, sources) AS tile (id, source) WHERE id IS NOT NULL)))), 0);
    RETURN request_id;
END
$$;
COMMENT ON FUNCTION reel.log_impressions IS
    'Log a list that was shown to a user, as the API does for its own; `model` is the one that '
    'was asked for. Returns the request_id, for the events that the list leads to.';
