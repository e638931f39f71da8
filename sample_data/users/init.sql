CREATE TABLE users (
    id serial PRIMARY KEY,
    name varchar(100) NOT NULL,
    email varchar(255) NOT NULL UNIQUE,
    age integer,
    city varchar(100),
    created_at timestamptz NOT NULL DEFAULT now()
);
