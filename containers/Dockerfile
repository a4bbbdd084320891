# Images for self-hosting. From the repository's root: docker build -f containers/Dockerfile --target relay .
ARG SLIM_BASE=node:24-bookworm-slim
ARG FULL_BASE=node:24-bookworm

FROM $SLIM_BASE AS build
WORKDIR /src
COPY . .
RUN sh tools/run.sh prepare \
  && mkdir -p /opt/belay/node_modules \
  && cp -R dist package.json LICENSE /opt/belay/ \
  && cp -R node_modules/@vscode /opt/belay/node_modules/ \
  && chmod -R a+rX /opt/belay

FROM $SLIM_BASE AS relay
COPY --from=build /opt/belay /opt/belay
RUN ln -s /opt/belay/dist/belay.js /usr/local/bin/belay && install -d -m 700 -o 1000 -g 1000 /data
USER 1000:1000
ENV BELAY_HOME=/data
VOLUME /data
EXPOSE 8787
HEALTHCHECK --interval=30s CMD ["node", "-e", "fetch('http://127.0.0.1:8787/v1').then(({ ok }) => process.exit(+!ok))"]
ENTRYPOINT ["belay"]
CMD ["relay", "--listen", "0.0.0.0:8787"]

# The full image has git, curl, Python and a C compiler for the agent. Build on this stage to add your own tools.
FROM $FULL_BASE AS engine
# The sandbox also needs the security options in compose.yaml.
RUN apt-get update && apt-get install --yes --no-install-recommends bubblewrap && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/belay /opt/belay
RUN ln -s /opt/belay/dist/belay.js /usr/local/bin/belay \
  && install -d -m 700 -o 1000 -g 1000 /data && install -d -o 1000 -g 1000 /work
USER 1000:1000
ENV BELAY_HOME=/data LANG=C.UTF-8
VOLUME /data
WORKDIR /work
ENTRYPOINT ["belay"]
CMD ["serve", "--service"]
