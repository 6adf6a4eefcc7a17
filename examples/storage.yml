# Storage servers, watched from three sites in three ways.
listen: 127.0.0.1:9470
data_dir: ./sonde-data
alertmanagers: [http://127.0.0.1:9093]
meshes:
  - name: storage
    round: 60s
    probe: {kind: http, timeout: 5s, max_latency: 2s}
    sources:
      - {name: here, via: local}
      - {name: paris, via: agent, labels: {site: paris}}
      - {name: lyon, via: blackbox, url: "http://lyon.example:9115", module: http_2xx}
    targets:
      - {name: se01, address: "https://se01.example/health", labels: {site: paris}}
      - {name: se02, address: "https://se02.example/health", labels: {site: paris}}
      - {name: se03, address: "https://se03.example/health", labels: {site: lyon}}
    maintenance:
      - {from: 2030-01-31T22:00:00Z, until: 2030-02-01T02:00:00Z, endpoints: {site: lyon}}
