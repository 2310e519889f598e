name: pgreel

x-app: &app
  build: {context: .., dockerfile: docker/app.Dockerfile}
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-postgres: &postgres
  build: {context: .., dockerfile: docker/postgres.Dockerfile}
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  db:
    <<: *postgres
    environment:
      POSTGRES_DB: pgreel
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    volumes: ["data:/var/lib/postgresql/data"]
    shm_size: 512m
    restart: unless-stopped
    healthcheck:
      # Over TCP, since the server that creates the database has only a socket.
      test: [CMD, pg_isready, --host=localhost, --username=postgres]
      interval: 5s
      retries: 24

  init:
    <<: *app
    command: [init]
    environment:
      PGREEL_DB: postgresql://postgres@db/pgreel
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    depends_on:
      db: {condition: service_healthy}

  setup:
    <<: *postgres
    command: [psql, --file=/usr/local/share/pgreel/setup.sql, "postgresql://postgres@db/pgreel"]
    environment:
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
      API_PASSWORD: ${API_PASSWORD:?set API_PASSWORD}
      WORKER_PASSWORD: ${WORKER_PASSWORD:?set WORKER_PASSWORD}
    depends_on:
      init: {condition: service_completed_successfully}

  api:
    <<: *app
    environment:
      PGREEL_DB: postgresql://pgreel_api@db/pgreel
      PGPASSWORD: ${API_PASSWORD:?set API_PASSWORD}
    ports: ["127.0.0.1:8000:8000"]
    restart: unless-stopped
    depends_on:
      setup: {condition: service_completed_successfully}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://localhost:8000/readyz')"]
      interval: 10s

  worker:
    <<: *app
    command: [worker]
    init: true  # as process 1, Python would ignore the signal to stop
    environment:
      PGREEL_DB: postgresql://pgreel_worker@db/pgreel
      PGPASSWORD: ${WORKER_PASSWORD:?set WORKER_PASSWORD}
    restart: unless-stopped
    depends_on:
      setup: {condition: service_completed_successfully}
    healthcheck:
      test: [CMD, pgreel, status]
      interval: 60s

volumes:
  data:
