# A grid: batch jobs at each computing element try to copy a file to the storage elements.
# Each job runs
#   sonde agent --server URL --name ce01 --once --config file-copy-agent.yml
meshes:
  - name: grid
    round: 2h
    budget: 50%
    probe: {kind: exec, command: copy, timeout: 10m}
    sources:
      - {name: ce01, via: agent, intermittent: true, absence: 1d}
      - {name: ce02, via: agent, intermittent: true, absence: 1d}
    targets:
      - {name: se01, address: "se01.example:/scratch/probe"}
      - {name: se02, address: "se02.example:/scratch/probe"}
