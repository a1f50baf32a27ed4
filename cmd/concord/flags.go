package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/method/base"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// choicesKey is where a flag keeps its choices for the shell's completion.
const choicesKey = "choices"

// choiceFlag adds a flag that takes one of some names. Its help lists them, and the shell offers them.
func choiceFlag(flags *pflag.FlagSet, value *string, name, usage string, choices ...string) {
	last := len(choices) - 1
	flags.StringVar(value, name, "", usage+": "+strings.Join(choices[:last], ", ")+" or "+choices[last])
	flags.Lookup(name).Annotations = map[string][]string{choicesKey: choices}
}

// count is a flag for a whole number from 1, in an option where 0 means "choose it".
type count struct{ value *int32 }

func (c count) Set(text string) (err error) {
	if text == "auto" {
		*c.value = 0
		return nil
	}
	*c.value, err = parseCount(text)
	return err
}

func (c count) String() string { return strconv.Itoa(int(*c.value)) }
func (count) Type() string     { return "N" }

func parseCount(text string) (int32, error) {
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32)
	if err != nil || n < 1 {
		return 0, errors.New("it must be a whole number from 1 to 2147483647")
	}
	return int32(n), nil
}

// optionalCount is a flag for a whole number from 0 whose absence means something.
type optionalCount struct{ value **int32 }

func (o optionalCount) Set(text string) error {
	n, err := strconv.ParseUint(strings.TrimSpace(text), 10, 31)
	if err != nil {
		return errors.New("it must be a whole number from 0")
	}
	*o.value = new(int32(n))
	return nil
}

func (o optionalCount) String() string {
	if *o.value == nil {
		return ""
	}
	return fmt.Sprint(**o.value)
}

func (optionalCount) Type() string { return "N" }

// whole is a flag for a whole number from 0.
type whole[T int | int64 | uint64] struct{ value *T }

func (w whole[T]) Set(text string) error {
	n, err := strconv.ParseUint(strings.TrimSpace(text), 10, 64)
	if *w.value = T(n); err != nil || *w.value < 0 {
		return errors.New("it must be a whole number from 0 that fits in 64 bits")
	}
	return nil
}

func (w whole[T]) String() string { return fmt.Sprint(*w.value) }
func (whole[T]) Type() string     { return "N" }

// refuseTogether refuses, for a reason, any of the others beside the named flag.
func refuseTogether(flags *pflag.FlagSet, name, reason string, others ...string) error {
	for _, other := range others {
		if flags.Changed(other) && flags.Changed(name) {
			return fault.Invalidf("--%s cannot go with --%s: %s", other, name, reason)
		}
	}
	return nil
}

// span is a flag for LO:HI, or for N, which means N:N.
type span struct{ value **concordv1.Range }

func (s span) Set(text string) error {
	first, last, found := strings.Cut(text, ":")
	if !found {
		last = first
	}
	low, lowErr := parseCount(first)
	high, highErr := parseCount(last)
	if lowErr != nil || highErr != nil || low > high {
		return errors.New("it must be LO:HI, two whole numbers with 1 ≤ LO ≤ HI")
	}
	*s.value = &concordv1.Range{Low: low, High: high}
	return nil
}

func (s span) String() string {
	if *s.value == nil {
		return ""
	}
	return fmt.Sprintf("%d:%d", (*s.value).GetLow(), (*s.value).GetHigh())
}

func (span) Type() string { return "LO:HI" }

// optionalNumber is a flag for a number whose absence means something.
type optionalNumber struct{ value **float64 }

func (o optionalNumber) Set(text string) error {
	number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil {
		return errors.New("it must be a number")
	}
	*o.value = &number
	return nil
}

func (o optionalNumber) String() string {
	if *o.value == nil {
		return ""
	}
	return fmt.Sprint(**o.value)
}

func (optionalNumber) Type() string { return "F" }

// resamplingFlags adds the flags that say how each run of an ensemble draws its data.
func resamplingFlags(flags *pflag.FlagSet) *concordv1.Resampling {
	r := &concordv1.Resampling{}
	choiceFlag(flags, &r.Base, "base", "the `ALGORITHM` of each run (default: kmeans)", base.Names()...)
	choiceFlag(flags, &r.Resample, "resample", "`HOW` each run draws its items", "bootstrap", "subsample", "none")
	flags.Var(optionalNumber{&r.Fraction}, "fraction", "the share of the items in a draw (default: 1 for a bootstrap, 0.8 for a subsample)")
	flags.Var(optionalNumber{&r.FeatureFraction}, "feature-fraction", "the share of the features that each run sees (default: 1)")
	choiceFlag(flags, &r.Unsampled, "unsampled", "the `RULE` for items that a run did not draw", "assign", "skip", "zero")
	return r
}
