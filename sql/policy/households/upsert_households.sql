-- Each field of a household, and the shape of its value.
CREATE OR REPLACE FUNCTION reel_core.household_fields() RETURNS jsonb
LANGUAGE sql IMMUTABLE AS $$
    SELECT '{"user_id": "id", "max_age": "integer", "packages": "list", "shared": "boolean"}'::jsonb
$$;

-- A feed may still name a user who has been erased. It counts again once they are back.
CREATE OR REPLACE FUNCTION reel_core.stays_erased(viewer text) RETURNS boolean
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    IF NOT EXISTS (
        SELECT FROM reel_core.forgotten_users WHERE user_hash = reel_core.user_hash(viewer))
    THEN
        RETURN false;
    END IF;
    RETURN NOT EXISTS (SELECT FROM reel_core.settings_of(viewer))
        AND NOT EXISTS (SELECT FROM reel_core.history_of(viewer));
END
$$;

-- The record of an erased user is refused, and not kept.
CREATE OR REPLACE FUNCTION reel_core.parse_households(records reel_core.raw_item[])
RETURNS TABLE (line bigint, cause text, record jsonb, user_id text, fields jsonb)
LANGUAGE sql STABLE AS $$
    SELECT line,
        coalesce(CASE WHEN is_erased THEN 'the user has been erased since' END, typed.fault, CASE
            WHEN fields ->> 'user_id' IS NULL THEN 'user_id is missing'
            WHEN fields -> 'max_age' > '999' THEN 'max_age is above 999' END),
        CASE WHEN NOT is_erased THEN record END, fields ->> 'user_id',
        -- No packages is a limit, and null is none.
        CASE WHEN typed.fault IS NULL THEN fields - 'user_id' || CASE
            WHEN fields -> 'packages' = 'null' AND record -> 'packages' <> 'null'
            THEN '{"packages": []}' ELSE '{}' END::jsonb END
    FROM unnest(records) raw, reel_core.parse_record(raw, reel_core.household_fields(), NULL) typed,
        LATERAL (SELECT EXISTS (SELECT FROM reel_core.forgotten_users) AND EXISTS (
            SELECT FROM reel_core.users_in(record) id WHERE reel_core.stays_erased(id)
        ) AS is_erased OFFSET 0) screened
$$;

CREATE OR REPLACE FUNCTION reel_core.store_households(
    records reel_core.raw_item[], this_load integer
) RETURNS reel.receipt LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    refused reel_core.refusal[];
    patches jsonb;
    stored bigint;
BEGIN
    PERFORM reel_core.hold_load(this_load);
    PERFORM reel_core.lock_users(ARRAY(
        SELECT unnest(coalesce(nullif(ARRAY[record ->> 'user_id'], '{NULL}'),
            reel_core.user_ids_in(record)))
        FROM unnest(records)));
    WITH parsed AS MATERIALIZED (
        SELECT * FROM reel_core.parse_households(records)
    ), limited AS (
        -- An age limit outlasts an erasure, so a new one must reach it.
        UPDATE reel_core.forgotten_users f SET max_age = (fields -> 'max_age')::integer FROM parsed
        WHERE record IS NULL AND fields -> 'max_age' BETWEEN '0' AND '999'
            AND user_hash = reel_core.user_hash(user_id)
    ), merged AS (
        -- Where a batch names a household twice, the later line wins, field by field.
        SELECT user_id, jsonb_object_agg(key, value ORDER BY line) AS fields
        FROM parsed, jsonb_each(fields) WHERE cause IS NULL GROUP BY user_id
    )
    SELECT ARRAY(
            SELECT (line, cause, record)::reel_core.refusal FROM parsed WHERE cause IS NOT NULL),
        (SELECT jsonb_object_agg(user_id, fields) FROM merged)
    INTO refused, patches;
    stored := reel_core.patch_households(patches);
    RETURN reel_core.issue_receipt(this_load, 'household', cardinality(records), stored, refused);
END
$$;

CREATE OR REPLACE FUNCTION reel_core.upsert_json_households(households jsonb, faults jsonb)
RETURNS reel.receipt LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT reel_core.store_households(reel_core.raw_records(households, faults, 'households'), 0)
$$;

CREATE OR REPLACE FUNCTION reel.upsert_households(households jsonb) RETURNS reel.receipt
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT reel_core.upsert_json_households(households, '{}')
$$;
COMMENT ON FUNCTION reel.upsert_households IS
    'reel.set_household for a JSON array of up to 10000 households, each with its user_id. Bad '
    'records, and those of erased users, are reported in reel.refusals; the rest are stored.';
