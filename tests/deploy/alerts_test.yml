# For `promtool test rules`: each alert fires on its fault, and none on a healthy server.
rule_files: [../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m

tests:
  - name: healthy
    interval: 1m
    input_series:
      - {series: 'up{job="troupe"}', values: 1+0x30}
      - {series: troupe_store_failing, values: 0+0x30}
      - {series: 'troupe_tick_seconds_bucket{le="0.05"}', values: 0+1190x30}
      - {series: troupe_tick_seconds_count, values: 0+1200x30}
      - {series: 'troupe_commit_seconds_bucket{le="0.01"}', values: 0+1200x30}
      - {series: 'troupe_commit_seconds_bucket{le="+Inf"}', values: 0+1200x30}
      - {series: troupe_wal_bytes, values: 4000000+0x30}
      - {series: troupe_backup_timestamp_seconds, values: 0+0x30}
      - {series: troupe_backup_interval_seconds, values: 0+0x30}
      - {series: 'troupe_disconnects_total{reason="quit"}', values: 0+600x30}
      - {series: troupe_draining, values: 0+0x30}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 30m, exp_samples: []}

  - name: everything wrong
    interval: 1m
    input_series:
      - {series: 'up{job="troupe"}', values: 0+0x30}
      - {series: troupe_store_failing, values: 1+0x30}
      - {series: 'troupe_tick_seconds_bucket{le="0.05"}', values: 0+1000x30}
      - {series: troupe_tick_seconds_count, values: 0+1200x30}
      - {series: 'troupe_commit_seconds_bucket{le="0.25"}', values: 0+100x30}
      - {series: 'troupe_commit_seconds_bucket{le="1"}', values: 0+200x30}
      - {series: 'troupe_commit_seconds_bucket{le="+Inf"}', values: 0+200x30}
      - {series: troupe_wal_bytes, values: 300000000+0x30}
      - {series: troupe_backup_timestamp_seconds, values: 0+0x30}
      - {series: troupe_backup_interval_seconds, values: 60+0x30}
      - {series: 'troupe_disconnects_total{reason="too_slow"}', values: 0+60x30}
      - {series: troupe_draining, values: 1+0x30}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="TroupeDown"}', value: 1}
          - {labels: '{alertname="TroupeCannotSave"}', value: 1}
          - {labels: '{alertname="TroupeTickOverruns"}', value: 1}
          - {labels: '{alertname="TroupeSlowDisk"}', value: 1}
          - {labels: '{alertname="TroupeWalGrowing"}', value: 1}
          - {labels: '{alertname="TroupeBackupOverdue"}', value: 1}
          - {labels: '{alertname="TroupeTurningPlayersAway"}', value: 1}
          - {labels: '{alertname="TroupeLeftDraining"}', value: 1}
