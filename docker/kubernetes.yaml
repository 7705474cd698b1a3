# Sixteen shards in four pods, and two workers, on a PostgreSQL that you provide.
# docs/deploying.md says how to make the image and the secret.
apiVersion: v1
kind: ConfigMap
metadata:
  name: greenroom
data:
  GREENROOM_MONITOR: 0.0.0.0:9464
  GREENROOM_STOP_SECONDS: "25"
---
# A StatefulSet must name a service. Prometheus can find the pods by it.
apiVersion: v1
kind: Service
metadata:
  name: greenroom
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: greenroom
  ports:
    - name: monitor
      port: 9464
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: greenroom-gateway
spec:
  serviceName: greenroom
  # The shard count divided by the shards in a pod. They start in turn, as Discord wants.
  replicas: 4
  selector:
    matchLabels:
      app.kubernetes.io/name: greenroom
      app.kubernetes.io/component: gateway
  template:
    metadata:
      labels:
        app.kubernetes.io/name: greenroom
        app.kubernetes.io/component: gateway
    spec:
      automountServiceAccountToken: false
      # Or the service would give each pod variables that begin with GREENROOM_.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: gateway
          image: greenroom:0.1.0
          args: [run, --shard-count, "16", --shards-per-pod, "4"]
          env:
            - name: GREENROOM_POD
              valueFrom:
                fieldRef: { fieldPath: metadata.name }
          envFrom:
            - secretRef: { name: greenroom }
            - configMapRef: { name: greenroom }
          ports:
            - { name: monitor, containerPort: 9464 }
          startupProbe:
            httpGet: { path: /health/live, port: monitor }
            periodSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /health/live, port: monitor }
            timeoutSeconds: 10
            periodSeconds: 20
          readinessProbe:
            httpGet: { path: /health/ready, port: monitor }
            timeoutSeconds: 5
          resources:
            requests: { cpu: 500m, memory: 768Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: scratch, mountPath: /tmp }
      volumes:
        - { name: data, emptyDir: {} }
        - { name: scratch, emptyDir: {} }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: greenroom-worker
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: greenroom
      app.kubernetes.io/component: worker
  template:
    metadata:
      labels:
        app.kubernetes.io/name: greenroom
        app.kubernetes.io/component: worker
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: worker
          image: greenroom:0.1.0
          args: [worker]
          envFrom:
            - secretRef: { name: greenroom }
            - configMapRef: { name: greenroom }
          ports:
            - { name: monitor, containerPort: 9464 }
          startupProbe:
            httpGet: { path: /health/live, port: monitor }
            periodSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /health/live, port: monitor }
            timeoutSeconds: 10
            periodSeconds: 20
          readinessProbe:
            httpGet: { path: /health/ready, port: monitor }
            timeoutSeconds: 5
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: scratch, mountPath: /tmp }
      volumes:
        - { name: data, emptyDir: {} }
        - { name: scratch, emptyDir: {} }
