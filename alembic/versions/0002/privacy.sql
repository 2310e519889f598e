-- Erased users, by a hash of the id, so that a replay of old events cannot bring them back.
CREATE TABLE reel_core.forgotten_users (
    user_hash bytea PRIMARY KEY,
    forgotten_at timestamptz NOT NULL
);

-- By hash too, so that a refusal outlasts an erasure.
CREATE TABLE reel_core.consents (
    user_hash bytea PRIMARY KEY,
    given boolean NOT NULL,
    changed_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE reel_core.pseudonym_key (secret bytea NOT NULL);
INSERT INTO reel_core.pseudonym_key VALUES (uuid_send(gen_random_uuid())
    || uuid_send(gen_random_uuid()));

CREATE SCHEMA reel_pseudonymous;
COMMENT ON SCHEMA reel_pseudonymous IS 'pgreel: viewing data with pseudonyms in place of user ids';

-- Who has been given which duty. An upgrade grants them its new objects too.
CREATE TABLE reel_core.duty_holders (
    duty text NOT NULL,
    role_name text NOT NULL,
    PRIMARY KEY (duty, role_name)
);
