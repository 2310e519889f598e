-- A worker would work out an analyst's at::date in its own time zone. Citus runs a subquery of a
-- local table on the coordinator, before it asks any worker. That also keeps the names of a row's
-- columns, which to_jsonb would give as f1, f2.
CREATE OR REPLACE VIEW reel_core.time_zone_sent AS
SELECT reel_core.send_time_zone() IS NULL AS sent FROM reel_core.parameters
WHERE scope = 'operator' AND name = 'timezone';
