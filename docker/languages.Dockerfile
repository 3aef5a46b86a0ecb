# The bot image, with what the kits of `arena new` need: Node, a JDK, C, C++ and Go. From the top of the source folder:
#   docker build -f docker/bot.Dockerfile -t crazy8-bot .
#   docker build -f docker/languages.Dockerfile -t crazy8-languages .
# Then serve with --bot-image crazy8-languages. BASE must be built on Debian. PACKAGES is more for apt to install.
ARG BASE=crazy8-bot
FROM ${BASE}

# Java's packages expect the folder of manual pages, which slim images lack.
ARG PACKAGES=""
RUN mkdir -p /usr/share/man/man1 \
    && apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        nodejs default-jdk-headless g++ make golang-go ${PACKAGES} \
    && rm -rf /var/lib/apt/lists/*
