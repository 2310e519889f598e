# PostgreSQL with the fast path and pg_cron.
FROM postgres:17-bookworm
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        postgresql-plpython3-17 postgresql-17-cron python3-numba python3-scipy \
    && rm -rf /var/lib/apt/lists/*
COPY docker/setup.sql /usr/local/share/pgreel/setup.sql
USER postgres
CMD ["postgres", "-c", "shared_preload_libraries=pg_cron", "-c", "cron.database_name=pgreel", \
     "-c", "cron.host=/var/run/postgresql", "-c", "shared_buffers=512MB", "-c", "max_wal_size=4GB"]
