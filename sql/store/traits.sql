-- What the layers above may ask about the store. These are the answers of one server.

-- Names the kernels that this store has for the steps of a build; see reel_core.step_routine.
CREATE OR REPLACE FUNCTION reel_core.store_engine() RETURNS text
LANGUAGE sql STABLE AS $$ SELECT NULL $$;

-- Whether all the reads of a statement see the same moment, and a commit is all or nothing.
CREATE OR REPLACE FUNCTION reel_core.is_store_atomic() RETURNS boolean
LANGUAGE sql STABLE AS $$ SELECT true $$;

CREATE OR REPLACE FUNCTION reel_core.is_store_reachable() RETURNS boolean
LANGUAGE sql STABLE AS $$ SELECT true $$;

-- Returns once every commit so far can be seen. Whoever deletes events or items calls it first.
CREATE OR REPLACE FUNCTION reel_core.wait_for_commits() RETURNS void
LANGUAGE sql AS $$ SELECT $$;
