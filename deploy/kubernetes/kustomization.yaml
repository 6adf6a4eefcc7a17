# One server, and an agent on every node. See docs/kubernetes.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [base]
images:
  - name: sonde
    newName: sonde # where you pushed the image
    newTag: latest
