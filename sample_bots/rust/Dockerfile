# The bot as an image of its own. The binary is static, so it needs no base.
ARG BASE=scratch
FROM ${BASE}
COPY rusty /rusty
ENTRYPOINT ["/rusty"]
