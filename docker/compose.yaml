# A hosted arena, with its data on a volume. From the top of the source folder:
#   docker compose -f docker/compose.yaml up --build --detach
# docs/docker.md lists the variables, and says how to add TLS.
services:
  # Only here to be built. The arena starts each bot's container itself.
  bot-image:
    image: ${CRAZY8_BOT_IMAGE:-crazy8-bot}
    build:
      context: ..
      dockerfile: docker/bot.Dockerfile
      args:
        BASE: ${CRAZY8_BASE:-python:3.12-slim}
        LIBRARIES: ${CRAZY8_BOT_LIBRARIES:-}
    command: ["true"]
    network_mode: none

  arena:
    image: ${CRAZY8_ARENA_IMAGE:-crazy8-arena}
    build:
      context: ..
      dockerfile: docker/arena.Dockerfile
      args:
        BASE: ${CRAZY8_BASE:-python:3.12-slim}
    # Within the container it must listen on every address; `ports` decides who can reach it.
    command: >-
      arena serve --listen 0.0.0.0:50051 --ladder /config/ladder.toml
      --runner docker --bot-image ${CRAZY8_BOT_IMAGE:-crazy8-bot} ${CRAZY8_OPTIONS:---insecure}
    ports:
      - ${CRAZY8_LISTEN:-127.0.0.1:50051}:50051
    volumes:
      - data:/data
      - ${CRAZY8_CONFIG:-./config}:/config:ro
      - ${CRAZY8_DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
    # The arena watches its bots' processes, so as not to charge them for time that a busy host took.
    pid: host
    cap_drop: [ALL]
    # To read a private key that belongs to the host's user.
    cap_add: [DAC_OVERRIDE]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    stop_grace_period: 30s
    depends_on: [bot-image]

volumes:
  data:
