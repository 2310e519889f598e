-- Views of users' data join this one row.
CREATE OR REPLACE VIEW reel_core.time_zone_sent AS SELECT true AS sent;
