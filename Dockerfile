FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/tagloom \
 && /opt/tagloom/bin/pip install --no-cache-dir --constraint constraints.txt '.[dask,vectors]'

FROM python:3.11-slim
COPY --from=build /opt/tagloom /opt/tagloom
ENV PATH=/opt/tagloom/bin:$PATH \
    HF_HOME=/data/huggingface \
    NUMBA_CACHE_DIR=/var/cache/tagloom \
    TAGLOOM_DATA_DIR=/data
# Any user can read the kernels. Any in group 0, which `docker run --user N` gives, can write to the data folder.
RUN useradd --uid 10001 --no-create-home tagloom \
 && install --directory --owner=tagloom --mode=0755 "$NUMBA_CACHE_DIR" \
 && install --directory --owner=tagloom --group=0 --mode=0770 "$TAGLOOM_DATA_DIR"
USER 10001
WORKDIR /data

# Compile the kernels: those of training by training the sample site, and then those of serving.
RUN site=$(mktemp --directory) \
 && TAGLOOM_DATA_DIR=$site tagloom import /opt/tagloom/lib/python3*/site-packages/app/demo/site \
 && python -m app.compiling \
 && rm -r "$site"

VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=5m \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/readyz'); exit(c.getresponse().status != 200)"]
CMD ["tagloom", "serve", "--host", "0.0.0.0"]
