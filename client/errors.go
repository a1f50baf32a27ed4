package client

import (
	"errors"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/concord/concord/internal/fault"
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
	return serverError{status.New(codes.Unavailable, message)}
}

// plain strips gRPC's prefix from the text of a status.
func plain(err error) error {
	var carrier interface{ GRPCStatus() *status.Status }
	if errors.As(err, &carrier) {
		return serverError{carrier.GRPCStatus()}
	}
	return err
}
