# The image of the five services, their set-up and the CLI.
ARG NODE_IMAGE=node:24.11.1-bookworm-slim

FROM ${NODE_IMAGE} AS build
WORKDIR /app
COPY .npmrc package.json package-lock.json ./
RUN npm ci --include=dev --no-audit --no-fund
COPY . .
RUN npm run --silent build
RUN node dist/harness.js prepare --runtime-root /opt/runtimes && chmod -R a+rX /opt/runtimes dist deploy migrations package.json

FROM ${NODE_IMAGE}
RUN apt-get update \
  && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ca-certificates git \
  && rm -rf /var/lib/apt/lists/*
WORKDIR /app
COPY --from=build /opt/runtimes /opt/runtimes
COPY --from=build /app/deploy/bin /usr/local/bin
COPY --from=build /app/deploy/runtimes deploy/runtimes
COPY --from=build /app/migrations migrations
COPY --from=build /app/package.json ./
COPY --from=build /app/dist dist
ENV HARNESS_HOME=/data
ENTRYPOINT []
CMD ["harness", "--help"]
