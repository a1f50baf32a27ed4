{{- $labels := include "concord.labels" (list . "coordinator") }}
{{- $own := .Values.coordinators }}
{{- if eq (empty .Values.store) (empty .Values.storeClaim) }}
{{- fail "set exactly one of store (s3://BUCKET/PREFIX) and storeClaim" }}
{{- end -}}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Release.Name }}
  labels: {{- $labels | nindent 4 }}
spec:
  serviceName: {{ .Release.Name }}-peers
  replicas: {{ $own.replicas }}
  # None is ready until there is a leader, so they must start together.
  podManagementPolicy: Parallel
  minReadySeconds: 5
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
    spec:
      {{- include "concord.pod" . | nindent 6 }}
      {{- with $own.serviceAccountName }}
      serviceAccountName: {{ . | quote }}
      {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- $labels | nindent 14 }}
      containers:
        - name: coordinator
          {{- include "concord.container" . | nindent 10 }}
          args:
            - serve
            - --data=/data/concord
            - --listen=:7400
            - --advertise=$(POD_NAME).{{ include "concord.domain" . }}:7400
            - --peers={{ include "concord.peers" . }}
            - {{ printf "--store=%s" (.Values.store | default "/store/concord") | quote }}
            - --certs=/certs
            - --metrics=:7401
            - --no-worker
            - --log-format=json
          env:
            - name: POD_NAME
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
          {{- with $own.envSecret }}
          envFrom:
            - secretRef: { name: {{ . | quote }} }
          {{- end }}
          ports:
            - { name: grpc, containerPort: 7400 }
            - { name: metrics, containerPort: 7401 }
          readinessProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 2
          resources: {{- toYaml $own.resources | nindent 12 }}
          volumeMounts:
            - { name: data, mountPath: /data }
            # Inline calls and streams' refits keep what is large in a temporary file.
            - { name: temporary, mountPath: /tmp }
            - { name: certs, mountPath: /certs, readOnly: true }
            {{- if .Values.storeClaim }}
            - { name: store, mountPath: /store }
            {{- end }}
      volumes:
        - { name: temporary, emptyDir: {} }
        - name: certs
          secret: { secretName: {{ $own.certsSecret | quote }}, defaultMode: 0440 }
        {{- with .Values.storeClaim }}
        - name: store
          persistentVolumeClaim: { claimName: {{ . | quote }} }
        {{- end }}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $own.storageClassName }}
        storageClassName: {{ . | quote }}
        {{- end }}
        resources:
          requests: { storage: {{ $own.storage }} }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ .Release.Name }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- $labels | nindent 6 }}
