-- For psql, after pgreel init. It can be repeated.
\set ON_ERROR_STOP on
\getenv api_password API_PASSWORD
\getenv worker_password WORKER_PASSWORD

SELECT format('CREATE ROLE %I LOGIN', name) FROM unnest('{pgreel_api, pgreel_worker}'::text[]) name
WHERE to_regrole(name) IS NULL \gexec
ALTER ROLE pgreel_api PASSWORD :'api_password';
ALTER ROLE pgreel_worker PASSWORD :'worker_password';
SELECT reel.set_duties('pgreel_api', '{serving, ingest, privacy, analysis}');
SELECT reel.set_duties('pgreel_worker', '{administration}');

CREATE EXTENSION IF NOT EXISTS pg_cron;
CALL reel.schedule();
