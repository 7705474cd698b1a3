# From the top of the checkout: docker build -f docker/Dockerfile -t greenroom .
FROM python:3.12-slim AS build
ARG EXTRAS=""
COPY . /source
RUN python -m venv /opt/greenroom \
    && /opt/greenroom/bin/pip install --no-cache-dir "/source${EXTRAS:+[$EXTRAS]}"

FROM python:3.12-slim
RUN useradd --uid 10001 --home-dir /data --create-home greenroom
COPY --from=build /opt/greenroom /opt/greenroom
# The database is /data/greenroom/greenroom.db.
ENV PATH="/opt/greenroom/bin:$PATH" XDG_DATA_HOME=/data PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
VOLUME /data
# The bot closes its connections and its database on the same signal as Ctrl+C.
STOPSIGNAL SIGINT
ENTRYPOINT ["greenroom"]
CMD ["run"]
