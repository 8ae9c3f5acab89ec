{{- $name := include "troupe.name" . -}}
# All pods have one template, so each reads what is its own from a file with its name.
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  labels: {{- include "troupe.labels" . | nindent 4 }}
data:
  drain.sh: | {{- .Files.Get "files/drain.sh" | nindent 4 }}
  {{- range $n := until (int .Values.replicas) }}
  {{ $name }}-{{ $n }}.toml: |
    advertise = {{ include "troupe.nodeAddress" (list $ $n) | toJson }}
    advertise_admin = "{{ $name }}-{{ $n }}.{{ $name }}-nodes.{{ $.Release.Namespace }}.svc:7451"
    {{- if lt $n (len $.Values.zones) }}
    zones = {{ index $.Values.zones $n | toJson }}
    {{- end }}
  {{- end }}
