# The whole host: `docker compose up`. docs/compose.md explains the variables, the volumes and who can read what.

# Each home has containers and volumes of its own.
name: harness-host${HARNESS_HOME:+-${HARNESS_HOME}}

x-paths:
  - &home ${HARNESS_HOME:-${HOME}/.local/share/harness-host}
  - &workspace ${HARNESS_WORKSPACE_MOUNT:-${HARNESS_WORKSPACE_ROOTS:-${HOME}}}

# Taken from the shell when they are set there. Every other setting comes from config.toml.
x-settings: &settings
  HARNESS_PORT: ${HARNESS_PORT:-8790}
  HARNESS_WORKSPACE_ROOTS:
  HARNESS_CODING_ROOT:
  HARNESS_SANDBOX_IMAGE:
  HARNESS_AGENT:
  HARNESS_MODEL:
  HARNESS_NATIVE_MODEL:
  HARNESS_APPROVALS_ASK:
  HARNESS_LOG_LEVEL:
  HARNESS_BUDGET_SESSION_USD:
  HARNESS_BUDGET_SESSION_SECONDS:
  HARNESS_BUDGET_DAY_USD:
  HARNESS_RUNS_SLOTS:
  HARNESS_RUNS_ALIVE:
  HARNESS_RUNS_IDLE_SECONDS:
  HARNESS_RUNS_LEASE_SECONDS:
  HARNESS_LIMITS_MEMORY_MEGABYTES:
  HARNESS_LIMITS_PROCESSES:
  HARNESS_LIMITS_CPUS:
  HARNESS_FOLDER_MAX_FILES:
  HARNESS_FOLDER_MAX_MEGABYTES:

x-build-args: &build-args
  NODE_IMAGE: ${NODE_IMAGE:-node:24.11.1-bookworm-slim}

x-logging: &logging
  driver: json-file
  options: { max-size: 5m, max-file: '2' }

x-container: &container
  image: harness-host
  pull_policy: never
  init: true
  read_only: true
  tmpfs: [/tmp]
  user: '1000:1000'
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  networks: [inside]
  logging: *logging

# For a container that works with the user's own files. SELinux would keep it from them.
x-starts-as-root: &starts-as-root
  user: '0:0'
  cap_add: [CHOWN, DAC_OVERRIDE, FOWNER, KILL, SETGID, SETUID]
  security_opt: ['no-new-privileges:true', 'label:disable']

x-checks: &checks
  interval: 3s
  timeout: 10s
  retries: 5
  start_period: 120s

x-after-migrate: &after-migrate
  migrate: { condition: service_completed_successfully }
  nats: { condition: service_healthy }

x-service: &service
  <<: *container
  restart: unless-stopped
  environment: *settings
  depends_on: *after-migrate
  healthcheck:
    <<: *checks
    test: find /tmp/alive -mmin -0.25 | grep -q .

services:
  setup:
    <<: [*starts-as-root, *container]
    build: { context: ., dockerfile: deploy/Dockerfile, args: *build-args }
    command: [node, dist/compose-setup.js]
    environment:
      <<: *settings
      HOME: ${HOME}
      HARNESS_HOME: *home
      HARNESS_WORKSPACE_MOUNT: *workspace
      HARNESS_REGISTRY:
      HARNESS_COMPOSE_PROJECT: ${COMPOSE_PROJECT_NAME}
    volumes:
      - { type: bind, source: *home, target: *home, bind: { create_host_path: true } }
      - ./docker-compose.yml:/checkout/docker-compose.yml:ro
      - secrets:/volumes/secrets
      - postgres-password:/volumes/postgres-password
      - nats:/volumes/nats
      - settings:/volumes/settings
      - gateway:/volumes/gateway
      - budget:/volumes/budget
      - runner:/volumes/runner

  # It is here to be built. The runner starts the sandboxes themselves.
  sandbox-image:
    <<: *container
    image: harness-host-sandbox
    build: { context: deploy/sandbox, args: *build-args }
    command: ['true']

  postgres:
    image: ${POSTGRES_IMAGE:-postgres:17.6-bookworm}
    # A failed statement and its details would copy users' text into the log.
    command: [postgres, -c, jit=off, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: harness
      POSTGRES_PASSWORD_FILE: /run/harness/password
      PGDATA: /var/lib/postgresql/data
    volumes: ['postgres:/var/lib/postgresql/data', 'postgres-password:/run/harness:ro']
    networks: [inside]
    restart: unless-stopped
    logging: *logging
    depends_on:
      setup: { condition: service_completed_successfully }
    healthcheck:
      <<: *checks
      test: pg_isready --quiet --host 127.0.0.1 --username harness

  nats:
    image: ${NATS_IMAGE:-nats:2.11.8-alpine}
    command: [--config, /data/server.conf]
    volumes: ['nats:/data']
    networks: [inside]
    restart: unless-stopped
    logging: *logging
    depends_on:
      setup: { condition: service_completed_successfully }
    healthcheck:
      <<: *checks
      test: wget -q -O /dev/null http://127.0.0.1:8222/healthz

  migrate:
    <<: *container
    command: [node, dist/migrate.js]
    volumes: ['settings:/data:ro']
    depends_on:
      postgres: { condition: service_healthy }

  session:
    <<: *service
    command: [harness-service, session]
    volumes: ['settings:/data:ro']

  approval:
    <<: *service
    command: [harness-service, approval]
    volumes: ['settings:/data:ro']

  budget:
    <<: *service
    command: [harness-service, budget]
    environment:
      <<: *settings
      HARNESS_ANTHROPIC_API_KEY:
      HARNESS_ANTHROPIC_BASE_URL:
      HARNESS_OPENAI_API_KEY:
      HARNESS_OPENAI_BASE_URL:
      HARNESS_GOOGLE_API_KEY:
      HARNESS_GOOGLE_BASE_URL:
      HARNESS_COMPATIBLE_API_KEY:
      HARNESS_COMPATIBLE_BASE_URL:
      HTTPS_PROXY:
      NO_PROXY:
    volumes: ['budget:/data']
    networks: [inside, outside]
    extra_hosts: ['host.docker.internal:host-gateway']

  harness-runner:
    <<: [*starts-as-root, *service]
    command: [harness-runner]
    environment:
      <<: *settings
      HOME: ${HOME}
      HARNESS_HOME: *home
      HARNESS_WORKSPACE_MOUNT: *workspace
      npm_config_cache: /tmp/npm
      HTTPS_PROXY:
      NO_PROXY:
    volumes:
      - { type: bind, source: *workspace, target: *workspace, bind: { create_host_path: false } }
      # This covers the real home, with its token and its keys, where the workspace holds it.
      - { type: volume, source: runner, target: *home, volume: { nocopy: true } }
      - type: bind
        source: ${HARNESS_CODING_SOCKET:-/var/run/docker.sock}
        target: /var/run/docker.sock
        bind: { create_host_path: false }
    networks: [inside, outside]
    # It has sandboxes to end and drafts to save.
    stop_grace_period: 20s
    depends_on:
      <<: *after-migrate
      sandbox-image: { condition: service_completed_successfully }

  gateway:
    <<: [*starts-as-root, *service]
    command: [harness-service, gateway]
    ports: ['127.0.0.1:${HARNESS_PORT:-8790}:${HARNESS_PORT:-8790}']
    volumes:
      - gateway:/data
      - type: bind
        source: ${HARNESS_HOME:-${HOME}/.local/share/harness-host}/running
        target: /data/running
        bind: { create_host_path: true }
    networks: [inside, outside]
    depends_on:
      session: { condition: service_healthy }
      approval: { condition: service_healthy }
      budget: { condition: service_healthy }
      harness-runner: { condition: service_healthy }

networks:
  inside: { internal: true }
  outside:

volumes:
  secrets:
  postgres-password:
  postgres:
  nats:
  settings:
  gateway:
  budget:
  runner:
