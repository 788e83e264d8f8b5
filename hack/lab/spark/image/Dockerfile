# Built in the folder that distribution.py fills. BASE is any image with glibc and Python.
ARG BASE=python:3.12-slim
FROM ${BASE}

COPY . /opt/spark
ENV JAVA_HOME=/opt/spark/programs/lib/jvm SPARK_HOME=/opt/spark/libraries/pyspark PATH=${PATH}:/opt/spark/programs/bin
# Hadoop's libraries need a name for the user.
RUN echo spark:x:185:185::/tmp:/bin/false >> /etc/passwd

USER 185:185
WORKDIR /tmp
ENTRYPOINT ["bash", "/opt/spark/entrypoint"]
