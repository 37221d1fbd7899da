# Tagloom on Postgres and Redis. The three secrets have no defaults: docs/operations.md shows how to make them.
name: tagloom

x-tagloom: &tagloom
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-dask: &dask
  <<: *tagloom
  profiles: [dask]
  networks: [training]
  healthcheck:
    disable: true

services:
  tagloom:
    <<: *tagloom
    command: [tagloom, serve, --host, 0.0.0.0, --workers, "${TAGLOOM_WORKERS:-2}"]
    ports: ["${TAGLOOM_PUBLISH:-127.0.0.1:8000}:8000"]
    environment:
      TAGLOOM_API_KEY: ${TAGLOOM_API_KEY:?set it in .env}
      TAGLOOM_ADMIN_KEY: ${TAGLOOM_ADMIN_KEY:?set it in .env}
      TAGLOOM_DATABASE_URL: postgresql://tagloom@postgres/tagloom
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      TAGLOOM_REDIS_URL: redis://redis
      TAGLOOM_ACCESS_LOG:
      TAGLOOM_AUTO_RETRAIN:
      TAGLOOM_CORS_ORIGINS:
      TAGLOOM_DASK_SCHEDULER:
      TAGLOOM_ERASURE_DELAY:
      TAGLOOM_JOB_LEASE:
      TAGLOOM_KEEP_MODELS:
      TAGLOOM_PATH_PREFIX:
      TAGLOOM_PUBLIC_FILTER:
      TAGLOOM_PUBLIC_ORIGINS:
      TAGLOOM_PUBLIC_RATE:
      TAGLOOM_TRUSTED_PROXIES:
      TAGLOOM_WORD_VECTORS:
    volumes: ["data:/data"]
    networks: [default, storage, training]
    stop_grace_period: 40s
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_started

  postgres:
    image: postgres:15-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: tagloom
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    networks: [storage]
    healthcheck:
      # Over TCP, since the server that sets up a new database already answers on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, tagloom]
      interval: 3s
      retries: 40

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    command: [redis-server, --save, "", --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]
    networks: [storage]

  # A scheduler runs any code that it is sent. Never publish its ports.
  dask-scheduler:
    <<: *dask
    command: [dask, scheduler, --no-dashboard, --dashboard-address, "127.0.0.1:8787"]

  dask-worker:
    <<: *dask
    # Left to itself, Dask would kill a worker with one thread at the machine's memory divided by its cores.
    command: [dask, worker, "tcp://dask-scheduler:8786", --nthreads, "1", --memory-limit, "${DASK_WORKER_MEMORY:-0.9}",
              --no-dashboard, --dashboard-address, "127.0.0.1:0"]
    depends_on: [dask-scheduler]
    deploy:
      replicas: ${DASK_WORKERS:-2}

networks:
  storage:
    internal: true
  training:
    internal: true

volumes:
  data:
  postgres:
