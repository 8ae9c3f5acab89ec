apiVersion: 1
providers:
  - name: Troupe
    type: file
    options:
      path: /etc/grafana/dashboards
