apiVersion: v1
kind: Service
metadata:
  name: sonde
  labels: {app.kubernetes.io/name: sonde-server}
spec:
  selector: {app.kubernetes.io/name: sonde-server}
  ports:
    - {name: https, port: 9470}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: sonde-data}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 10Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: sonde-server}
spec:
  replicas: 1
  strategy: {type: Recreate} # the history has one writer
  selector:
    matchLabels: {app.kubernetes.io/name: sonde-server}
  template:
    metadata:
      labels: {app.kubernetes.io/name: sonde-server}
    spec:
      serviceAccountName: sonde-server
      nodeSelector: {kubernetes.io/os: linux}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: server
          image: sonde
          args: [serve, /etc/sonde/sonde.yml]
          ports:
            - {name: https, containerPort: 9470}
          readinessProbe:
            httpGet: {scheme: HTTPS, port: https, path: /-/healthy}
            periodSeconds: 5
            timeoutSeconds: 5
          startupProbe:
            httpGet: {scheme: HTTPS, port: https, path: /-/healthy}
            periodSeconds: 5
            failureThreshold: 120
          livenessProbe:
            httpGet: {scheme: HTTPS, port: https, path: /-/healthy}
            periodSeconds: 30
            timeoutSeconds: 20
          resources: # for up to 1,000 nodes; see docs/scaling.md
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/sonde, readOnly: true}
            - {name: data, mountPath: /var/lib/sonde}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: config
          projected:
            defaultMode: 0440
            sources:
              - configMap: {name: sonde-config}
              - secret:
                  name: sonde-credentials
                  items:
                    - {key: server.crt, path: credentials/server.crt}
                    - {key: server.key, path: credentials/server.key}
                    - {key: tokens, path: credentials/tokens}
        - name: data
          persistentVolumeClaim: {claimName: sonde-data}
        - name: scratch
          emptyDir: {}
