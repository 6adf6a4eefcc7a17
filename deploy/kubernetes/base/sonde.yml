listen: 0.0.0.0:9470
tls: {certificate: credentials/server.crt, key: credentials/server.key}
tokens: credentials/tokens
data_dir: /var/lib/sonde
retention: {age: 30d, size: 8GB}
# alertmanagers: [http://alertmanager.monitoring:9093]
kubernetes: {agents: sonde-agent}
meshes:
  - name: nodes
    round: 60s
    probe: {kind: http}
    sources:
      # The nodes that the DaemonSet runs on. One without an agent is reported as silent.
      - kubernetes_sd: {nodes: kubernetes.io/os=linux}
        via: agent
    targets:
      - kubernetes_sd: {pods: app.kubernetes.io/name=sonde-agent, port: 9471}
