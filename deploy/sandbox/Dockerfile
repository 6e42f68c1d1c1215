# The default sandbox image. Any glibc image with bash can take its place: see docs/compose.md.
ARG NODE_IMAGE=node:24.11.1-bookworm-slim
FROM ${NODE_IMAGE}
RUN apt-get update \
  && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
    build-essential ca-certificates git procps python-is-python3 python3 python3-venv ripgrep \
  && rm -rf /var/lib/apt/lists/* /home/* /run/* /tmp/* \
  && { command -v corepack || npm install --global --prefix /usr/local corepack@0.34.0; }
