-- For views over users' tables. Reading a local table keeps the call on Citus's coordinator.
CREATE OR REPLACE VIEW reel_core.operator_clock AS
SELECT clock.zone, clock.names FROM reel_core.parameters, reel_core.slot_clock() clock
WHERE scope = 'operator' AND name = 'timezone';
