# For the Compose file's `cluster` profile, in place of prometheus.yml.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: troupe
    static_configs:
      - targets: ["node-a:7451", "node-b:7451"]
