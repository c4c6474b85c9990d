# The runtime, for the CPU or for CUDA. From the repository's root:
#   docker build -f docker/Dockerfile --target cpu -t soda .
#   docker run --rm -v "$PWD:/work" --user "$(id -u)" soda maze
FROM node:22-bookworm-slim AS build
WORKDIR /opt/soda
COPY . .
RUN npm ci --ignore-scripts && npm run build && npm prune --omit=dev --ignore-scripts

FROM nvidia/cuda:13.1.0-runtime-ubuntu24.04 AS cuda
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*
COPY --from=build /usr/local/bin/node /usr/local/bin/node
COPY --from=build /opt/soda /opt/soda
USER ubuntu
WORKDIR /work
ENTRYPOINT ["node", "/opt/soda/dist/cli/main.js"]
CMD ["maze", "--device", "cuda"]

FROM build AS without-gpu
RUN rm -rf node_modules/@node-llama-cpp/*cuda* node_modules/@node-llama-cpp/*vulkan*

FROM node:22-bookworm-slim AS cpu
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*
COPY --from=without-gpu /opt/soda /opt/soda
USER node
WORKDIR /work
ENTRYPOINT ["node", "/opt/soda/dist/cli/main.js"]
CMD ["maze"]
