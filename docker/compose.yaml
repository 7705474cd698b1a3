# One bot with SQLite. Its database and its .env are both in the data volume.
name: greenroom

services:
  bot:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    restart: unless-stopped
    init: true
    volumes:
      - data:/data
    # Lets a model server on this machine be reached at http://host.docker.internal:PORT/v1.
    extra_hosts:
      - host.docker.internal:host-gateway
    # Docker's default log grows without limit.
    logging:
      driver: local

volumes:
  data:
