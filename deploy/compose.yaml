# docker compose -f deploy/compose.yaml up -d
# Add `--profile monitoring` before `up` for Prometheus and Grafana.
name: troupe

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

  prometheus:
    image: prom/prometheus:v2.53.0
    profiles: [monitoring]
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
  prometheus:
