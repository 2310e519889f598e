CREATE OR REPLACE VIEW reel.rules AS
SELECT rule_id, action, split_part(tag, ':', 1) AS target_kind,
    coalesce(given ->> 'genre', substr(tag, strpos(tag, ':') + 1)) AS target, amount,
    nullif(starts_at, '-infinity') AS starts_at, nullif(ends_at, 'infinity') AS ends_at,
    given ->> 'note' AS note
FROM (TABLE reel_core.rules OFFSET 0) read_only;

COMMENT ON VIEW reel.rules IS 'The operator''s rules; see reel.add_rule';
COMMENT ON COLUMN reel.rules.rule_id IS 'What reel.change_rule and reel.remove_rule take';
COMMENT ON COLUMN reel.rules.action IS 'pin, boost, bury, block or cap';
COMMENT ON COLUMN reel.rules.target_kind IS 'item, genre, channel or catalog';
COMMENT ON COLUMN reel.rules.target IS 'Its id or name';
COMMENT ON COLUMN reel.rules.amount IS 'A pin''s position, a boost''s factor, or a cap''s share';
COMMENT ON COLUMN reel.rules.starts_at IS 'Its first instant; null if it has always applied';
COMMENT ON COLUMN reel.rules.ends_at IS 'The first instant without it; null for never';
COMMENT ON COLUMN reel.rules.note IS 'The operator''s own';

CREATE OR REPLACE VIEW reel.rule_changes AS
SELECT change_id, rule_id, changed_at, changed_by, before, after
FROM (TABLE reel_core.rule_changes OFFSET 0) read_only;

COMMENT ON VIEW reel.rule_changes IS 'The audit trail of the rules';
COMMENT ON COLUMN reel.rule_changes.change_id IS 'In the order of the changes';
COMMENT ON COLUMN reel.rule_changes.rule_id IS 'The rule';
COMMENT ON COLUMN reel.rule_changes.changed_at IS 'When';
COMMENT ON COLUMN reel.rule_changes.changed_by IS 'The role that had logged in';
COMMENT ON COLUMN reel.rule_changes.before IS 'Its fields; null where it was added';
COMMENT ON COLUMN reel.rule_changes.after IS 'Its fields; null where it was removed';
