apiVersion: v2
name: troupe
description: Several Troupe nodes that run one world on a PostgreSQL of your own
type: application
version: 0.1.0
appVersion: 0.1.0
# The first in which a load balancer with both TCP and UDP is stable.
kubeVersion: ">=1.26.0-0"
