package coordinator

import (
	"log/slog"

	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// logChange logs the beginning and the end of a job or a stream, and a stream's versions.
// The command has been carried out on the record.
func logChange(logger *slog.Logger, command *nodev1.Command, record *nodev1.Record) {
	about := func(kind string, more ...any) []any {
		return append([]any{kind, record.GetId(), "name", record.GetDisplayName(), "owner", record.GetOwner()}, more...)
	}
	created := command.GetCreate() != nil && command.GetCreate().GetRecord().GetId() == record.GetId() // a repeat returns the first call's record
	switch version := command.GetStream().GetFinishRefit().GetVersion(); {
	case created && record.GetJob() != nil:
		logger.Info("job created", about("job")...)
	case command.GetEndJob() != nil:
		logger.Info("job ended", about("job", "state", record.GetJob().GetState().String(), "failure", record.GetJob().GetFailure().GetMessage())...)
	case created && record.GetStream() != nil:
		logger.Info("stream created", about("stream")...)
	case command.GetDelete() != nil && record.GetStream() != nil:
		logger.Info("stream deleted", about("stream")...)
	case version != nil:
		logger.Debug("stream refitted", about("stream", "version", version.GetVersion().GetNumber())...)
	}
}
