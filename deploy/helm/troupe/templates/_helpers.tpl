{{/* Short enough for the suffixes of Services, and for the label of a pod's revision. */}}
{{- define "troupe.name" -}}
{{- contains "troupe" .Release.Name | ternary .Release.Name (printf "%s-troupe" .Release.Name) | trunc 52 | trimSuffix "-" -}}
{{- end }}

{{- define "troupe.selector" -}}
app.kubernetes.io/name: troupe
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "troupe.labels" -}}
{{ include "troupe.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{- end }}

{{/* The port at which clients reach a node. Takes the root and the node's number. */}}
{{- define "troupe.nodePort" -}}
{{- $service := (first .).Values.nodeService -}}
{{- add $service.port (eq $service.type "NodePort" | ternary (last .) 0) -}}
{{- end }}

{{/* HOST:PORT, from the same two. */}}
{{- define "troupe.nodeAddress" -}}
{{- $root := first . -}}
{{- $inside := printf "%s-{n}.%s.svc" (include "troupe.name" $root) $root.Release.Namespace -}}
{{- $root.Values.nodeService.host | default $inside | replace "{n}" (toString (last .)) }}:{{ include "troupe.nodePort" . -}}
{{- end }}

{{/* A game Service's type and ports. Takes its values and its port. */}}
{{- define "troupe.gamePorts" -}}
{{- $service := first . -}}
{{- $port := last . -}}
type: {{ $service.type }}
{{- if ne $service.type "ClusterIP" }}
externalTrafficPolicy: {{ $service.externalTrafficPolicy }}
{{- end }}
ports:
  {{- range list "TCP" "UDP" }}
  - name: game-{{ lower . }}
    protocol: {{ . }}
    port: {{ $port }}
    targetPort: game-{{ lower . }}
    {{- if eq $service.type "NodePort" }}
    nodePort: {{ $port }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* The settings that all nodes share, as a map. An empty one is not passed on. */}}
{{- define "troupe.settings" -}}
{{- $logins := .Values.logins -}}
{{- if not (or $logins.guests $logins.publicKeys $logins.sharedSecrets $logins.jwks) -}}
{{- fail "Nobody could log in. Set logins.guests, publicKeys, sharedSecrets or jwks." -}}
{{- end -}}
{{- if and (or $logins.publicKeys $logins.sharedSecrets) (not $logins.secret) -}}
{{- fail "Set logins.secret to the Secret that holds the keys." -}}
{{- end -}}
{{- if and $logins.jwks (not $logins.audience) -}}
{{- fail "logins.jwks needs logins.audience." -}}
{{- end -}}
listen: "[::]:7450"
admin: 0.0.0.0:7451
data: /data
guests: {{ $logins.guests }}
jwt-public-key: [{{ range $logins.publicKeys }}/etc/troupe/logins/{{ . }}, {{ end }}]
jwt-secret-file: [{{ range $logins.sharedSecrets }}/etc/troupe/logins/{{ . }}, {{ end }}]
jwt-jwks: {{ quote $logins.jwks }}
jwt-issuer: {{ quote $logins.issuer }}
jwt-audience: {{ quote $logins.audience }}
{{- if .Values.tls.secret }}
tls-cert: /etc/troupe/tls/tls.crt
tls-key: /etc/troupe/tls/tls.key
{{- end }}
{{- if .Values.content.volume }}
content: {{ printf "/content/%s" .Values.content.path | clean | quote }}
{{- else }}
content: {{ quote .Values.content.path }}
{{- end }}
{{- end }}

{{/* A setting's value as a variable has it. toString would give a million as 1e+06. */}}
{{- define "troupe.text" -}}
{{- if kindIs "slice" . }}{{ join "," . }}{{ else if kindIs "string" . }}{{ . }}{{ else }}{{ toJson . }}{{ end -}}
{{- end }}
