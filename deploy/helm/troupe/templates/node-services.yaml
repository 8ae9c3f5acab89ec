{{- $name := include "troupe.name" . -}}
{{- $service := .Values.nodeService -}}
{{- if and (ne $service.type "ClusterIP") (not $service.host) -}}
{{- fail "Set nodeService.host to where clients reach the nodes." -}}
{{- end -}}
{{- if and $service.host (ne $service.type "NodePort") (not (contains "{n}" $service.host)) -}}
{{- fail "nodeService.host needs {n} in it, or all nodes would have one address." -}}
{{- end -}}
{{- range $n := until (int .Values.replicas) }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-{{ $n }}
  labels: {{- include "troupe.labels" $ | nindent 4 }}
  {{- with $service.annotations }}
  annotations:
    {{- range $key, $value := . }}
    {{ quote $key }}: {{ replace "{n}" (toString $n) $value | quote }}
    {{- end }}
  {{- end }}
spec:
  {{- include "troupe.gamePorts" (list $service (include "troupe.nodePort" (list $ $n))) | nindent 2 }}
  # A node that is draining, or has lost the database, is not ready but still has players.
  publishNotReadyAddresses: true
  selector:
    {{- include "troupe.selector" $ | nindent 4 }}
    statefulset.kubernetes.io/pod-name: {{ $name }}-{{ $n }}
{{- end }}
