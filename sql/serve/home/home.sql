CREATE OR REPLACE FUNCTION reel.home(
    user_id text, n integer DEFAULT 5, at timestamptz DEFAULT now(), context jsonb DEFAULT '{}'
) RETURNS SETOF reel.home_tile
LANGUAGE plpgsql STABLE ROWS 50 SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off
SET jit = off AS $$
DECLARE
    request constant record :=
        reel_core.open_screen(user_id COLLATE "C", n, at, context, '{}', true);
    caller constant reel_core.caller := request.caller;
    page reel_core.gate := request.gate;
    gate reel_core.gate;
    plan record;
    filled reel_core.filled_row;
    tile reel.tile;
    shown text[] COLLATE "C" := ARRAY[]::text[];
    seeds integer[] := ARRAY[]::integer[];
    rows_so_far integer := 0;
BEGIN
    FOR plan IN
        SELECT r.*, t.*, ARRAY(
            SELECT k FROM unnest(r.kinds) k WHERE k = ANY (page.kinds) IS NOT FALSE) AS asked_kinds
        FROM reel_core.home_rows r JOIN reel_core.row_types t ON row_type = content
        WHERE enabled ORDER BY r.position, r.row_name
    LOOP
        IF shown <> '{}' THEN
            page.hidden := page.hidden
                || ARRAY(SELECT title_key FROM reel_core.items i WHERE i.item_id = ANY (shown));
            shown := ARRAY[]::text[];
        END IF;
        gate := page;
        IF gate.is_impersonal AND plan.is_personal THEN
            plan.model := NULL;  -- auto, for which the holdout has its own
        END IF;
        IF NOT plan.shows_watched THEN
            gate.hidden := page.hidden || (caller.profile).item_keys;
        END IF;
        IF plan.kinds IS NOT NULL THEN
            gate.kinds := plan.asked_kinds;
            CONTINUE WHEN gate.kinds = '{}';
        END IF;
        gate.required := nullif(array_remove(
            ARRAY['genre:' || reel_core.lower_case(plan.genre), 'catalog:' || plan.catalog], NULL),
            '{}');

        EXECUTE format('SELECT * FROM reel_core.%I($1, $2, $3)', plan.routine) INTO filled
        USING (plan.title, coalesce(plan.n, n), coalesce(plan.model, 'auto'), plan.options, seeds)
            ::reel_core.row_request, caller, gate;
        seeds := seeds || coalesce(filled.seed, 0);
        CONTINUE WHEN (filled.tiles <> '{}') IS NOT TRUE;

        rows_so_far := rows_so_far + 1;
        FOREACH tile IN ARRAY filled.tiles LOOP
            shown := shown || tile.item_id;
            RETURN NEXT ROW(plan.row_name, coalesce(filled.title, plan.title), rows_so_far, tile.*)
                ::reel.home_tile;
        END LOOP;
    END LOOP;
END
$$;
COMMENT ON FUNCTION reel.home IS
    'A whole screen: the rows of reel.home_rows that are not empty, with up to n tiles each and '
    'no title twice. The context is that of reel.recommend.';
