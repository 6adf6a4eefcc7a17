# The server's configuration: see /usr/share/doc/sonde/docs/configuration.md.
# After a change: systemctl reload sonde-server
listen: 127.0.0.1:9470
data_dir: /var/lib/sonde

# To serve other machines, follow /usr/share/doc/sonde/docs/install.md and use:
# listen: 0.0.0.0:9470
# tls: {certificate: credentials/server.crt, key: credentials/server.key}
# tokens: credentials/tokens

# alertmanagers: [http://127.0.0.1:9093]

meshes:
  - name: first
    round: 10s
    probe: {kind: tcp}
    sources:
      - {name: here, via: local}
      # - {name: node01, via: agent, labels: {site: paris}}
    targets:
      - {name: itself, address: "127.0.0.1:9470"}
