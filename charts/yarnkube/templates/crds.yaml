{{- /*
Helm never upgrades what is in a chart's own crds/ folder, so the definitions are templates. `keep` leaves them, and
with them every queue and application, in place after an uninstall. The project's crds/ holds links to these files.
*/}}
{{- if .Values.crds.install }}
{{- $definitions := .Files.Glob "definitions/*.yaml" }}
{{- range $path, $_ := $definitions }}
{{- $metadata := dict "annotations" (dict "helm.sh/resource-policy" "keep") "labels" (include "yarnkube.labels" $ | fromYaml) }}
---
{{ merge ($.Files.Get $path | fromYaml) (dict "metadata" $metadata) | toYaml }}
{{- end }}
{{- end }}
