-- How the columns of an attached table become records.

-- What can be attached. A record needs each of `needed`, and the first is its subject.
CREATE OR REPLACE FUNCTION reel_core.record_kinds()
RETURNS TABLE (records text, fields text[], needed text[]) LANGUAGE sql STABLE AS $$
    SELECT 'events', reel_core.event_fields(), '{user_id}'::text[]
    UNION ALL
    SELECT records, ARRAY(SELECT jsonb_object_keys(shapes) ORDER BY 1), needed::text[]
    FROM (VALUES
        ('items', reel_core.item_fields(), '{item_id}'),
        ('households', reel_core.household_fields(), '{user_id}'),
        ('channels', reel_core.channel_fields(), '{channel_id}'),
        ('guide', reel_core.airing_fields(), '{channel_id, starts_at}')
    ) AS kinds (records, shapes, needed)
$$;

-- Null if there is no such table. Unlike to_regclass, it needs no right on the schema.
CREATE OR REPLACE FUNCTION reel_core.relation_named(name text) RETURNS regclass
LANGUAGE sql STABLE AS $$
    SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relname = (parse_ident(name))[2]::name AND nspname = (parse_ident(name))[1]::name
$$;

-- A domain has the sort of its base type.
CREATE OR REPLACE FUNCTION reel_core.columns_of(relation regclass)
RETURNS TABLE (name text, sort text) LANGUAGE sql STABLE AS $$
    SELECT attname::text, CASE
        WHEN typoutput IN ('json_out'::regproc, 'jsonb_out'::regproc) THEN 'json'
        WHEN typoutput = 'timestamptz_out'::regproc THEN 'timestamptz'
        WHEN typoutput = 'timestamp_out'::regproc THEN 'timestamp'
        WHEN typoutput = 'date_out'::regproc THEN 'date'
        WHEN typoutput IN ('int8out'::regproc, 'numeric_out'::regproc) THEN 'long number'
        ELSE CASE typcategory WHEN 'A' THEN 'array' WHEN 'B' THEN 'boolean' WHEN 'N' THEN 'number'
            WHEN 'T' THEN 'interval' ELSE 'text' END END
    FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
    WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped ORDER BY attnum
$$;

CREATE OR REPLACE FUNCTION reel_core.sort_of_column(source reel_core.sources, wanted text)
RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    relation constant regclass := reel_core.relation_named(source.name);
    found_sort constant text :=
        (SELECT sort FROM reel_core.columns_of(relation) WHERE name = wanted);
BEGIN
    IF relation IS NULL THEN
        RAISE EXCEPTION 'the attached table % is gone', source.name
        USING ERRCODE = 'undefined_table';
    ELSIF found_sort IS NULL THEN
        PERFORM reel_core.reject(
            format('%s has no column %s; it has: %s', source.name, reel_core.quoted(wanted),
                string_agg(name, ', ')), 'Call reel.attach with the right names.')
        FROM reel_core.columns_of(relation);
    END IF;
    RETURN found_sort;
END
$$;

-- Adds the columns that are named like a field, and takes out the fields that are mapped to null.
CREATE OR REPLACE FUNCTION reel_core.map_columns(relation regclass, kind text, given jsonb)
RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    known record;
    columns jsonb;
    lacking text;
BEGIN
    SELECT * INTO known FROM reel_core.record_kinds() WHERE records = kind;
    PERFORM reel_core.check_keys(given, known.fields, 'field');
    SELECT jsonb_strip_nulls(
        coalesce(jsonb_object_agg(field, name ORDER BY name = field), '{}') || given)
    INTO columns
    FROM unnest(known.fields) field JOIN reel_core.columns_of(relation)
        ON translate(lower(name), '_ ', '') = translate(field, '_', '')
    WHERE NOT EXISTS (SELECT FROM jsonb_each_text(given) WHERE value = name);

    SELECT string_agg(field, ' and ') INTO lacking
    FROM unnest(known.needed || CASE
        WHEN kind = 'events' AND NOT columns ? 'channel_id' THEN ARRAY['item_id']
        WHEN kind = 'guide' AND NOT columns ? 'item_id' THEN ARRAY['title'] END) field
    WHERE NOT columns ? field;
    IF lacking IS NOT NULL THEN
        PERFORM reel_core.reject(
            format('no column is named for %s, which %s need; %s has: %s', lacking,
                CASE kind WHEN 'guide' THEN 'airings' ELSE kind END, relation,
                string_agg(name, ', ')),
            format('Name it in columns, such as {"%s": "id"}. If the table holds no %s, say what '
                'it holds in records.', split_part(lacking, ' ', 1), kind))
        FROM reel_core.columns_of(relation);
    END IF;
    RETURN columns;
END
$$;

