{{/* The domain of the coordinators' own names. */}}
{{- define "concord.domain" -}}
{{ .Release.Name }}-peers.{{ .Release.Namespace }}.svc
{{- end }}

{{/* Every coordinator's address. */}}
{{- define "concord.peers" -}}
{{- range $i := until (int .Values.coordinators.replicas) -}}
{{ if $i }},{{ end }}{{ $.Release.Name }}-{{ $i }}.{{ include "concord.domain" $ }}:7400
{{- end -}}
{{- end }}

{{/* Takes the root and a component's name. */}}
{{- define "concord.labels" -}}
app.kubernetes.io/name: concord
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "concord.pod" -}}
automountServiceAccountToken: false
# Service links would turn a release named concord into CONCORD_… variables.
enableServiceLinks: false
imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  fsGroup: 65532
  # Otherwise each start walks the whole store, and opens every file in it to the group.
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: { type: RuntimeDefault }
{{- end }}

{{- define "concord.container" -}}
{{- if or (not (regexMatch ":[^/]+$" .Values.image)) (hasSuffix ":latest" .Values.image) }}
{{- fail "set image to one build, as REGISTRY/concord:VERSION or with a digest: under latest, pods would run different builds" }}
{{- end -}}
image: {{ .Values.image | quote }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end }}
