# docs/operations.md says what to do about each.
groups:
  - name: troupe
    rules:
      - alert: TroupeDown
        expr: up{job="troupe"} == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: The server does not answer.}

      - alert: TroupeCannotSave
        expr: troupe_store_failing == 1
        for: 30s
        labels: {severity: critical}
        annotations: {summary: Commits are failing.}

      - alert: TroupeTickOverruns
        expr: |
          1 - rate(troupe_tick_seconds_bucket{le="0.05"}[5m])
              / ignoring(le) rate(troupe_tick_seconds_count[5m]) > 0.05
        for: 5m
        labels: {severity: warning}
        annotations: {summary: Over 5% of ticks take more than their 50 ms.}

      - alert: TroupeSlowDisk
        expr: histogram_quantile(0.99, rate(troupe_commit_seconds_bucket[5m])) > 0.25
        for: 5m
        labels: {severity: warning}
        annotations: {summary: Over 1% of commits take more than 250 ms.}

      - alert: TroupeWalGrowing
        expr: troupe_wal_bytes > 256 * 1024 * 1024
        for: 10m
        labels: {severity: warning}
        annotations: {summary: The write-ahead log is past 256 MiB.}

      - alert: TroupeBackupOverdue
        expr: |
          time() - troupe_backup_timestamp_seconds > 2 * troupe_backup_interval_seconds
          and troupe_backup_interval_seconds > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: The newest backup is more than two intervals old.}

      - alert: TroupeTurningPlayersAway
        expr: rate(troupe_disconnects_total{reason=~"too_slow|server_full"}[5m]) > 0.2
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Clients are being closed with {{ $labels.reason }}."}

      - alert: TroupeLeftDraining
        expr: troupe_draining == 1
        for: 15m
        labels: {severity: warning}
        annotations: {summary: A node was drained and has not been restarted.}
