apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: sonde
resources: [namespace.yaml, access.yaml, server.yaml, agents.yaml]
configMapGenerator:
  # Its name ends in a hash, so a change restarts the server.
  - name: sonde-config
    files: [sonde.yml]
