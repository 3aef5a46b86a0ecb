# A hosted arena, with its data on a volume. From the top of the source folder:
#   docker compose -f docker/compose.yaml up --build --detach
# docs/docker.md lists the variables, and says how to add TLS and a cluster's workers.

x-confined: &confined
  image: ${CRAZY8_ARENA_IMAGE:-crazy8-arena}
  environment:
    ARENA_CLUSTER_TLS: /tls
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    bot-image: {condition: service_started}
    setup: {condition: service_completed_successfully}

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

  # Builds the image of the services below, and makes the cluster's certificates the first time.
  setup:
    image: ${CRAZY8_ARENA_IMAGE:-crazy8-arena}
    build:
      context: ..
      dockerfile: docker/arena.Dockerfile
      args:
        BASE: ${CRAZY8_BASE:-python:3.12-slim}
    command: arena cluster certificates /tls
    volumes: ["tls:/tls"]
    network_mode: none

  arena:
    <<: *confined
    # Within the container it must listen on every address; `ports` decides who can reach it.
    command: >-
      arena serve --listen 0.0.0.0:50051 --web 0.0.0.0:8000 --ladder /config/ladder.toml
      --runner docker --bot-image ${CRAZY8_BOT_IMAGE:-crazy8-bot} ${CRAZY8_OPTIONS:---insecure}
    ports:
      - ${CRAZY8_LISTEN:-127.0.0.1:50051}:50051
      - ${CRAZY8_WEB:-127.0.0.1:8000}:8000
    volumes:
      - data:/data
      - tls:/tls:ro
      - ${CRAZY8_CONFIG:-./config}:/config:ro
      - ${CRAZY8_DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
    # The arena watches its bots' processes, so as not to charge them for time that a busy host took.
    pid: host
    # To read a private key that belongs to the host's user.
    cap_add: [DAC_OVERRIDE]
    networks: [default, cluster]

  scheduler:
    <<: *confined
    profiles: [cluster]
    command: arena cluster scheduler --listen tls://scheduler:8786
    volumes: ["tls:/tls:ro"]
    networks: [cluster]

  worker:
    <<: *confined
    profiles: [cluster]
    command: arena cluster worker tls://scheduler:8786 ${CRAZY8_WORKER_OPTIONS:-}
    volumes:
      - tls:/tls:ro
      - ${CRAZY8_DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
    # As for the arena.
    pid: host
    cap_add: [DAC_OVERRIDE]
    networks: [cluster]

networks:
  cluster:
    internal: true

volumes:
  data:
  tls:
