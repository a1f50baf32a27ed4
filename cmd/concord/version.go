package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/concord/concord/internal/num/kernel"
)

// release is what the Go toolchain stamped: the module's tag, or its commit.
func release() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}

func version() string {
	return fmt.Sprintf("%s %s/%s %s, kernel %s", release(), runtime.GOOS, runtime.GOARCH, runtime.Version(), kernel.Name())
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
