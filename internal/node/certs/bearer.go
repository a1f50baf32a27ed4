package certs

import "context"

// Bearer is the gRPC credentials that send a token, unless it is empty, with each call.
type Bearer string

// GetRequestMetadata implements credentials.PerRPCCredentials.
func (b Bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	if b == "" {
		return map[string]string{}, nil
	}
	return map[string]string{"authorization": "Bearer " + string(b)}, nil
}

// RequireTransportSecurity is false, for loopback is spoken to in the clear.
func (Bearer) RequireTransportSecurity() bool { return false }
