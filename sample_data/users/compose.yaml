# cp .env.example .env && docker compose run --rm loader
services:
  db:
    image: postgres:17
    environment:
      POSTGRES_USER: ${POSTGRES_USER:?copy .env.example to .env}
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?copy .env.example to .env}
      POSTGRES_DB: ${POSTGRES_DB:?copy .env.example to .env}
    volumes:
      - ./init.sql:/docker-entrypoint-initdb.d/init.sql:ro
      - db:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server answers on its socket while init.sql is still running.
      test: ["CMD-SHELL", "pg_isready -h 127.0.0.1 -U $$POSTGRES_USER -d $$POSTGRES_DB"]
      interval: 2s
      retries: 30

  loader:
    build:
      context: ../..
      dockerfile: sample_data/users/Dockerfile
    depends_on:
      db:
        condition: service_healthy
    environment:
      PGHOST: db
      PGUSER: ${POSTGRES_USER}
      PGPASSWORD: ${POSTGRES_PASSWORD}
      PGDATABASE: ${POSTGRES_DB}
    volumes:
      - ./users.csv:/data/users.csv:ro
      - ./users.toml:/data/users.toml:ro
      - rejects:/home/loader
    command: run /data/users.csv -p /data/users.toml -o postgresql:// --table users --if-exists upsert

volumes:
  db:
  rejects:
