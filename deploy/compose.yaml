# docker compose -f deploy/compose.yaml up -d
# Add `--profile monitoring` before `up` for Prometheus and Grafana.
# For two nodes on PostgreSQL in place of the one server, add `node-a node-b` after `up -d`.
name: troupe

x-node: &node
  profiles: [cluster]
  pull_policy: build
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  depends_on:
    postgres: {condition: service_healthy}
  healthcheck:
    test: [CMD, troupe, health]
    interval: 10s
    timeout: 5s
    start_period: 30s
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  ulimits:
    nofile: 65536
  restart: unless-stopped

x-node-environment: &node-environment
  TROUPE_GUESTS: "true"
  TROUPE_DATABASE: postgresql://troupe@postgres/troupe
  # Apart from the URL, where it would need escaping.
  PGPASSWORD: ${POSTGRES_PASSWORD:-}
  TROUPE_ADMIN_TOKEN: ${TROUPE_ADMIN_TOKEN:-}

services:
  troupe:
    image: troupe
    # So that `up` after `git pull` upgrades. With nothing changed, the build is all cached.
    pull_policy: build
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      # Anyone who can reach the game port may play. See docs/operations.md for your own logins.
      TROUPE_GUESTS: "true"
      TROUPE_BACKUP_EVERY: 6h
      TROUPE_BACKUP_KEEP: "28"
      TROUPE_BACKUP_DIR: /backups
      TROUPE_ADMIN_TOKEN: ${TROUPE_ADMIN_TOKEN:-}
    ports:
      - "7450:7450"
      - "7450:7450/udp"
      - "127.0.0.1:7451:7451"
    volumes:
      - data:/data
      - backups:/backups
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    ulimits:
      nofile: 65536
    restart: unless-stopped

  postgres:
    image: postgres:15
    profiles: [cluster]
    environment:
      POSTGRES_USER: troupe
      POSTGRES_DB: troupe
      # Compose would demand a required variable without the profile too. The image refuses an
      # empty one.
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that makes the database at first has only a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, troupe]
      interval: 2s
      timeout: 5s
      retries: 60
    restart: unless-stopped

  node-a:
    <<: *node
    environment:
      <<: *node-environment
      TROUPE_NODE: a
      TROUPE_LISTEN: "[::]:7460"
      TROUPE_ADVERTISE: ${PUBLIC_HOST:-127.0.0.1}:7460
      TROUPE_ADVERTISE_ADMIN: 127.0.0.1:7461
      TROUPE_ZONES: village
    ports:
      - "7460:7460"
      - "7460:7460/udp"
      - "127.0.0.1:7461:7451"
    volumes:
      - node-a:/data

  node-b:
    <<: *node
    environment:
      <<: *node-environment
      TROUPE_NODE: b
      TROUPE_LISTEN: "[::]:7470"
      TROUPE_ADVERTISE: ${PUBLIC_HOST:-127.0.0.1}:7470
      TROUPE_ADVERTISE_ADMIN: 127.0.0.1:7471
    ports:
      - "7470:7470"
      - "7470:7470/udp"
      - "127.0.0.1:7471:7451"
    volumes:
      - node-b:/data

  prometheus:
    image: prom/prometheus:v2.53.0
    profiles: [monitoring]
    command:
      - --config.file=/etc/prometheus/${PROMETHEUS_CONFIG:-prometheus.yml}
      - --storage.tsdb.path=/prometheus
    ports:
      - "127.0.0.1:9090:9090"
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    restart: unless-stopped

  grafana:
    image: grafana/grafana:11.1.0
    profiles: [monitoring]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/troupe.json
    ports:
      - "127.0.0.1:3000:3000"
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/troupe.yaml:ro
      - ./grafana/provider.yaml:/etc/grafana/provisioning/dashboards/troupe.yaml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/troupe.json:ro
    depends_on: [prometheus]
    restart: unless-stopped

volumes:
  data:
  backups:
  postgres:
  node-a:
  node-b:
  prometheus:
