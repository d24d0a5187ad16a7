ARG PYTHON_VERSION=3.13

FROM python:${PYTHON_VERSION}-slim-bookworm AS build
# Debian drops old versions from its archive, so a pinned one would soon break the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends gcc libc6-dev \
    && rm -rf /var/lib/apt/lists/*
WORKDIR /src
COPY requirements.lock ./
# hadolint ignore=DL3013
RUN pip install --no-cache-dir --constraint requirements.lock setuptools Cython
COPY pyproject.toml README.md ./
COPY sidecar sidecar
# EXTRAS=otel adds what --otel needs.
ARG EXTRAS=""
# Without isolation, the build uses the locked setuptools and Cython.
RUN pip wheel --no-cache-dir --no-deps --no-build-isolation --wheel-dir dist . \
    && python -m venv --without-pip /opt/replycheck \
    && pip --python /opt/replycheck/bin/python install --no-cache-dir --constraint requirements.lock \
        "$(echo dist/*.whl)${EXTRAS:+[$EXTRAS]}"

FROM python:${PYTHON_VERSION}-slim-bookworm
# The judge's client trusts the system's certificates.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && mkdir /etc/replycheck
COPY --from=build /opt/replycheck /opt/replycheck
ENV PATH=/opt/replycheck/bin:$PATH
# A number, so that Kubernetes can verify runAsNonRoot.
USER 10001:10001
ENTRYPOINT ["replycheck"]
CMD ["serve", "--config", "/etc/replycheck"]
