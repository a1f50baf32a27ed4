// Package failure gives errors a gRPC status with a stable reason, on which
// programs can branch, and carries them through messages.
package failure

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/node/store"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Reason is a kind of failure: a status code and the reason of its ErrorInfo.
type Reason struct {
	Code codes.Code
	Name string
}

// The reasons that the API documents.
var (
	InvalidInput    = Reason{codes.InvalidArgument, "INVALID_INPUT"}
	InputTooLarge   = Reason{codes.InvalidArgument, "INPUT_TOO_LARGE"}
	NotFound        = Reason{codes.NotFound, "NOT_FOUND"}
	AlreadyExists   = Reason{codes.AlreadyExists, "ALREADY_EXISTS"}
	WrongState      = Reason{codes.FailedPrecondition, "WRONG_STATE"}
	WrongBuild      = Reason{codes.FailedPrecondition, "WRONG_BUILD"}
	WrongStore      = Reason{codes.FailedPrecondition, "WRONG_STORE"}
	LimitReached    = Reason{codes.ResourceExhausted, "LIMIT_REACHED"}
	StoreFull       = Reason{codes.ResourceExhausted, "STORE_FULL"}
	Unauthenticated = Reason{codes.Unauthenticated, "UNAUTHENTICATED"}
	WrongRole       = Reason{codes.PermissionDenied, "WRONG_ROLE"}
	NoLeader        = Reason{codes.Unavailable, "NO_LEADER"}
	Unreachable     = Reason{codes.Unavailable, "UNREACHABLE"}
	Damaged         = Reason{codes.DataLoss, "DAMAGED"}
	TaskFailed      = Reason{codes.Internal, "TASK_FAILED"}
	Internal        = Reason{codes.Internal, "INTERNAL"}
)

// maxMessage keeps a message within what gRPC's clients accept in a trailer.
const maxMessage = 2000

// Errorf returns a status error with this reason.
func (r Reason) Errorf(format string, args ...any) error {
	message := fmt.Sprintf(format, args...)
	message = strings.ToValidUTF8(message[:min(len(message), maxMessage)], "?")
	plain := status.New(r.Code, message)
	detailed, err := plain.WithDetails(&errdetails.ErrorInfo{Domain: "concord", Reason: r.Name})
	if err != nil {
		return plain.Err()
	}
	return detailed.Err()
}

// Is reports whether err has this reason.
func (r Reason) Is(err error) bool { return err != nil && Encode(err).GetReason() == r.Name }

// Status returns any error as a status error.
func Status(err error) error {
	var known interface{ GRPCStatus() *status.Status }
	switch {
	case err == nil:
		return nil
	case errors.As(err, &known):
		return known.GRPCStatus().Err()
	case errors.Is(err, fault.ErrTooLarge):
		return InputTooLarge.Errorf("%v", err)
	case errors.Is(err, fault.ErrInvalid):
		return InvalidInput.Errorf("%v", err)
	case errors.Is(err, store.ErrFull):
		return StoreFull.Errorf("%v", err)
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return status.FromContextError(err).Err()
	default:
		return Internal.Errorf("%v", err)
	}
}

// Encode returns the message for an error.
func Encode(err error) *concordv1.Failure {
	s := status.Convert(Status(err))
	encoded := &concordv1.Failure{Code: int32(s.Code()), Message: s.Message()}
	for _, detail := range s.Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok {
			encoded.Reason = info.GetReason()
		}
	}
	return encoded
}

// Decode is the inverse of Encode.
func Decode(f *concordv1.Failure) error {
	return Reason{codes.Code(f.GetCode()), f.GetReason()}.Errorf("%s", f.GetMessage())
}
