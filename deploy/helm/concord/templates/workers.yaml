{{- $labels := include "concord.labels" (list . "worker") }}
{{- $own := .Values.workers -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-worker
  labels: {{- $labels | nindent 4 }}
spec:
  replicas: {{ $own.replicas }}
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
    spec:
      {{- include "concord.pod" . | nindent 6 }}
      terminationGracePeriodSeconds: {{ $own.drainSeconds }}
      nodeSelector: {{ toJson $own.nodeSelector }}
      tolerations: {{ toJson $own.tolerations }}
      containers:
        - name: worker
          {{- include "concord.container" . | nindent 10 }}
          args:
            - worker
            - --server={{ include "concord.peers" . }}
            - --certs=/certs
            - --log-format=json
          resources: {{- toYaml $own.resources | nindent 12 }}
          volumeMounts:
            - { name: certs, mountPath: /certs, readOnly: true }
      volumes:
        - name: certs
          secret: { secretName: {{ $own.certsSecret | quote }}, defaultMode: 0440 }
