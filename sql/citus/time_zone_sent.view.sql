-- One row; see carry_time_zone_in_views.
CREATE OR REPLACE VIEW reel_core.time_zone_sent AS
SELECT reel_core.send_time_zone() IS NULL AS sent FROM reel_core.parameters
WHERE scope = 'operator' AND name = 'timezone';
