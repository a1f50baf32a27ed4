package server

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/concord/concord/internal/node/private"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"

	"github.com/concord/concord/coordinator"
	"github.com/concord/concord/coordinator/state"
	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/node/failure"
)

// The roles. A certificate has one as its organisational unit.
const (
	roleAdmin       = "admin"
	roleClient      = "client"
	roleWorker      = "worker"
	roleCoordinator = "coordinator" // an admin who may also speak raft and relay calls
)

// relayKey is the metadata in which a coordinator says whose call it relays.
const relayKey = "concord-caller-bin"

// caller is who makes a call. One with a token that only the leader can look up has no role yet.
type caller struct {
	role, name string
	tokenHash  string
}

// administrator holds the coordinator's own token.
var administrator = caller{role: roleCoordinator, name: "admin"}

func (c caller) isAdmin() bool { return c.role == roleAdmin || c.role == roleCoordinator }

// viewer says whose records the caller sees.
func (c caller) viewer() string {
	if c.isAdmin() {
		return state.Anybody
	}
	return c.name
}

func (c caller) encode() string {
	return c.role + "\n" + hex.EncodeToString([]byte(c.tokenHash)) + "\n" + c.name
}

func decodeCaller(text string) caller {
	role, rest, _ := strings.Cut(text, "\n")
	digits, name, _ := strings.Cut(rest, "\n")
	hash, _ := hex.DecodeString(digits) // a wrong hash matches no token
	return caller{role: role, name: name, tokenHash: string(hash)}
}

func hashToken(secret string) string {
	hash := sha256.Sum256([]byte(secret))
	return string(hash[:])
}

func tokenID(hash string) string {
	return string(state.Token) + "-" + hex.EncodeToString([]byte(hash[:min(len(hash), 8)]))
}

func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

// identify reads a call's credentials. A token counts before a certificate,
// unless that is a coordinator's, who may have an admin token of its own.
func (n *node) identify(ctx context.Context) (c caller, relayed bool, err error) {
	c = certified(ctx)
	if values := metadata.ValueFromIncomingContext(ctx, "authorization"); len(values) > 0 && c.role != roleCoordinator {
		scheme, secret, _ := strings.Cut(values[0], " ")
		if !strings.EqualFold(scheme, "Bearer") {
			return c, false, failure.Unauthenticated.Errorf(`the metadata "authorization" must be "Bearer TOKEN"`)
		}
		if c = (caller{tokenHash: hashToken(secret)}); same(c.tokenHash, hashToken(n.config.Token)) {
			c = administrator
		}
	}
	if c == (caller{}) {
		return c, false, failure.Unauthenticated.Errorf("the call has no token, and no certificate with a name and a role: set CONCORD_TOKEN")
	}
	relay := metadata.ValueFromIncomingContext(ctx, relayKey)
	if len(relay) == 0 {
		return c, false, nil
	}
	if c.role != roleCoordinator {
		return c, false, failure.WrongRole.Errorf("only a coordinator may relay a call: all must share one CONCORD_TOKEN, or have coordinators' certificates")
	}
	return decodeCaller(relay[0]), true, nil
}

// certified returns the holder of the connection's verified certificate, if it has one.
func certified(ctx context.Context) caller {
	from, ok := peer.FromContext(ctx)
	if !ok {
		return caller{}
	}
	info, ok := from.AuthInfo.(credentials.TLSInfo)
	if !ok || len(info.State.VerifiedChains) == 0 {
		return caller{}
	}
	subject := info.State.VerifiedChains[0][0].Subject
	roles := subject.OrganizationalUnit
	if subject.CommonName == "" || len(roles) != 1 || !slices.Contains([]string{roleAdmin, roleClient, roleWorker, roleCoordinator}, roles[0]) {
		return caller{}
	}
	return caller{role: roles[0], name: subject.CommonName}
}

// lookUp gives the holder of a stored token its name and role.
func (c *caller) lookUp(v coordinator.View) error {
	if c.tokenHash == "" {
		return nil
	}
	record := v.Record(tokenID(c.tokenHash))
	if !same(string(record.GetToken().GetHash()), c.tokenHash) {
		return failure.Unauthenticated.Errorf("the token is not one of this cluster's")
	}
	c.role, c.name = record.GetToken().GetRole(), record.GetDisplayName()
	return nil
}

// authorize checks the caller's role against the service that a method is in.
func (c caller) authorize(method string) error {
	needed := roleClient
	switch serviceOf(method) {
	case "concord.v1.AdminService":
		needed = roleAdmin
	case "concord.node.v1.WorkerService":
		needed = roleWorker
	case peerServiceName:
		needed = roleCoordinator
	}
	switch {
	case c.role == needed, c.role == roleCoordinator, c.role == roleAdmin && needed != roleCoordinator:
		return nil
	case needed == roleCoordinator:
		return failure.WrongRole.Errorf("the caller is no coordinator: all must share one CONCORD_TOKEN, or have coordinators' certificates")
	default:
		return failure.WrongRole.Errorf("%s has the role %s, and this call needs the role %s", c.name, c.role, needed)
	}
}

func serviceOf(method string) string {
	service, _, _ := strings.Cut(strings.TrimPrefix(method, "/"), "/")
	return service
}

// loadToken returns the admin token in a data directory, after making one if there is none.
func loadToken(directory string) (token, path string, err error) {
	path = filepath.Join(directory, "admin.token")
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		text = []byte(rand.Text() + "\n")
		err = private.WriteFile(path, text)
	}
	if token = strings.TrimSpace(string(text)); err == nil && token == "" {
		err = fault.Invalidf("%s is empty: delete it to have a new token made", path)
	}
	return token, path, err
}
