-- A row type's routine takes (row_request, caller, gate), and returns a filled_row: tiles that
-- have passed that gate, and maybe another heading, and the title that the row is about. It gets
-- its `options` in the request. One that `shows_watched` may list what the household has seen. A
-- personal one takes the holdout's own model there.
CREATE OR REPLACE FUNCTION reel_core.register_row_type(
    row_type text, routine text, is_personal boolean, shows_watched boolean DEFAULT false,
    options jsonb DEFAULT '{}'
) RETURNS void LANGUAGE sql AS $$
    SELECT reel_core.reject(
        format('reel_core has no function %s for a row type', reel_core.quoted(routine)),
        'Name it without its schema. It takes a row_request, a caller and a gate.')
    WHERE to_regprocedure(format(
        'reel_core.%I(reel_core.row_request, reel_core.caller, reel_core.gate)', routine)) IS NULL;
    INSERT INTO reel_core.row_types VALUES (row_type, routine, is_personal, shows_watched, options)
    ON CONFLICT (row_type) DO UPDATE SET routine = excluded.routine, options = excluded.options,
        is_personal = excluded.is_personal, shows_watched = excluded.shows_watched
$$;

CREATE OR REPLACE FUNCTION reel_core.as_tile(r reel.recommendation) RETURNS reel.tile
LANGUAGE sql IMMUTABLE AS $$
    SELECT (r.rank, r.item_id, r.title, r.score, r.source, r.reason, r.because_item_id, r.promoted,
        NULL, NULL, NULL, NULL, NULL)::reel.tile
$$;

CREATE OR REPLACE FUNCTION reel_core.as_row(
    listed reel.recommendation[], OUT filled reel_core.filled_row
) LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    one reel.recommendation;
BEGIN
    filled.tiles := ARRAY[]::reel.tile[];
    FOREACH one IN ARRAY listed LOOP
        filled.tiles := filled.tiles || reel_core.as_tile(one);
    END LOOP;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.row_from(
    sources reel_core.fitted_model[], caller reel_core.caller, seed integer, gate reel_core.gate,
    n integer
) RETURNS reel_core.filled_row LANGUAGE sql STABLE AS $$
    SELECT reel_core.as_row(reel_core.list_rows(NULL, sources, caller, seed, gate, n, false))
$$;

CREATE OR REPLACE FUNCTION reel_core.continue_watching_row(
    asked reel_core.row_request, caller reel_core.caller, gate reel_core.gate
) RETURNS reel_core.filled_row LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (reel_core.resumable(caller, gate, asked.n), asked.title, 0);
END
$$;

CREATE OR REPLACE FUNCTION reel_core.on_air_row(
    asked reel_core.row_request, caller reel_core.caller, gate reel_core.gate
) RETURNS reel_core.filled_row LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (reel_core.on_air(caller, gate, asked.options, asked.n), asked.title, 0);
END
$$;

CREATE OR REPLACE FUNCTION reel_core.top_picks_row(
    asked reel_core.row_request, caller reel_core.caller, gate reel_core.gate
) RETURNS reel_core.filled_row LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN reel_core.as_row(reel_core.top_picks(caller, gate, asked.model, asked.n));
END
$$;

CREATE OR REPLACE FUNCTION reel_core.trending_row(
    asked reel_core.row_request, caller reel_core.caller, gate reel_core.gate
) RETURNS reel_core.filled_row LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN reel_core.row_from(CASE WHEN reel_core.is_realtime(asked.model)
        THEN (reel_core.realtime_models())[2:]
        ELSE ARRAY[reel_core.serving(caller, 'trending')] END, caller, NULL, gate, asked.n);
END
$$;

CREATE OR REPLACE FUNCTION reel_core.new_row(
    asked reel_core.row_request, caller reel_core.caller, gate reel_core.gate
) RETURNS reel_core.filled_row LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN reel_core.row_from(
        ARRAY[reel_core.plain_source('new', 'arrivals', 'New')], caller, NULL, gate, asked.n);
END
$$;

-- The titles that came in the last 30 days, newest first.
CREATE OR REPLACE FUNCTION reel_core.arrivals_pick(
    fitted reel_core.fitted_model, gate reel_core.gate, n integer
) RETURNS reel_core.pick[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT (item_key, item_id, title, 0, 'new', false)::reel_core.pick
        FROM (
            SELECT item_key, item_id, title, coalesce(available_from, created_at) AS came_at
            FROM reel_core.eligible_items(gate)
            WHERE catalogued AND (available_from IS NOT NULL
                    OR created_at > (SELECT * FROM reel_core.catalogue_settled_at()))
                AND coalesce(available_from, created_at)
                    BETWEEN gate.at - interval '30 days' AND gate.at
            ORDER BY came_at DESC FETCH FIRST (n) ROWS WITH TIES) newest
        ORDER BY came_at DESC, item_id LIMIT n);
END
$$;
