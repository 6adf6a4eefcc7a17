# A server for probes that run as Slurm jobs. See docs/slurm.md.
listen: 0.0.0.0:9470
tls: {certificate: creds/server.crt, key: creds/server.key}
tokens: creds/tokens
meshes:
  - name: cluster
    round: 60s
    budget: 100%  # waiting for the node is the cost, so each job probes every target
    probe: {kind: tcp}
    sources:
      # Longer than a node may be kept busy by other jobs, or it will be reported as silent.
      - {file_sd: nodes.json, via: agent, intermittent: true, absence: 30d}
    targets:
      - {file_sd: targets.json}
