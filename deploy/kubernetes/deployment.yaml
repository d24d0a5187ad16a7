# A chat engine with replycheck beside it. Replace both images. Needs Kubernetes 1.29 or later.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: chat-engine
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: chat-engine
  template:
    metadata:
      labels:
        app.kubernetes.io/name: chat-engine
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
        prometheus.io/path: /metrics
    spec:
      # The engine stops first, then the sidecar, so this covers the engine's shutdown plus --grace.
      terminationGracePeriodSeconds: 60
      initContainers:
        - name: replycheck
          image: replycheck:2.0.0
          # This makes it a native sidecar: it starts before the engine and stops after it.
          restartPolicy: Always
          args:
            - serve
            - --config=/etc/replycheck
            # Only the containers of this pod can reach it, so checks need no token. On any other address, checks need
            # REPLYCHECK_TOKEN, and administering is refused without REPLYCHECK_ADMIN_TOKEN.
            - --listen=127.0.0.1:50051
            # The kubelet and Prometheus dial the pod's address. In an IPv6 cluster, use [::]:9464.
            - --monitor=0.0.0.0:9464
            # For the gateway, add --http=127.0.0.1:50080 and --upstream=URL. The engine's key then goes to that URL,
            # unless this container has REPLYCHECK_UPSTREAM_API_KEY.
            - --grace=25
            # The same as the memory limit below, so that a call is refused before the container is killed.
            - --memory=512
          env:
            # kubectl create secret generic replycheck-llm --from-file=api-key=FILE
            - name: REPLYCHECK_LLM_API_KEY
              valueFrom:
                secretKeyRef:
                  name: replycheck-llm
                  key: api-key
                  optional: true
            # With this Secret, the engine can check replies but cannot read traces or settings. `kubectl exec` into
            # this container still can, since the commands read the same variable. Never give it to the engine.
            # kubectl create secret generic replycheck-admin --from-file=token=FILE
            - name: REPLYCHECK_ADMIN_TOKEN
              valueFrom:
                secretKeyRef:
                  name: replycheck-admin
                  key: token
                  optional: true
          ports:
            - name: monitor
              containerPort: 9464
          # The engine is started once this passes, and the other probes wait for it. No port is open until the sidecar
          # is warm, which takes seconds of CPU. On a busy node it gets only its request, a tenth of a core.
          startupProbe:
            httpGet:
              path: /readyz
              port: monitor
            periodSeconds: 1
            timeoutSeconds: 3
            failureThreshold: 120
          readinessProbe:
            httpGet:
              path: /readyz
              port: monitor
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet:
              path: /healthz
              port: monitor
            periodSeconds: 10
            timeoutSeconds: 3
          resources:
            requests:
              cpu: 100m
              memory: 192Mi
            limits:
              # The checks run on one event loop. A lower limit would throttle it, and delay replies.
              cpu: "1"
              memory: 512Mi
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            runAsGroup: 10001
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
            # The whole folder: a subPath mount would never see an edit.
            - name: replycheck-config
              mountPath: /etc/replycheck
              readOnly: true
      containers:
        - name: engine
          image: your-chat-engine:1.0.0
          env:
            # Or however your engine is told where the sidecar is.
            - name: REPLYCHECK_SERVER
              value: 127.0.0.1:50051
      volumes:
        - name: replycheck-config
          configMap:
            name: replycheck
