# From the top of the checkout: docker build -f docker/Dockerfile -t greenroom .
FROM python:3.12-slim AS build
ARG EXTRAS=""
COPY . /source
RUN python -m venv /opt/greenroom \
    && /opt/greenroom/bin/pip install --no-cache-dir "/source${EXTRAS:+[$EXTRAS]}" \
    && /opt/greenroom/bin/pip uninstall --yes pip

FROM python:3.12-slim
# Pictures need a font for Chinese names. This one is 5 MB, and Noto's are 90.
# Debian keeps only the latest version of a package, so a pinned one would stop the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends fonts-wqy-microhei \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /data --create-home greenroom
COPY --from=build /opt/greenroom /opt/greenroom
# The database is /data/greenroom/greenroom.db.
ENV PATH="/opt/greenroom/bin:$PATH" XDG_DATA_HOME=/data PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
VOLUME /data
HEALTHCHECK --interval=30s --timeout=10s --start-period=2m CMD ["greenroom", "health"]
ENTRYPOINT ["greenroom"]
CMD ["run"]
