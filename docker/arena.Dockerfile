# The arena: a server, or a worker of a cluster. From the top of the source folder:
#   docker build -f docker/arena.Dockerfile -t crazy8-arena .
# BASE needs python3 (3.11 or later) with pip.
ARG BASE=python:3.12-slim
FROM ${BASE}

# Libraries first, so that a change of the source does not install them again. Their tests are not compiled.
COPY pyproject.toml /src/
RUN python3 -c 'import tomllib; p = tomllib.load(open("/src/pyproject.toml", "rb"))["project"]; \
print(*p["dependencies"], *p["optional-dependencies"]["cluster"], sep="\n")' > /src/requirements.txt \
    && python3 -m pip install --no-cache-dir --no-compile -r /src/requirements.txt \
    && python3 -m compileall -q -x '/(tests?|lib2to3)/' \
        $(python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"))')

COPY . /src
RUN python3 -m pip install --no-cache-dir "/src[cluster]" && mkdir -m 700 /data

ENV ARENA_DATA=/data PYTHONUNBUFFERED=1
CMD ["arena", "--help"]
