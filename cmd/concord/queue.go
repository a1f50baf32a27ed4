package main

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/render/output"
)

// queueFlags let a stream be fed from a queue, which may deliver rows twice, and bad ones.
type queueFlags struct {
	client.FeedOptions
	rejects string

	rejected, repeated int
	ignored            map[string]bool // JSON fields
}

func (q *queueFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&q.Producer, "producer", "", "the `NAME` of this sender: rows that it has sent before count once (needs --sequence)")
	flags.Var(whole[int64]{&q.Sequence}, "sequence", "the number `N` of the first row, such as its offset in a queue; the others count up from it")
	flags.StringVar(&q.rejects, "rejects", "", "append bad rows to this `FILE`, as JSON Lines, and go on")
}

// openRejects sets Reject, if a file has been named for it.
func (q *queueFlags) openRejects(inputs []string) (done func(), err error) {
	if q.rejects == "" {
		return func() {}, nil
	}
	if q.rejects == "-" {
		return nil, fault.Invalidf("the labels and the rejects cannot both go to standard output")
	}
	if err := output.CheckFile(q.rejects, inputs); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(q.rejects, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, fault.Invalidf("--rejects: %w", err)
	}
	lines := json.NewEncoder(file)
	lines.SetEscapeHTML(false)
	q.Reject = func(row client.Rejected) error {
		if q.rejected++; q.rejected == 1 {
			fmt.Fprintf(os.Stderr, "warning: putting bad rows aside in %s; the first: %s\n", q.rejects, printable(row.Problem))
		}
		return lines.Encode(row)
	}
	return func() { _ = file.Close() }, nil // each line has been written
}

// ignoreField warns once of each JSON field that is left out, up to a limit.
func (q *queueFlags) ignoreField(name string) {
	const maxWarnings = 100
	if q.ignored[name] || len(q.ignored) == maxWarnings {
		return
	}
	if q.ignored == nil {
		q.ignored = map[string]bool{}
	}
	q.ignored[name] = true
	fmt.Fprintf(os.Stderr, "warning: ignoring the field %.60q, which the stream does not have\n", name)
}

func (q *queueFlags) report() {
	if q.repeated > 0 {
		fmt.Fprintf(os.Stderr, "labelled %s that the stream already had, without adding them again\n", fault.Counted(q.repeated, "row"))
	}
	if q.rejected > 0 {
		fmt.Fprintf(os.Stderr, "put %s aside in %s\n", fault.Counted(q.rejected, "bad row"), q.rejects)
	}
}
