package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"
)

// errAbsent is the answer of a source of credentials that has not been set up.
var errAbsent = errors.New("absent")

// findCredentials returns those of the first source that has been set up, in AWS's order, or nil if
// none has. If that source fails, now or later, that is an error: minio's own chain would go on anonymously.
func findCredentials(ctx context.Context) (*credentials.Credentials, error) {
	for _, source := range []struct {
		name string
		open func(context.Context) (*credentials.Credentials, error)
	}{
		{"the environment", fromEnvironment},
		{"the AWS profile", fromProfile},
		{"the pod's role", fromPod},
		{"the machine's role", fromMachine},
	} {
		found, err := source.open(ctx)
		if err == nil {
			return found, nil
		}
		if !errors.Is(err, errAbsent) {
			return nil, fmt.Errorf("get S3 credentials from %s: %w", source.name, err)
		}
	}
	return nil, nil //nolint:nilnil // minio's way to say anonymous
}

// retrieve asks a provider for its first keys.
func retrieve(ctx context.Context, provider credentials.Provider) (*credentials.Credentials, error) {
	found := credentials.New(provider)
	keys, err := found.GetWithContext(&credentials.CredContext{Client: http.DefaultClient, Context: ctx})
	switch {
	case err != nil:
		return nil, err
	case keys.AccessKeyID == "" && keys.SecretAccessKey == "":
		return nil, errAbsent
	case keys.AccessKeyID == "" || keys.SecretAccessKey == "":
		return nil, errors.New("it has only one of the access key's id and its secret")
	}
	return found, nil
}

func fromEnvironment(ctx context.Context) (*credentials.Credentials, error) {
	return retrieve(ctx, &credentials.EnvAWS{})
}

func fromProfile(ctx context.Context) (*credentials.Credentials, error) {
	found, err := retrieve(ctx, &credentials.FileAWSCredentials{})
	if err == nil || os.Getenv("AWS_PROFILE") != "" {
		return found, err
	}
	_, homeless := os.UserHomeDir()
	noFile := os.IsNotExist(err) // not errors.Is: a missing cache of SSO tokens comes wrapped
	if noFile || homeless != nil && err.Error() == homeless.Error() || err.Error() == `section "default" does not exist` {
		return nil, errAbsent
	}
	return nil, err
}

// fromPod covers Kubernetes and ECS, which set these variables for a container that has a role.
func fromPod(ctx context.Context) (*credentials.Credentials, error) {
	role := &credentials.IAM{}
	switch {
	case os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE") != "":
		role.Endpoint = os.Getenv("AWS_ENDPOINT_URL_STS")
	case cmp.Or(os.Getenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"), os.Getenv("AWS_CONTAINER_CREDENTIALS_FULL_URI")) == "":
		return nil, errAbsent
	}
	found, err := retrieve(ctx, role)
	if errors.Is(err, errAbsent) {
		return nil, errors.New("the answer holds no keys")
	}
	return found, err
}

// fromMachine calls the metadata service only if a variable asks for that; left to itself, minio's provider would
// call 169.254.169.254. A service that does not answer, or knows no role, is absent.
func fromMachine(ctx context.Context) (*credentials.Credentials, error) {
	disabled, endpoint := strings.ToLower(os.Getenv("AWS_EC2_METADATA_DISABLED")), os.Getenv("AWS_EC2_METADATA_SERVICE_ENDPOINT")
	if disabled == "true" || disabled != "false" && endpoint == "" {
		return nil, errAbsent
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	found, err := retrieve(ctx, &credentials.IAM{Endpoint: strings.TrimSuffix(endpoint, "/")})
	if _, silent := errors.AsType[net.Error](err); silent || err != nil && strings.HasPrefix(err.Error(), "404") {
		return nil, errAbsent
	}
	return found, err
}
