# docs/kubernetes.md explains these.

image:
  # Required. Build deploy/Dockerfile, and push it to a registry of your own.
  repository: ""
  # By default the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

replicas: 2

# Secrets that you make. The first holds a PostgreSQL URL.
database: {secret: troupe, key: database}
adminToken: {secret: troupe, key: admin-token}

logins:
  guests: false
  # A Secret, and which of its keys are PEM public keys and which are HS256 secrets.
  secret: ""
  publicKeys: []
  sharedSecrets: []
  # The URL of a provider's key set.
  jwks: ""
  issuer: ""
  audience: ""

tls:
  # A Secret of type kubernetes.io/tls, for the first contact's host and every node's.
  secret: ""

content:
  # A folder of the image, or with a volume a folder of that. With neither, the built-in pack.
  path: ""
  # Any volume source, such as {persistentVolumeClaim: {claimName: my-pack}}.
  volume: {}

# The zones that each node prefers, by its number: [[village], [arena, highlands]].
zones: []

# Any other settings of `troupe serve`, such as {max-connections: 2000}.
settings: {}

# Each node has a Service of its own, to which clients are redirected. In host and in the
# annotations' values, {n} stands for the node's number.
nodeService:
  type: ClusterIP
  # By default the Service's name, which only clients inside the cluster can reach.
  host: ""
  # With NodePort, node n has this port plus n.
  port: 7450
  annotations: {}
  externalTrafficPolicy: Cluster

# First contact: any node that is ready.
gameService:
  type: ClusterIP
  port: 7450
  annotations: {}
  externalTrafficPolicy: Cluster

# How long a stopping node may take to hand its players over.
drainSeconds: 20

# The world runs on one thread and the store on another. A CPU limit would make ticks late.
resources:
  requests: {cpu: "1", memory: 512Mi}
  limits: {memory: 2Gi}

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  seccompProfile: {type: RuntimeDefault}

podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
# Such as for the database's CA certificate.
extraVolumes: []
extraVolumeMounts: []
