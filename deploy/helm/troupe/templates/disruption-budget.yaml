apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "troupe.name" . }}
  labels: {{- include "troupe.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "troupe.selector" . | nindent 6 }}
