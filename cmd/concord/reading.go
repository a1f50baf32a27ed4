package main

import (
	"context"
	"errors"

	"github.com/spf13/pflag"

	"github.com/concord/concord/internal/dataset"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

type readingFlags struct{}

func (*readingFlags) register(*pflag.FlagSet) {}

func (*readingFlags) preparation() *concordv1.Preparation { return nil }

func (*readingFlags) open(context.Context, []string) (interface {
	dataset.Reader
	Close() error
	Notes() []string
}, error) {
	return nil, errors.ErrUnsupported
}
