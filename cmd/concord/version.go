package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/num/kernel"
)

func version() string {
	return fmt.Sprintf("%s %s/%s %s, kernel %s", wire.Release(), runtime.GOOS, runtime.GOARCH, runtime.Version(), kernel.Name())
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version, and the kernel that this processor runs",
		Example: "  concord version",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Println("concord version", version())
			return err
		},
	}
}
