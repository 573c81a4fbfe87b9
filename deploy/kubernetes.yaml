# The trading example, for the Flink Kubernetes Operator. Set the image, KAFKA and the storage.
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: tenon-trading
spec:
  image: tenon:0.1.0
  flinkVersion: v2_2
  serviceAccount: flink
  flinkConfiguration:
    taskmanager.numberOfTaskSlots: "2"
    execution.checkpointing.dir: file:///state/checkpoints
    execution.checkpointing.savepoint-dir: file:///state/savepoints
    high-availability.type: kubernetes
    high-availability.storageDir: file:///state/ha
    web.submit.enable: "false"
  podTemplate:
    spec:
      securityContext:
        fsGroup: 9999
      containers:
        - name: flink-main-container
          env:
            - name: KAFKA
              value: kafka:9092
          volumeMounts:
            - name: state
              mountPath: /state
      volumes:
        - name: state
          persistentVolumeClaim:
            claimName: tenon-state
  jobManager:
    resource:
      cpu: 1
      memory: 2048m
  taskManager:
    resource:
      cpu: 2
      memory: 4096m
  job:
    jarURI: local:///opt/flink/usrlib/tenon-job.jar
    args: [run, /opt/tenon/examples/trading/pipeline.yaml]
    parallelism: 2
    # Commits all output before an upgrade. Under the other modes the job resumes from its last
    # checkpoint, also under stateless: only --fresh among the args drops the state.
    upgradeMode: savepoint
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: tenon-state
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 10Gi
