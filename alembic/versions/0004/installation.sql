-- `pgreel init` writes the row again once it has applied sql/.
DELETE FROM reel_core.installation;
ALTER TABLE reel_core.installation
    ADD package_version text NOT NULL,
    ADD replaced_digests text[] NOT NULL DEFAULT '{}';
