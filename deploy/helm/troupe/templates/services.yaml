{{- $name := include "troupe.name" . -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "troupe.labels" . | nindent 4 }}
  {{- with .Values.gameService.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- include "troupe.gamePorts" (list .Values.gameService (int .Values.gameService.port)) | nindent 2 }}
  selector: {{- include "troupe.selector" . | nindent 4 }}
---
# It is plain HTTP, so it stays inside the cluster.
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-admin
  labels: {{- include "troupe.labels" . | nindent 4 }}
spec:
  # The console's charts follow one node.
  sessionAffinity: ClientIP
  ports:
    - {name: admin, port: 7451, targetPort: admin}
  selector: {{- include "troupe.selector" . | nindent 4 }}
---
# Gives each pod a name, at which its admin port answers even while it is not ready.
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-nodes
  labels: {{- include "troupe.labels" . | nindent 4 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  ports:
    - {name: admin, port: 7451, targetPort: admin}
  selector: {{- include "troupe.selector" . | nindent 4 }}
