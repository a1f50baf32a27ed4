package wire

import (
	"runtime/debug"

	"google.golang.org/protobuf/proto"

	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Release is what the Go toolchain stamped: the module's tag, or its commit.
func Release() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}

// KindOf returns the summary of the job's own kind.
func KindOf(summary *concordv1.Summary) proto.Message {
	message := summary.ProtoReflect()
	if field := message.WhichOneof(message.Descriptor().Oneofs().Get(0)); field != nil {
		return message.Get(field).Message().Interface()
	}
	return summary
}
