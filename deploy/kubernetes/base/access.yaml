# The agents' account may do nothing. It is only a name for the server to check.
apiVersion: v1
kind: ServiceAccount
metadata: {name: sonde-agent}
automountServiceAccountToken: false
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: sonde-server}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: sonde-server}
rules:
  - {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
  - {apiGroups: [""], resources: [nodes], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: sonde-server}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sonde-server}
subjects:
  - {kind: ServiceAccount, name: sonde-server}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: sonde-server}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: sonde-server}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: sonde-server}
subjects:
  - {kind: ServiceAccount, name: sonde-server}
