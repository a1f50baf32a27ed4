module github.com/concord/concord

go 1.26.0

require google.golang.org/protobuf v1.36.12

tool github.com/concord/concord/cmd/concord
