ARG BASE=python:3.14-slim
FROM ${BASE}

ENV PATH=/opt/evoscope/bin:$PATH \
    EVOSCOPE_HOST=0.0.0.0 \
    EVOSCOPE_CONTAINER=true \
    EVOSCOPE_DATA=/data \
    EVOSCOPE_CACHE=/var/cache/evoscope \
    EVOSCOPE_NO_BROWSER=true

# "cluster" adds Dask.
ARG EXTRAS=
COPY . /tmp/source
RUN python3 -m venv /opt/evoscope \
    && pip install --no-cache-dir --only-binary :all: "/tmp/source${EXTRAS:+[$EXTRAS]}" \
    && rm -r /tmp/source \
    && useradd --system --uid 10001 --create-home evoscope \
    && install -d -o evoscope /data /var/cache/evoscope \
    && install -d -o evoscope -m 700 /certificate

USER evoscope
WORKDIR /data
# Compile the kernels now. On another kind of processor they are compiled again, in the background.
RUN python -m app.runs.warmup

VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=20s CMD ["python", "-c", "import os, urllib.request as r; r.build_opener(r.ProxyHandler({})).open(f\"http://127.0.0.1:{os.environ.get('EVOSCOPE_PORT', 8000)}/healthz\", timeout=5)"]
CMD ["evoscope", "serve"]
