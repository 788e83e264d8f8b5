# One image for both processes: `yarnkube operator` and `yarnkube agent`. BASE is any image with Python 3.11+ and pip.
ARG BASE=python:3.12-slim
FROM ${BASE}

ENV PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore PIP_DISABLE_PIP_VERSION_CHECK=1 PYTHONUNBUFFERED=1

# The dependencies have a layer of their own, so that a change of code rebuilds in seconds.
COPY pyproject.toml /src/
RUN python -c 'import sys, tomllib; print(*tomllib.load(sys.stdin.buffer)["project"]["dependencies"], sep="\n")' \
      < /src/pyproject.toml > /src/requirements.txt \
    && python -m pip install --only-binary :all: --requirement /src/requirements.txt

COPY README.md LICENSE /src/
COPY operator /src/operator
RUN python -m pip install --no-deps /src

USER 65532:65532
ENTRYPOINT ["yarnkube"]
