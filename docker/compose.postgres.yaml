# PostgreSQL, four shards in two processes, and two workers.
# Settings are in docker/.env: the usual ones, and POSTGRES_PASSWORD.
name: greenroom-postgres

x-greenroom: &greenroom
  build:
    context: ..
    dockerfile: docker/Dockerfile
    args:
      EXTRAS: worker
  restart: unless-stopped
  init: true
  env_file: .env
  environment:
    GREENROOM_DATABASE_URL: postgresql://greenroom@database/greenroom
    # Apart from the address, so that it may have any characters.
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in docker/.env}
    GREENROOM_STOP_SECONDS: "25"
  stop_grace_period: 30s
  volumes:
    - backups:/data
  depends_on:
    database:
      condition: service_healthy
  extra_hosts:
    - host.docker.internal:host-gateway
  # Docker's default log grows without limit.
  logging:
    driver: local

services:
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: greenroom
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in docker/.env}
    shm_size: 256mb
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # By TCP, which the server that sets up a new volume does not listen on.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=greenroom]
      interval: 5s
      retries: 24
    logging:
      driver: local

  shards-a:
    <<: *greenroom
    command: [run, --shards, 0-1, --shard-count, "4"]

  shards-b:
    <<: *greenroom
    command: [run, --shards, 2-3, --shard-count, "4"]

  worker:
    <<: *greenroom
    command: [worker]
    deploy:
      replicas: 2

volumes:
  database:
  backups:
