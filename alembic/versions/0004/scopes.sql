-- The scopes of API keys are known only to the package, which passes them in.
ALTER TABLE reel_core.api_keys DROP CONSTRAINT api_keys_scope_check;
DROP FUNCTION IF EXISTS
    reel_core.answer(bytea, text, text, text, integer, text, timestamptz, jsonb);
