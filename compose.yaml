x-dask: &dask
  build:
    context: .
    args:
      EXTRAS: cluster
  profiles: [cluster]
  init: true
  restart: unless-stopped # A worker exits when it loses its scheduler.
  networks: [cluster]
  volumes:
    - certificate:/certificate:ro
  # Whoever connects to Dask can run code on it, and any user of a Linux host can reach an internal network.
  # So both ends of every connection must hold the cluster's private key.
  environment: &tls
    DASK_DISTRIBUTED__COMM__TLS__CA_FILE: /certificate/cluster.pem
    DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT: /certificate/cluster.pem
    DASK_DISTRIBUTED__COMM__TLS__SCHEDULER__CERT: /certificate/cluster.pem
    DASK_DISTRIBUTED__COMM__TLS__WORKER__CERT: /certificate/cluster.pem
  depends_on:
    certificate:
      condition: service_completed_successfully
  healthcheck:
    disable: true # The image's check is for the web server.

services:
  evoscope:
    build:
      context: .
      args:
        EXTRAS: ${EVOSCOPE_SCHEDULER:+cluster}
    init: true
    restart: unless-stopped
    ports:
      - "${EVOSCOPE_PORT:-8000}:${EVOSCOPE_PORT:-8000}"
    # Every setting that the image does not fix. A name with no value takes it from the shell or from `.env`.
    environment:
      <<: *tls
      EVOSCOPE_CODE_SECONDS:
      EVOSCOPE_KEY:
      EVOSCOPE_LESSONS:
      EVOSCOPE_LIMIT:
      EVOSCOPE_LOG_LEVEL:
      EVOSCOPE_MAX_ACTIVE_RUNS:
      EVOSCOPE_MAX_BACKGROUND_TASKS:
      EVOSCOPE_MAX_BODY_BYTES:
      EVOSCOPE_MAX_DISK_BYTES:
      EVOSCOPE_MAX_FORMULA_LENGTH:
      EVOSCOPE_MAX_GENES:
      EVOSCOPE_MAX_GENOME_LENGTH:
      EVOSCOPE_MAX_GUESTS:
      EVOSCOPE_MAX_ROOMS:
      EVOSCOPE_MAX_SOCKETS:
      EVOSCOPE_MAX_SOCKETS_EACH:
      EVOSCOPE_MAX_TRIALS:
      EVOSCOPE_MAX_UNPACKED_BYTES:
      EVOSCOPE_MAX_VARIANTS:
      EVOSCOPE_PORT:
      EVOSCOPE_PROBLEMS:
      EVOSCOPE_PUBLIC_URL:
      EVOSCOPE_RETENTION_DAYS:
      EVOSCOPE_SCHEDULER:
      EVOSCOPE_WARM_UP:
      EVOSCOPE_WORKERS:
    networks: [default, cluster]
    volumes:
      - data:/data
      - certificate:/certificate:ro

  # Generates the cluster's key and self-signed certificate, as one file, unless it exists.
  certificate:
    <<: *dask
    restart: "no"
    depends_on: []
    volumes:
      - certificate:/certificate
    command:
      - sh
      - -ec
      - |
        cd /certificate
        test -f cluster.pem && exit
        openssl req -x509 -newkey ed25519 -nodes -days 36500 -subj /CN=evoscope -keyout new.pem -out new.pem
        mv new.pem cluster.pem

  scheduler:
    <<: *dask
    command: dask scheduler --protocol tls --port 8786 --no-dashboard --dashboard-address 127.0.0.1:8787

  worker:
    <<: *dask
    command: dask worker tls://scheduler:8786 --nworkers 1 --nthreads 1 --no-dashboard --dashboard-address 127.0.0.1:0
    deploy:
      replicas: 2

networks:
  cluster:
    internal: true

volumes:
  data:
  certificate:
