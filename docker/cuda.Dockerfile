# From the repository's root; add --build-arg CUDA=12 for a driver older than 580:
#   docker build -f docker/cuda.Dockerfile -t gpusearch:cuda .
#   docker run --rm -it --gpus all --user "$(id -u):$(id -g)" -v "$PWD:/data" gpusearch:cuda doctor
# The compiler comes as a wheel and the driver from the host, so no CUDA base image is needed.
FROM python:3.11-slim
ARG CUDA=13

COPY pyproject.toml README.md /src/
COPY gpusearch /src/gpusearch
COPY kernels /src/kernels
RUN python -m venv /opt/gpusearch \
 && /opt/gpusearch/bin/pip install --no-cache-dir "/src[cluster,cuda${CUDA}]"

# Any user may run it, so what is compiled is kept beside the results, and reused by the next run.
ENV PATH=/opt/gpusearch/bin:$PATH XDG_CACHE_HOME=/data/.cache MPLCONFIGDIR=/data/.cache/matplotlib
ENV CUPY_CACHE_DIR=/data/.cache/cupy NVIDIA_DRIVER_CAPABILITIES=compute,utility
WORKDIR /data
ENTRYPOINT ["gpusearch"]
CMD ["doctor"]
