version: v2
plugins:
  - local: [go, -C, tools, tool, protoc-gen-go]
    out: proto
    opt: paths=source_relative
  - local: [go, -C, tools, tool, protoc-gen-go-grpc]
    out: proto
    opt: paths=source_relative
  # Debian's protoc, whose Python code is not tied to one version of the runtime.
  - protoc_builtin: python
    out: client/python/src
    exclude_types: [concord.node.v1]
  - protoc_builtin: pyi
    out: client/python/src
    exclude_types: [concord.node.v1]
