package main

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/render/figure"
	"github.com/concord/concord/internal/render/output"
	"github.com/concord/concord/internal/render/report"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// viewOutput is the output from which a report is drawn.
const viewOutput = "view"

// reporting says how --out writes the report of a job that has one.
type reporting struct {
	offered bool     // by the command
	figures []string // formats
	words   []word   // of the command that repeats the job
	stager  string   // the client that wrote the inputs to temporary files, whose paths would tell a reader nothing
}

// word is one word of a command, and the flag that it belongs to, if any.
type word struct{ flag, text string }

// command repeats the job, with other values for some flags. They are given in pairs, such as "-k", "3".
func (r *reporting) command(changes ...string) string {
	var texts []string
	for _, w := range r.words {
		if !slices.Contains(changes, w.flag) {
			texts = append(texts, shellQuoted(w.text))
		}
	}
	if len(texts) == 0 {
		return ""
	}
	return strings.Join(append(texts, changes...), " ")
}

func (r *reporting) register(flags *pflag.FlagSet) {
	r.offered = true
	flags.StringSliceVar(&r.figures, "figures", nil, "with --out, also save each figure of the report in these `FORMATS`: "+strings.Join(figure.Formats, ", "))
	flags.StringVar(&r.stager, "staged-by", "", "the `CLIENT` that wrote the inputs to temporary files")
	flags.Lookup("staged-by").Hidden = true
}

func (r *reporting) check(directory string) error {
	if len(r.figures) > 0 && directory == "" {
		return fault.Invalidf("--figures needs --out, the directory to save them in")
	}
	for _, format := range r.figures {
		if err := figure.CheckFormat(format); err != nil {
			return err
		}
	}
	return nil
}

// files fetches a job's view, and returns the report and its figures.
func (r *reporting) files(ctx context.Context, c outputReader, job *concordv1.Job) ([]output.File, error) {
	var data []byte
	if err := c.Read(ctx, job.GetId(), viewOutput, func(chunk *concordv1.ResultChunk) error {
		data = append(data, chunk.GetData()...)
		return nil
	}); err != nil {
		return nil, err
	}
	drawn, err := report.Of(job, data, r.command)
	if err != nil {
		return nil, err
	}
	files := []output.File{{Name: output.FileName("report"), Write: drawn.WriteHTML}}
	for _, format := range slices.Compact(slices.Sorted(slices.Values(r.figures))) {
		for _, f := range drawn.Figures() {
			files = append(files, output.File{Name: f.Name + "." + format, Write: func(to io.Writer) error { return f.Write(to, format) }})
		}
	}
	return files, nil
}

// askForReport has the job make a view if --out will need it, now or in 'jobs result'.
func (j *jobCommand) askForReport(args []string) {
	r := &j.delivery.report
	j.spec.View = r.offered && (j.delivery.directory != "" || j.detach)
	j.spec.Map, j.reading.spelled = j.spec.GetView(), j.spec.GetView()
	if r.stager != "" {
		return
	}
	add := func(flag string, texts ...string) {
		for _, text := range texts {
			r.words = append(r.words, word{flag, text})
		}
	}
	add("", append(strings.Fields(j.CommandPath()), args...)...)
	unrelated := strings.Fields("out output json figures matrix threads server token-file certs")
	j.Flags().Visit(func(flag *pflag.Flag) {
		if slices.Contains(unrelated, flag.Name) {
			return
		}
		name, values := "--"+flag.Name, []string{flag.Value.String()}
		if len(flag.Name) == 1 {
			name = name[1:]
		}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		_, isCount := flag.Value.(count)
		for _, value := range values {
			switch kind := flag.Value.Type(); {
			case kind == "bool" && value == "true":
				add(name, name)
			case kind == "bool", isCount && value == "0": // the defaults
			case kind == "stringSlice" && strings.ContainsAny(value, `,"`): // read as a CSV row
				add(name, name, `"`+strings.ReplaceAll(value, `"`, `""`)+`"`)
			default:
				add(name, name, value)
			}
		}
	})
}

func shellQuoted(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,"
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
