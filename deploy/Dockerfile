# Flink with Tenon's job jar and the examples. From the project's root, after `mvn package`:
#   docker build -f deploy/Dockerfile -t tenon:0.1.0 .
FROM flink:2.2.1-scala_2.12-java17

# Application mode puts usrlib on the job's class path.
COPY --chown=flink:flink deploy/target/tenon-job.jar /opt/flink/usrlib/tenon-job.jar
COPY --chown=flink:flink examples /opt/tenon/examples

# A volume that is mounted here starts with this owner.
RUN mkdir /state && chown flink:flink /state
