{{- $labels := include "concord.labels" (list . "coordinator") -}}
# Gives each coordinator a name, before any is ready.
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-peers
  labels: {{- $labels | nindent 4 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- $labels | nindent 4 }}
  ports:
    - { name: grpc, port: 7400 }
    - { name: metrics, port: 7401 }
---
# One address for clients.
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
  labels: {{- $labels | nindent 4 }}
spec:
  selector: {{- $labels | nindent 4 }}
  ports:
    - { name: grpc, port: 7400 }
