FROM golang:1.26 AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 go build -trimpath -o /server ./cmd/server

# For compose.yaml, which needs psql beside the server to apply its grants.
FROM postgres:18 AS grant
COPY --from=build /server /src/deploy/grant.sh /
ENTRYPOINT ["sh", "/grant.sh", "/server"]

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /server /server
USER 65532:65532
ENV MCP_HOST=0.0.0.0
EXPOSE 8083
ENTRYPOINT ["/server"]
CMD ["serve", "--http"]
