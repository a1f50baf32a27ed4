package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestEveryCommandHasAnExampleOfItself(t *testing.T) {
	for _, command := range withDescendants(rootCommand()) {
		if command.Short == "" || !strings.Contains(command.Example, command.CommandPath()) {
			t.Errorf("%s lacks a description or an example", command.CommandPath())
		}
	}
}

func TestNoCountOrSizeMayBeNegative(t *testing.T) {
	for _, command := range withDescendants(rootCommand()) {
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			kind := flag.Value.Type()
			if (strings.HasPrefix(kind, "int") || slices.Contains([]string{"N", "LO:HI", "SIZE"}, kind)) && flag.Value.Set("-1") == nil {
				t.Errorf("%s takes --%s -1", command.CommandPath(), flag.Name)
			}
		})
	}
}

// A report repeats its command from what the flags show.
func TestFlagsShowWhatTheyWereGiven(t *testing.T) {
	for _, command := range withDescendants(rootCommand()) {
		if command.Flags().Lookup("figures") == nil {
			continue
		}
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			if flag.Name != "matrix" && flag.Value.Set("3") == nil && !strings.Contains(flag.Value.String(), "3") {
				t.Errorf("%s shows --%s 3 as %q", command.CommandPath(), flag.Name, flag.Value)
			}
		})
	}
}
