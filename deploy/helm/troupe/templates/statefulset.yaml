{{- $name := include "troupe.name" . -}}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{- include "troupe.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  serviceName: {{ $name }}-nodes
  # A drained node is not ready, and must not keep a lost one from being replaced.
  podManagementPolicy: Parallel
  # The next node to stop must have heard of this one, to hand over to it.
  minReadySeconds: 5
  selector:
    matchLabels: {{- include "troupe.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "troupe.labels" . | nindent 8 }}
      annotations:
        # A node reads its file only at its start. More replicas alone restart none.
        checksum/nodes: {{ list (include "troupe.nodeAddress" (list . 1)) .Values.zones | toJson | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      # Beyond the drain: its last request, its pause, and the server's own 5 s.
      terminationGracePeriodSeconds: {{ add .Values.drainSeconds 15 }}
      automountServiceAccountToken: false
      # Their variables would start with TROUPE_, as settings do.
      enableServiceLinks: false
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- with pick .Values "nodeSelector" "tolerations" "affinity" }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "troupe.selector" . | nindent 14 }}
      containers:
        - name: troupe
          image: "{{ required "Set image.repository to your build of deploy/Dockerfile." .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [serve, --config, /etc/troupe/nodes/$(TROUPE_NODE).toml]
          env:
            - name: TROUPE_NODE
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            {{- range $variable, $source := dict "DATABASE" .Values.database "ADMIN_TOKEN" .Values.adminToken }}
            - name: TROUPE_{{ $variable }}
              valueFrom:
                secretKeyRef: {name: {{ quote $source.secret }}, key: {{ quote $source.key }}}
            {{- end }}
            {{- $settings := include "troupe.settings" . | fromYaml }}
            {{- range $setting, $value := .Values.settings }}
            {{- $_ := set $settings $setting $value }}
            {{- end }}
            {{- range $setting, $value := $settings }}
            {{- with include "troupe.text" $value }}
            - name: TROUPE_{{ $setting | replace "-" "_" | upper }}
              value: {{ quote . }}
            {{- end }}
            {{- end }}
          ports:
            - {name: game-tcp, containerPort: 7450, protocol: TCP}
            - {name: game-udp, containerPort: 7450, protocol: UDP}
            - {name: admin, containerPort: 7451, protocol: TCP}
          # The admin port opens after any migration of the database, which may be long.
          startupProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 300
          # Not /readyz: a restart mends no database, and would put every player out.
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 3
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 2
          lifecycle:
            preStop:
              exec:
                command: [bash, /etc/troupe/nodes/drain.sh, {{ quote .Values.drainSeconds }}]
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: nodes, mountPath: /etc/troupe/nodes, readOnly: true}
            {{- if .Values.logins.secret }}
            - {name: logins, mountPath: /etc/troupe/logins, readOnly: true}
            {{- end }}
            {{- if .Values.tls.secret }}
            - {name: tls, mountPath: /etc/troupe/tls, readOnly: true}
            {{- end }}
            {{- if .Values.content.volume }}
            - {name: content, mountPath: /content, readOnly: true}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - {name: data, emptyDir: {}}
        - {name: nodes, configMap: {name: {{ $name }}}}
        {{- range $volume, $secret := dict "logins" .Values.logins.secret "tls" .Values.tls.secret }}
        {{- if $secret }}
        - {name: {{ $volume }}, secret: {secretName: {{ quote $secret }}}}
        {{- end }}
        {{- end }}
        {{- with .Values.content.volume }}
        - name: content
          {{- toYaml . | nindent 10 }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
