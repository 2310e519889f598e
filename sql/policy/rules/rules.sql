CREATE OR REPLACE FUNCTION reel_core.active_rules(at timestamptz) RETURNS SETOF reel_core.rules
LANGUAGE sql STABLE AS $$ SELECT * FROM reel_core.rules WHERE ends_at > at AND starts_at <= at $$;

CREATE OR REPLACE FUNCTION reel_core.parse_rule(given jsonb) RETURNS reel_core.rules
LANGUAGE plpgsql STABLE AS $$
DECLARE
    hint constant text := 'For example: {"action": "boost", "genre": "Comedy", "factor": 2}';
    targets constant text[] := ARRAY['item_id', 'genre', 'channel_id', 'catalog'];
    amounts constant jsonb := '{"pin": "position", "boost": "factor", "cap": "share"}'::jsonb;
    rule reel_core.rules;
    fault text;
    target text;
BEGIN
    SELECT jsonb_strip_nulls(p.fields), p.fault INTO rule.given, fault
    FROM reel_core.parse_record((1, coalesce(given, 'null'), NULL)::reel_core.raw_item,
        '{"action": "text", "item_id": "id", "genre": "id", "channel_id": "id", "catalog": "id",
          "position": "integer", "factor": "text", "share": "text", "starts_at": "time",
          "ends_at": "time", "note": "text"}', reel_core.setting('timezone')) p;
    IF fault IS NOT NULL THEN
        PERFORM reel_core.reject(fault, hint);
    END IF;
    target := (SELECT min(key) FROM unnest(targets) key WHERE rule.given ? key HAVING count(*) = 1);
    rule.action := rule.given ->> 'action';
    rule.tag := replace(target, '_id', '') || ':'
        || CASE target WHEN 'genre' THEN reel_core.lower_case(rule.given ->> target)
            ELSE rule.given ->> target END;
    rule.amount := reel_core.to_number(coalesce(rule.given ->> (amounts ->> rule.action),
        CASE rule.action WHEN 'pin' THEN '1' WHEN 'boost' THEN '3' END));
    rule.starts_at := coalesce((rule.given ->> 'starts_at')::timestamptz, '-infinity');
    rule.ends_at := coalesce((rule.given ->> 'ends_at')::timestamptz, 'infinity');

    fault := CASE
        WHEN (rule.action IN ('pin', 'boost', 'bury', 'block', 'cap')) IS NOT TRUE
        THEN format('unknown action %s; known: pin, boost, bury, block, cap',
            reel_core.quoted(rule.action))
        WHEN target IS NULL THEN 'a rule names exactly one of ' || array_to_string(targets, ', ')
        WHEN rule.given ?| array_remove('{position, factor, share}', amounts ->> rule.action)
        THEN 'only a pin has a position, only a boost a factor, and only a cap a share'
        WHEN rule.action = 'pin' AND rule.amount NOT BETWEEN 1 AND 1000
        THEN 'position must be from 1 to 1000'
        WHEN rule.action = 'boost' AND (rule.amount > 1 AND rule.amount <= 1000) IS NOT TRUE
        THEN 'factor must be a number above 1, up to 1000'
        WHEN rule.action = 'cap' AND (rule.amount <= 1) IS NOT TRUE
        THEN 'share must be a number from 0 to 1'
        WHEN rule.starts_at >= rule.ends_at THEN 'starts_at must be before ends_at'
    END;
    IF fault IS NOT NULL THEN
        PERFORM reel_core.reject(fault, hint);
    END IF;
    RETURN rule;
END
$$;

-- Every change of a rule passes here, and is audited. A null id adds, and null fields remove.
CREATE OR REPLACE FUNCTION reel_core.write_rule(id integer, fields jsonb) RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
    before jsonb;
    rule reel_core.rules;
BEGIN
    PERFORM reel_core.lock('rules');
    DELETE FROM reel_core.rules WHERE rule_id = id RETURNING given INTO before;
    IF id IS NOT NULL AND before IS NULL THEN
        PERFORM reel_core.reject(format('there is no rule %s', id), 'reel.rules lists them.');
    END IF;
    IF fields IS NOT NULL THEN
        rule := reel_core.parse_rule(coalesce(before || fields, fields));
        id := coalesce(id, nextval(pg_get_serial_sequence('reel_core.rules', 'rule_id'))::integer);
        rule.rule_id := id;
        INSERT INTO reel_core.rules OVERRIDING SYSTEM VALUE VALUES (rule.*);
    END IF;
    IF (SELECT count(*) > 1000 OR count(*) FILTER (WHERE action = 'pin') > 50
        FROM reel_core.rules WHERE ends_at > now())
    THEN
        RAISE EXCEPTION 'at most 1000 rules, and 50 pins among them, may be in force or to come'
        USING ERRCODE = 'program_limit_exceeded',
            HINT = 'Remove some. To take many items out for good, use reel.withdraw_item.';
    END IF;
    INSERT INTO reel_core.rule_changes (rule_id, before, after) VALUES (id, before, rule.given);
    RETURN id;
END
$$;

CREATE OR REPLACE FUNCTION reel.add_rule(rule jsonb) RETURNS integer
LANGUAGE sql AS $$ SELECT reel_core.write_rule(NULL, coalesce(rule, 'null')) $$;
COMMENT ON FUNCTION reel.add_rule IS
    'Pin, boost, bury, block or cap an item_id, genre, channel_id or catalog, from the next '
    'request on or between starts_at and ends_at. Returns the rule''s id.';

CREATE OR REPLACE FUNCTION reel.change_rule(rule_id integer, fields jsonb) RETURNS void
LANGUAGE sql AS $$ SELECT reel_core.write_rule(coalesce(rule_id, 0), coalesce(fields, 'null')) $$;
COMMENT ON FUNCTION reel.change_rule IS 'Change the named fields of a rule; a null clears one.';

CREATE OR REPLACE FUNCTION reel.remove_rule(rule_id integer) RETURNS void
LANGUAGE sql AS $$ SELECT reel_core.write_rule(coalesce(rule_id, 0), NULL) $$;
COMMENT ON FUNCTION reel.remove_rule IS 'Remove a rule. reel.rule_changes keeps what it was.';
