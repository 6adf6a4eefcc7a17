apiVersion: apps/v1
kind: DaemonSet
metadata: {name: sonde-agent}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: sonde-agent}
  updateStrategy:
    rollingUpdate: {maxUnavailable: 10%}
  template:
    metadata:
      labels: {app.kubernetes.io/name: sonde-agent}
    spec:
      serviceAccountName: sonde-agent
      automountServiceAccountToken: false
      enableServiceLinks: false
      nodeSelector: {kubernetes.io/os: linux}
      tolerations:
        - operator: Exists
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: agent
          image: sonde
          args:
            - agent
            - --name=$(NODE)
            - --server=$(SERVER)
            - --ca-file=/etc/sonde/server.crt
            - --token-file=/etc/sonde/token
            - --listen=[$(POD_IP)]:9471
          env:
            - {name: SERVER, value: "https://sonde:9470"}
            - name: NODE
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
            - name: POD_IP
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
          ports:
            - {name: probed, containerPort: 9471}
          readinessProbe:
            httpGet: {port: probed}
          resources:
            requests: {cpu: 5m, memory: 32Mi}
            limits: {memory: 128Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: credentials, mountPath: /etc/sonde, readOnly: true}
      volumes:
        - name: credentials
          projected:
            sources:
              # Good for Sonde alone: the API server does not take it.
              - serviceAccountToken: {path: token, audience: sonde, expirationSeconds: 3600}
              - configMap: {name: sonde-certificate}
