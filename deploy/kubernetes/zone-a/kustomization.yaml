# A server for the agents of one zone, which probe every node. In place of the folder above, apply
# a copy of this one for each zone, with "zone-a" replaced in both files. See docs/scaling.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../base]
namespace: sonde
nameSuffix: -zone-a
labels:
  - pairs: {app.kubernetes.io/instance: zone-a}
    includeSelectors: true
images:
  - name: sonde
    newName: sonde # where you pushed the image
    newTag: latest
configMapGenerator:
  - name: sonde-config
    behavior: replace
    files: [sonde.yml]
patches:
  - patch: |-
      apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: sonde-agent}
      spec:
        template:
          spec:
            nodeSelector: {topology.kubernetes.io/zone: zone-a}
            containers:
              - name: agent
                env:
                  - {name: SERVER, value: "https://sonde-zone-a:9470"}
