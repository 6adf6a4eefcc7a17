# A server on loopback. docs/prometheus.md has what TLS and tokens add.
rule_files: [rules.yml]
scrape_configs:
  - job_name: sonde
    scrape_interval: 15s
    static_configs:
      - targets: ["127.0.0.1:9470"]
