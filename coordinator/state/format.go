package state

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/concord/concord/internal/node/failure"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// The formats of the log, the snapshot, the data directory and the backup. A cluster starts in the
// first. Its leader raises it once every member can read a newer one, and it never falls.
// A new format of a stored blob, such as a model, needs a new format here too: see yieldToOlder in package server.
const (
	FirstFormat     = 1
	TriesFormat     = 2 // adds CountTries, and models of format 2
	UncheckedFormat = 3 // adds the chunks that clients store by signed URLs, which their readers check, and models of format 3
	Format          = UncheckedFormat
)

// formats has the format that brought each change, by its field in Command or StreamChange.
var formats = map[protoreflect.Name]int32{
	"create": 1, "delete": 1, "import": 1, "append_chunk": 1, "finish_dataset": 1,
	"finish_task": 1, "redo_task": 1, "restart_job": 1, "end_job": 1,
	"set_schema": 1, "append": 1, "seal": 1, "remove": 1, "finish_refit": 1,
	"raise_format": 2, "count_tries": TriesFormat,
}

// CheckFormat refuses something that a newer version wrote.
func CheckFormat(what string, format int32) error {
	if format > Format {
		return failure.WrongBuild.Errorf("%s has format %d, and this version of concord reads only up to %d: use a newer one", what, format, Format)
	}
	return nil
}

// FormatOf returns the oldest format that has a command. For one that this build does not know, that is a newer one.
func FormatOf(command *nodev1.Command) int32 {
	message := command.ProtoReflect()
	if change := command.GetStream(); change != nil {
		message = change.ProtoReflect()
	}
	field := message.WhichOneof(message.Descriptor().Oneofs().ByName("change"))
	switch {
	case field == nil && len(message.GetUnknown()) == 0: // it marks a read
		return FirstFormat
	case field == nil || formats[field.Name()] == 0:
		return Format + 1
	case command.GetAppendChunk().GetChunk().GetUnchecked() != nil:
		return UncheckedFormat
	default:
		return max(formats[field.Name()], command.GetRaiseFormat())
	}
}

// EntryFormat returns the format that a build must know to carry out an entry.
func EntryFormat(entry *nodev1.Entry) int32 {
	format := max(FirstFormat, entry.GetFormat())
	for _, command := range entry.GetCommands() {
		format = max(format, FormatOf(command))
	}
	return format
}

// Format returns the cluster's format, which every member can read.
func (s *State) Format() int32 { return s.data.GetFormat() }

// Allows reports whether the commands of a format may be written.
func (s *State) Allows(format int32) bool { return format <= s.Format() }