-- The expression that reads a column as a field.
CREATE OR REPLACE FUNCTION reel_core.cell_sql(source reel_core.sources, field text, name text)
RETURNS text LANGUAGE sql STABLE AS $$
    SELECT format(CASE
        WHEN sort = 'json' AND field LIKE '%\_id' THEN $e$nullif(%I::jsonb #>> '{}', '')$e$
        WHEN sort = 'json' AND field = 'attributes' THEN '%I::jsonb'
        -- An aggregate over an outer join leaves a null in a list.
        WHEN sort = 'json' THEN $e$CASE jsonb_typeof(%1$I::jsonb) WHEN 'array'
            THEN jsonb_path_query_array(%1$I::jsonb, '$[*] ? (@ != null)')
            ELSE nullif(nullif(%1$I::jsonb, 'null'), '""') END$e$
        WHEN sort = 'array' THEN 'array_remove(%I::text[], NULL) COLLATE "C"'
        WHEN sort = 'interval' AND field LIKE '%minutes' THEN 'extract(epoch FROM %I) / 60'
        WHEN sort = 'interval' THEN 'extract(epoch FROM %I)'
        WHEN is_time AND field = 'year' THEN 'extract(year FROM %I)'
        -- Infinity, 9999-12-31 and their like mean no end.
        WHEN is_time AND field = 'available_until' THEN $e$CASE WHEN %1$I < '2999-12-30'
            THEN %1$I END$e$
        WHEN is_time AND field = 'available_from' THEN $e$CASE WHEN %1$I > '1000-01-02'
            THEN %1$I END$e$
        WHEN sort <> 'text' THEN '%I'
        -- No valid value is cut.
        WHEN source.records = 'events' THEN $e$nullif(left(%I::text, 300) COLLATE "C", '')$e$
        ELSE $e$nullif(%I::text COLLATE "C", '')$e$ END, name)
    FROM reel_core.sort_of_column(source, name) sort,
        LATERAL (SELECT sort IN ('timestamptz', 'timestamp', 'date') AS is_time) types
$$;

-- The same for hashing. The hash of a numeric lacks its sign, and a bigint's half of its bits, so
-- those go as text. The text of a time would depend on the session.
CREATE OR REPLACE FUNCTION reel_core.hashed_sql(source reel_core.sources, field text, name text)
RETURNS text LANGUAGE sql STABLE AS $$
    SELECT format(CASE WHEN reel_core.sort_of_column(source, name)
        IN ('json', 'long number', 'interval') THEN '(%s)::text' ELSE '%s' END,
        reel_core.cell_sql(source, field, name))
$$;

CREATE OR REPLACE FUNCTION reel_core.zone_of(source reel_core.sources) RETURNS text
LANGUAGE sql STABLE AS $$ SELECT coalesce(source.timezone, reel_core.setting('timezone')) $$;

-- A FROM item with subject, row_key, fingerprint and record for the rows that meet a
-- condition. A row keeps its key through updates, but for those of its subject. Its fingerprint
-- changes with its values, and with how they are read.
CREATE OR REPLACE FUNCTION reel_core.rows_sql(source reel_core.sources, condition text)
RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    cells constant jsonb := (
        SELECT jsonb_object_agg(key, reel_core.hashed_sql(source, key, value))
        FROM jsonb_each_text(source.columns));
    subject constant text := format($e$coalesce(left((%s)::text, 300), '') COLLATE "C"$e$,
        cells ->> (SELECT needed[1] FROM reel_core.record_kinds() WHERE records = source.records));
    primary_key constant text := (
        SELECT string_agg(reel_core.hashed_sql(source, 'row_id', name), ', ')
        FROM unnest(source.key_columns) name);
    natural_key constant text := (
        SELECT string_agg(cells ->> field, ', ') FROM unnest(CASE
            WHEN source.records = 'guide' THEN '{starts_at, clump}'
            WHEN source.records <> 'events' THEN '{}'
            WHEN cells ? 'at' THEN '{item_id, channel_id, type, playback_id, at}'
            ELSE '{item_id, channel_id, type, playback_id, ended_at}' END::text[]) field);
    row_key text := format('hash_record_extended(ROW(%s), 0)',
        concat_ws(', ', subject, coalesce(primary_key, natural_key)));
BEGIN
    IF primary_key IS NULL AND cells ? 'event_id' THEN
        row_key := format(
            'CASE WHEN (%s) IS NULL THEN %s ELSE hash_record_extended(ROW(%s, %1$s), 0) END',
            cells ->> 'event_id', row_key, subject);
    END IF;
    RETURN (
        SELECT format(
            '(SELECT %s AS subject, %s AS row_key, hash_record_extended(ROW(%s), %L) AS fingerprint,
                  jsonb_build_object(%s) AS record FROM %s WHERE %s)',
            subject, row_key, concat_ws(', ', string_agg(value, ', '), primary_key),
            hashtextextended(
                concat(source.columns, reel_core.zone_of(source), source.rating_max), 0),
            string_agg(format('%L, %s', key,
                reel_core.cell_sql(source, key, source.columns ->> key)), ', '),
            source.name, condition)
        FROM jsonb_each_text(cells));
END
$$;
