# From the repository's root:
#   docker build -f docker/cpu.Dockerfile -t gpusearch:cpu .
#   docker run --rm -it --user "$(id -u):$(id -g)" -v "$PWD:/data" gpusearch:cpu run --restarts 1e6
FROM python:3.11-slim

COPY pyproject.toml README.md /src/
COPY gpusearch /src/gpusearch
COPY kernels /src/kernels
RUN python -m venv /opt/gpusearch \
 && /opt/gpusearch/bin/pip install --no-cache-dir "/src[cluster]"

# Any user may run it, so what is compiled is kept beside the results, and reused by the next run.
ENV PATH=/opt/gpusearch/bin:$PATH XDG_CACHE_HOME=/data/.cache MPLCONFIGDIR=/data/.cache/matplotlib
WORKDIR /data
ENTRYPOINT ["gpusearch"]
CMD ["--help"]
