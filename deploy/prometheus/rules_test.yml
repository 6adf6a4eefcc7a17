# promtool test rules rules_test.yml
# Each alert fires for the mesh or server "bad", and not for its neighbours.
rule_files: [rules.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'sonde_incidents{mesh="bad", kind="target", state="confirmed"}', values: 0 2 0}
      - {series: 'sonde_incidents{mesh="unsure", kind="target", state="suspected"}', values: 1 1 1}
      - {series: 'sonde_incidents{mesh="slower", kind="regime", state="confirmed"}', values: 1 1 1}
    alert_rule_test:
      - alertname: SondeIncidentsOpen
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical, mesh: bad, kind: target, state: confirmed}
            exp_annotations: {summary: "bad has confirmed incidents of kind target: 2"}
      - {alertname: SondeIncidentsOpen, eval_time: 2m}
      - alertname: SondeDown # there is no such job at all
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, job: sonde}
            exp_annotations: &down {summary: "Sonde cannot be scraped, so its meshes may be unwatched"}

  - interval: 1m
    input_series:
      - {series: 'up{job="sonde", instance="bad"}', values: 1 0x10}
      - {series: 'up{job="sonde", instance="restarted"}', values: 1 1 1 1 1 0 0 0 1}
      - {series: 'sonde_history_failing{instance="bad"}', values: 0 1x10}
      - {series: 'sonde_history_failing{instance="good"}', values: 0x10}
    alert_rule_test:
      - alertname: SondeDown
        eval_time: 7m
        exp_alerts:
          - {exp_labels: {severity: critical, job: sonde, instance: bad}, exp_annotations: *down}
      - alertname: SondeHistoryUnwritable
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations: {summary: Sonde cannot write its history; see sonde status}

  - interval: 1m
    input_series:
      - {series: 'sonde_alerts_waiting{instance="bad"}', values: 1x20}
      - {series: 'sonde_alerts_waiting{instance="busy"}', values: 0x15 1x5}
      - {series: 'sonde_alerts_dropped_total{instance="bad-too"}', values: 0 1x20}
      - {series: 'sonde_alerts_dropped_total{instance="long-ago"}', values: 7x20}
      - {series: 'sonde_discovery_problems{mesh="bad"}', values: 1x20}
      - {series: 'sonde_discovery_problems{mesh="brief"}', values: 0x15 1x5}
      - {series: 'sonde_token_reviews_total{instance="bad", result="failed"}', values: 0+5x20}
      - {series: 'sonde_token_reviews_total{instance="brief", result="failed"}', values: 0 5x20}
      - {series: 'sonde_token_reviews_total{instance="strict", result="refused"}', values: 0+5x20}
    alert_rule_test:
      - alertname: SondeAlertsUndelivered
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad}
            exp_annotations: &undelivered
              summary: News of incidents is not reaching a receiver; see sonde status
          - {exp_labels: {severity: critical, instance: bad-too}, exp_annotations: *undelivered}
      - alertname: SondeDiscoveryFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, mesh: bad}
            exp_annotations: {summary: bad is running on an old list of members; see sonde status}
      - alertname: SondeTokenReviewsFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad, result: failed}
            exp_annotations: {summary: "Kubernetes does not review tokens, so no new agent can join"}

  - interval: 1m
    input_series:
      - {series: 'sonde_pairs{mesh="bad", verdict="ok"}', values: 40x40}
      - {series: 'sonde_pairs{mesh="bad", verdict="unknown"}', values: 60x40}
      - {series: 'sonde_pairs{mesh="empty", verdict="ok"}', values: 0x40}
      - {series: 'sonde_pairs{mesh="empty", verdict="unknown"}', values: 0x40}
      - {series: 'sonde_pairs{mesh="failing", verdict="fail"}', values: 90x40}
      - {series: 'sonde_pairs{mesh="failing", verdict="unknown"}', values: 10x40}
      - {series: 'sonde_pairs{mesh="resting", verdict="ok"}', values: 0x40}
      - {series: 'sonde_pairs{mesh="resting", verdict="unknown"}', values: 0x40}
      - {series: 'sonde_pairs{mesh="resting", verdict="maintenance"}', values: 100x40}
      - {series: 'sonde_rounds_total{mesh="bad"}', values: 0+6x40}
      - {series: 'sonde_late_rounds_total{mesh="bad"}', values: 0+2x40}
      - {series: 'sonde_rounds_total{mesh="good"}', values: 0+6x40}
      - {series: 'sonde_late_rounds_total{mesh="good"}', values: 0+1x40}
    alert_rule_test:
      - alertname: SondeMeshUnwatched
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, mesh: bad}
            exp_annotations: {summary: "bad is empty, or most of its pairs are unknown"}
          - exp_labels: {severity: warning, mesh: empty}
            exp_annotations: {summary: "empty is empty, or most of its pairs are unknown"}
      - alertname: SondeRoundsLate
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, mesh: bad}
            exp_annotations:
              summary: Over a fifth of the rounds of bad close late; the server is short of CPU

  - interval: 1m
    input_series:
      - {series: 'sonde_audit_probes_total{mesh="bad"}', values: 0+100x90}
      - {series: 'sonde_audit_wrong_total{mesh="bad"}', values: 0+20x90}
      - {series: 'sonde_audit_probes_total{mesh="good"}', values: 0+100x90}
      - {series: 'sonde_audit_wrong_total{mesh="good"}', values: 0+5x90}
      - {series: 'sonde_audit_probes_total{mesh="tiny"}', values: 0+1x90}
      - {series: 'sonde_audit_wrong_total{mesh="tiny"}', values: 0+1x90}
    alert_rule_test:
      - alertname: SondeInferenceWeak
        eval_time: 90m
        exp_alerts:
          - exp_labels: {severity: warning, mesh: bad}
            exp_annotations: {summary: Over a tenth of the forecasts in bad are wrong; raise its budget}
