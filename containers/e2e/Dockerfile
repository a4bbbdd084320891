# One stage for each kind of host in the scenarios. belay is copied in as a host starts, so these images seldom change.
ARG TAG=latest

FROM belay-e2e/runtimes:$TAG AS runtimes

FROM belay-e2e/system:$TAG AS host
COPY tmux.conf no-inbound.nft /etc/
# Host keys are made as sshd starts, so that no two hosts share one.
RUN rm -f /etc/ssh/ssh_host_* && install -d /run/sshd && install -d -m 1777 /var/log/e2e
ENV LANG=C.UTF-8
ENTRYPOINT ["tini", "--"]
# A container that outlives its test run exits by itself.
CMD ["sleep", "900"]

FROM host AS relay
COPY --from=runtimes /opt/workerd /usr/local/bin/
RUN useradd --create-home --uid 1001 relay

FROM host AS bare
RUN useradd --create-home --uid 1004 --shell /bin/bash bea && install -d -o bea -g bea /home/bea/app

FROM host AS with-runtimes
COPY --from=runtimes /opt/node /opt/node
COPY --from=runtimes /opt/node_modules /opt/node_modules
COPY --from=runtimes /opt/deno /usr/local/bin/
RUN ln -s /opt/node/bin/node /usr/local/bin/node
ENV DENO_NO_UPDATE_CHECK=1

FROM with-runtimes AS engine
RUN useradd --create-home --uid 1002 --shell /bin/bash dev && install -d -o dev -g dev /home/dev/app

FROM with-runtimes AS surface
RUN useradd --create-home --uid 1003 --shell /bin/bash guest
