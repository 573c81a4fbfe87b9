# Kafka, and Flink running the trading example. From the project's root, after `mvn package`:
#   docker compose -f deploy/compose.yaml up --build
name: tenon

x-flink: &flink
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  volumes:
    - state:/state
  environment:
    KAFKA: kafka:19092
    FLINK_PROPERTIES: |
      jobmanager.rpc.address: jobmanager
      taskmanager.numberOfTaskSlots: 2
      parallelism.default: 2
      execution.checkpointing.dir: file:///state
      web.submit.enable: false

services:
  kafka:
    image: apache/kafka:4.2.0
    ports:
      - 127.0.0.1:9092:9092
    volumes:
      - kafka:/var/lib/kafka/data
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_LISTENERS: HOST://:9092,INNER://:19092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INNER://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INNER:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INNER
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      test: /opt/kafka/bin/kafka-broker-api-versions.sh --bootstrap-server kafka:19092
      interval: 5s
      timeout: 20s
      retries: 20

  jobmanager:
    <<: *flink
    command: standalone-job --job-classname dev.tenon.jobs.cli.Main run /opt/tenon/examples/trading/pipeline.yaml
    ports:
      - 127.0.0.1:8081:8081
    depends_on:
      kafka:
        condition: service_healthy

  taskmanager:
    <<: *flink
    command: taskmanager
    depends_on:
      - jobmanager

volumes:
  kafka:
  state:
