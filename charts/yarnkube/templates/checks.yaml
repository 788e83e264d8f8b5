{{- /* Mistakes that the values schema cannot put into words. Each would otherwise leave the operator not ready. */}}
{{- if and (regexMatch "[:@][^/]*$" .Values.image.repository) (not (hasSuffix "@sha256" .Values.image.repository)) }}
{{- fail (printf "image.repository is %q, which has a tag: give that in image.tag" .Values.image.repository) }}
{{- end }}
{{- with .Values.scheduler }}
{{- if and .localityThreshold .localityDelay }}
{{- fail "scheduler: set localityThreshold or localityDelay, not both" }}
{{- end }}
{{- if and (hasKey . "userLimitFactor") (le (float64 .userLimitFactor) 0.0) (ne (float64 .userLimitFactor) -1.0) }}
{{- fail "scheduler.userLimitFactor must be above 0, or else -1 for no limit" }}
{{- end }}
{{- range $number, $rule := .placementRules }}
{{- with get (dict "custom" "customPlacement" "setDefaultQueue" "value") $rule.policy }}
{{- if not (get $rule .) }}
{{- fail (printf "scheduler.placementRules[%d]: the policy %s needs %s" $number $rule.policy .) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
