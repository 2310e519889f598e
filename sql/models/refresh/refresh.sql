CREATE OR REPLACE PROCEDURE reel.refresh(
    model text DEFAULT NULL, at timestamptz DEFAULT now(), force boolean DEFAULT false
)
LANGUAGE plpgsql AS $$
DECLARE
    this_refresh constant integer := reel_core.plan_refresh(ARRAY[coalesce(model, 'auto')], at, force);
BEGIN
    CALL reel_core.run_refresh(this_refresh);
END
$$;
COMMENT ON PROCEDURE reel.refresh IS
    'Build a model and its fallbacks from the events up to `at`, fill the top-N tables, and publish '
    'all at once. It commits, so call it outside a transaction. It skips while another refresh '
    'runs, and where a model of newer data is serving, unless forced.';

-- A thin loop that commits each step. A failure is recorded, committed, then raised.
CREATE OR REPLACE PROCEDURE reel_core.run_refresh(this_refresh integer)
LANGUAGE plpgsql AS $$
DECLARE
    more boolean := this_refresh IS NOT NULL;
    code text;
    message text;
    hint text;
    context text;
BEGIN
    WHILE more LOOP
        COMMIT;
        BEGIN
            more := reel_core.take_refresh_step(this_refresh);
        EXCEPTION WHEN OTHERS OR query_canceled THEN
            GET STACKED DIAGNOSTICS code = RETURNED_SQLSTATE, message = MESSAGE_TEXT,
                hint = PG_EXCEPTION_HINT, context = PG_EXCEPTION_CONTEXT;
            more := false;
        END;
    END LOOP;
    IF code IS NOT NULL THEN
        PERFORM reel_core.fail_refresh(this_refresh, message);
        COMMIT;
        RAISE EXCEPTION USING ERRCODE = code, MESSAGE = message, DETAIL = context,
            HINT = coalesce(nullif(hint, ''), 'The models that were serving still are.');
    END IF;
END
$$;
