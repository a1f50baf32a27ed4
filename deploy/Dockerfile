# From the repository's root: docker build -f deploy/Dockerfile -t concord .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags=-s -o /concord ./cmd/concord

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /concord /usr/local/bin/concord
EXPOSE 7400
ENTRYPOINT ["/usr/local/bin/concord"]
