# The smallest monitor: it probes its own health check, and a path that it does not serve.
#   sonde serve examples/loopback.yml
#   sonde status
data_dir: ../build/loopback-data
meshes:
  - name: loopback
    round: 2s
    probe: {kind: http}
    sources:
      - {name: here, via: local}
    targets:
      - {name: itself, address: "http://127.0.0.1:9470/-/healthy"}
      - {name: nobody, address: "http://127.0.0.1:9470/nobody"}
