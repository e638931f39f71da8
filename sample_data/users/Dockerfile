# Built from the root of the repository; see compose.yaml.
FROM python:3.13-slim
WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY engine engine
COPY widgets widgets
COPY tui tui
COPY sample_data sample_data
RUN pip install --no-cache-dir -c constraints.txt ".[postgres]" && useradd --create-home loader
USER loader
WORKDIR /home/loader
ENTRYPOINT ["rowsift"]
