package client

import (
	"cmp"
	"errors"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/concord/concord/internal/core/fault"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// ErrInvalid matches the errors that blame the data or the options.
var ErrInvalid = fault.ErrInvalid

// serverError is a gRPC status whose text is the server's message alone.
type serverError struct{ status *status.Status }

func (e serverError) Error() string              { return e.status.Message() }
func (e serverError) GRPCStatus() *status.Status { return e.status }
func (e serverError) Is(target error) bool {
	return target == ErrInvalid && e.status.Code() == codes.InvalidArgument
}

// Reason returns the reason of an error as docs/api.md lists them, such as "INPUT_TOO_LARGE",
// or "" if it has none. Programs should branch on this, and never on the message.
func Reason(err error) string {
	for _, detail := range status.Convert(err).Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok {
			return info.GetReason()
		}
	}
	switch { // what the client refuses before it is sent
	case errors.Is(err, fault.ErrTooLarge):
		return "INPUT_TOO_LARGE"
	case errors.Is(err, fault.ErrInvalid):
		return "INVALID_INPUT"
	default:
		return ""
	}
}

// failureError returns the error that a call would have ended with.
func failureError(failure *concordv1.Failure) error {
	bare := status.New(codes.Code(failure.GetCode()), failure.GetMessage())
	detailed, err := bare.WithDetails(&errdetails.ErrorInfo{Domain: "concord", Reason: failure.GetReason()})
	if err != nil {
		return serverError{bare}
	}
	return serverError{detailed}
}

// unreachable explains the last error of a call that no server took.
func unreachable(err error) error {
	message := "no server is available: " + status.Convert(err).Message()
	switch {
	case strings.Contains(message, "error reading server preface"):
		message += "; if the server uses TLS, give its certificates"
	case strings.Contains(message, "does not look like a TLS handshake"):
		message += "; the server does not use TLS, so give no certificates"
	case strings.Contains(message, "unknown authority"):
		message += "; give the certificates of this cluster"
	}
	return failureError(&concordv1.Failure{Code: int32(codes.Unavailable), Reason: cmp.Or(Reason(err), "UNREACHABLE"), Message: message})
}

// plain strips gRPC's prefix from the text of a status.
func plain(err error) error {
	var carrier interface{ GRPCStatus() *status.Status }
	if errors.As(err, &carrier) {
		return serverError{carrier.GRPCStatus()}
	}
	return err
}
