# The lengths of time suit rounds of up to a few minutes.
groups:
  # Leave this group out if Sonde has `alertmanagers`: its own alerts also name the subject.
  - name: sonde-incidents
    rules:
      - alert: SondeIncidentsOpen
        expr: sonde_incidents{state="confirmed", kind!="regime"} > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.mesh }} has confirmed incidents of kind {{ $labels.kind }}: {{ $value }}"

  # What Sonde cannot say of itself.
  - name: sonde-health
    rules:
      - alert: SondeDown
        expr: up{job="sonde"} == 0 or absent(up{job="sonde"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Sonde cannot be scraped, so its meshes may be unwatched

      - alert: SondeAlertsUndelivered
        expr: sonde_alerts_waiting > 0 or increase(sonde_alerts_dropped_total[30m]) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: News of incidents is not reaching a receiver; see sonde status

      - alert: SondeMeshUnwatched
        expr: |
          sum without (verdict) (sonde_pairs{verdict="unknown"})
            > sum without (verdict) (sonde_pairs{verdict=~"ok|fail"})
          or sum without (verdict) (sonde_pairs) == 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.mesh }} is empty, or most of its pairs are unknown"

      - alert: SondeRoundsLate
        expr: increase(sonde_late_rounds_total[30m]) > 0.2 * increase(sonde_rounds_total[30m])
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Over a fifth of the rounds of {{ $labels.mesh }} close late; the server is short of CPU"

      - alert: SondeInferenceWeak
        expr: |
          increase(sonde_audit_wrong_total[1h]) > 0.1 * increase(sonde_audit_probes_total[1h])
            and increase(sonde_audit_probes_total[1h]) >= 100
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Over a tenth of the forecasts in {{ $labels.mesh }} are wrong; raise its budget"

      - alert: SondeDiscoveryFailing
        expr: sonde_discovery_problems > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.mesh }} is running on an old list of members; see sonde status"

      - alert: SondeTokenReviewsFailing
        expr: increase(sonde_token_reviews_total{result="failed"}[10m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Kubernetes does not review tokens, so no new agent can join

      - alert: SondeHistoryUnwritable
        expr: sonde_history_failing > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Sonde cannot write its history; see sonde status
