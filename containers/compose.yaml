# A relay, and with `--profile engine` a machine that serves through it. See docs/guide/self-hosting.md.
services:
  relay:
    build: { context: .., dockerfile: containers/Dockerfile, target: relay, args: [SLIM_BASE, FULL_BASE] }
    environment:
      BELAY_RELAY_TOKEN: ${BELAY_RELAY_TOKEN:?put a long random token in containers/.env}
    # For a TLS proxy on this machine. Plain HTTP would show the token to the network.
    ports: ["${BELAY_LISTEN:-127.0.0.1:8787}:8787"]
    volumes: [names:/data]
    read_only: true
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    restart: unless-stopped

  engine:
    profiles: [engine]
    build: { context: .., dockerfile: containers/Dockerfile, target: engine, args: [SLIM_BASE, FULL_BASE] }
    # If the host name changed, the engine would assume that another machine has the volume's lock, and wait for it.
    hostname: belay
    # Reaps the zombie processes that the agent's commands leave behind.
    init: true
    environment:
      BELAY_RELAY: ${BELAY_RELAY:-http://relay:8787}
      BELAY_RELAY_TOKEN: ${BELAY_RELAY_TOKEN}
      BELAY_MODEL: ${BELAY_MODEL:-}
      BELAY_MODEL_URL: ${BELAY_MODEL_URL:-}
      BELAY_MODEL_KEY: ${BELAY_MODEL_KEY:-}
      ANTHROPIC_API_KEY: ${ANTHROPIC_API_KEY:-}
      OPENAI_API_KEY: ${OPENAI_API_KEY:-}
      GEMINI_API_KEY: ${GEMINI_API_KEY:-}
      OPENROUTER_API_KEY: ${OPENROUTER_API_KEY:-}
    volumes: [engine:/data, "${BELAY_WORKSPACE:-work}:/work"]
    cap_drop: [ALL]
    security_opt:
      - no-new-privileges:true
      # The sandbox needs these three: to make namespaces, to mount in them, and to mount a /proc of its own.
      - seccomp=./seccomp.json
      - apparmor=unconfined
      - systempaths=unconfined
    restart: unless-stopped

volumes:
  names:
  engine:
  work:
