# The context holds service/, zonespec/ and config/agents/. One image serves every environment and both hosts.
ARG BASE=public.ecr.aws/docker/library/python:3.13-slim

FROM ${BASE} AS runtime
# Playwright's Node needs libatomic, which a slim base may lack.
RUN python3 -c "import ctypes; ctypes.CDLL('libatomic.so.1')" 2>/dev/null \
    || (apt-get update && apt-get install --yes --no-install-recommends libatomic1 && rm -rf /var/lib/apt/lists/*)
ENV PATH=/opt/venv/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    AGENTZONE_TOOLS_FOLDER=/opt/tools
WORKDIR /app

FROM runtime AS build
# uv stays in this stage, so the running service has nothing to install with.
RUN python3 -m venv /opt/uv && /opt/uv/bin/pip install --quiet --no-cache-dir uv==0.13.15
ENV PATH=$PATH:/opt/uv/bin UV_NO_CACHE=1
COPY service/requirements.txt service/
RUN uv venv --quiet --python python3 /opt/venv \
    && uv pip install --quiet --python /opt/venv -r service/requirements.txt
COPY . .
# uv's own bytecode compiler can hang under QEMU. Some packages ship files that do not compile, and never load them.
RUN python -m service.tools.install config \
    && (python -m compileall -qq /opt/venv /opt/tools service zonespec || true) \
    && chmod -R a+rX /app

FROM runtime
COPY --from=build /opt/venv /opt/venv
COPY --from=build /opt/tools /opt/tools
COPY --from=build /app /app
# The code belongs to root, so the service can change none of it.
ENV HOME=/tmp
USER 10001:10001
# A missing library must fail the build, not the first page that an agent reads.
RUN playwright --version
EXPOSE 8080
CMD ["python", "-m", "service"]
