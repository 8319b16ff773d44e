# Set the image and the host name, and first create the secret:
#   kubectl create secret generic sqlcarte --from-literal DATABASE_URL=... --from-literal MCP_BEARER_TOKEN=... --from-literal MCP_SECRET=...
# Migrate from your release pipeline, so that these pods never hold the owner's password.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sqlcarte
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  selector:
    matchLabels: {app: sqlcarte}
  template:
    metadata:
      labels: {app: sqlcarte}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # Longer than MCP_TIMEOUT, so that running calls finish.
      terminationGracePeriodSeconds: 45
      containers:
        - name: server
          image: registry.example.com/sqlcarte:1
          envFrom:
            - secretRef: {name: sqlcarte}
          env:
            - {name: MCP_ALLOWED_HOSTS, value: "sqlcarte,mcp.example.com"}
          ports:
            - {name: http, containerPort: 8083}
          livenessProbe:
            httpGet: {path: /health, port: http}
          readinessProbe:
            httpGet: {path: /ready, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {memory: 256Mi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
---
apiVersion: v1
kind: Service
metadata:
  name: sqlcarte
spec:
  selector: {app: sqlcarte}
  # For the confirmations and subscriptions of clients before 2026-07-28.
  sessionAffinity: ClientIP
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sqlcarte
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: sqlcarte}
