# From the project's root: docker build -f deploy/Dockerfile -t troupe .
ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
COPY packages.txt .
COPY tools/install-packages tools/
RUN tools/install-packages build
COPY . .
ARG TROUPE_WERROR=OFF
RUN cmake --preset release -DTROUPE_TESTS=OFF -DTROUPE_WERROR=${TROUPE_WERROR} \
 && cmake --build build --target troupe troupe-client \
 && strip build/bin/troupe build/bin/troupe-client

FROM ${BASE}
COPY packages.txt /tmp/troupe/
COPY tools/install-packages /tmp/troupe/tools/
# A new volume takes its folder's mode, and so opens under any uid.
RUN /tmp/troupe/tools/install-packages runtime \
 && rm -rf /tmp/troupe /var/lib/apt/lists/* /var/cache/apt/* \
 && install -d -m 1777 /data /backups
COPY --from=build /src/build/bin/troupe /src/build/bin/troupe-client /usr/local/bin/
# SQLite's temporary files go in the volume, so the root can be read-only.
ENV TROUPE_DATA=/data \
    TROUPE_LISTEN=[::]:7450 \
    TROUPE_ADMIN=0.0.0.0:7451 \
    SQLITE_TMPDIR=/data
USER 10001:10001
VOLUME /data
EXPOSE 7450/tcp 7450/udp 7451
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s CMD ["troupe", "health"]
ENTRYPOINT ["troupe"]
CMD ["serve"]
