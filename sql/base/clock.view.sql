-- The same for views. Reading a table of settings keeps the call on the server that has them.
CREATE OR REPLACE VIEW reel_core.operator_clock AS
SELECT clock.zone, clock.names FROM reel_core.parameters, reel_core.slot_clock() clock
WHERE scope = 'operator' AND name = 'timezone';
