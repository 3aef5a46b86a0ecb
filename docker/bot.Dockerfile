# The image that Python and command bots run in. From the top of the source folder:
#   docker build -f docker/bot.Dockerfile -t crazy8-bot .
# BASE needs python3 (3.11 or later) with pip. LIBRARIES is more for pip to install.
ARG BASE=python:3.12-slim
FROM ${BASE}

# Containers are read-only, so whatever is not compiled here is compiled again for every match.
ARG LIBRARIES=""
RUN python3 -m pip install --no-cache-dir "grpcio>=1.66" "protobuf>=5.27.2" "numpy>=1.26" ${LIBRARIES} \
    && python3 -m compileall -q -x '/(tests?|lib2to3|site-packages)/' \
        "$(python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')"

COPY sdk/crazy8_sdk /opt/crazy8/crazy8_sdk
RUN echo /opt/crazy8 > "$(python3 -c 'import sysconfig; print(sysconfig.get_path("purelib"))')/crazy8.pth" \
    && python3 -m compileall -q /opt/crazy8 \
    && chmod -R a+rX /opt/crazy8
