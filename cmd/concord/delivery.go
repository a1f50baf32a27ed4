package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/pflag"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/node/wire"
	"github.com/concord/concord/internal/render/output"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// delivery says where the results of a job go.
type delivery struct {
	json      bool
	directory string            // for every output
	file      string            // for the main output
	files     map[string]string // for other outputs, by name
	report    reporting
	succeeds  string // the one input that the directory may replace: the model that the job's own follows
	// show, if set, prints the summary of a job that has no outputs.
	show func(io.Writer, *concordv1.Summary) error
}

func (d *delivery) register(flags *pflag.FlagSet) {
	flags.BoolVar(&d.json, "json", false, "print the summary as JSON instead of the result")
	flags.StringVarP(&d.file, "output", "o", "", "write the result to this `FILE` (CSV, unless it ends in .parquet or .npy)")
	flags.StringVar(&d.directory, "out", "", "write every result and the summary into this `DIR`, in place of an earlier result")
}

// outputFlag adds a flag, named after one of the job's outputs, that writes it to a
// file. wanted, unless it is nil, is the option that asks the job for that output.
func (d *delivery) outputFlag(flags *pflag.FlagSet, name string, wanted *bool, usage string) {
	if d.files == nil {
		d.files = map[string]string{}
	}
	flags.Func(name, usage, func(path string) error {
		if d.files[name] = path; wanted != nil {
			*wanted = true
		}
		return nil
	})
}

// check refuses, before any work, a place that cannot be written.
func (d *delivery) check(inputs []string) error {
	paths := append(slices.Sorted(maps.Values(d.files)), d.file)
	printing := d.json || d.file == "-" || d.file == "" && d.directory == ""
	if printing && slices.Contains(paths[:len(d.files)], "-") || d.json && d.file == "-" {
		return fault.Invalidf("two results cannot both go to standard output")
	}
	taken := map[string]bool{}
	for _, name := range output.UsualFiles() {
		taken[absolute(filepath.Join(d.directory, name))] = d.directory != ""
	}
	for _, path := range paths {
		if path == "" || path == "-" {
			continue
		}
		if taken[absolute(path)] {
			return fault.Invalidf("two results cannot both go to %s", path)
		}
		taken[absolute(path)] = true
		if err := output.CheckFormat(path); err != nil {
			return err
		}
		// The directory of --out need not exist yet.
		if _, err := os.Stat(path); err == nil || d.directory == "" || filepath.Dir(path) != filepath.Clean(d.directory) {
			if err := output.CheckFile(path, inputs); err != nil {
				return err
			}
		}
	}
	if err := d.report.check(d.directory); err != nil || d.directory == "" {
		return err
	}
	if i := slices.Index(inputs, d.succeeds); i >= 0 {
		inputs = slices.Delete(slices.Clone(inputs), i, i+1)
	}
	return output.CheckDirectory(d.directory, inputs)
}

// absolute gives one spelling to the paths of a file that need not exist.
func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

// outputReader is where a job's outputs come from. A *client.Client is one.
type outputReader interface {
	Read(ctx context.Context, job, output string, handle func(*concordv1.ResultChunk) error) error
}

func (d *delivery) deliver(ctx context.Context, c outputReader, job *concordv1.Job) error {
	// download writes an output in the format that suits path.
	download := func(name, path string) func(io.Writer) error {
		return func(to io.Writer) error {
			read := func(handle func(*concordv1.ResultChunk) error) error { return c.Read(ctx, job.GetId(), name, handle) }
			encoder := output.NewEncoder(to, path)
			if table, ok := encoder.(*output.Parquet); ok && !job.GetTextIds() {
				var err error
				if table.IDs, err = output.FindIDType(read); err != nil {
					return err
				}
			}
			if err := read(func(chunk *concordv1.ResultChunk) error { return encoder.Encode(ctx, chunk) }); err != nil {
				return err
			}
			noteGuarded(encoder, name)
			return encoder.Finish()
		}
	}
	summary := func(to io.Writer) error { return writeJSON(to, wire.KindOf(job.GetSummary())) }
	var names []string
	for _, info := range job.GetOutputs() {
		names = append(names, info.GetName())
	}
	for _, name := range slices.Sorted(maps.Keys(d.files)) {
		if !slices.Contains(names, name) {
			return fault.Invalidf("the job made no %s", name)
		}
	}

	if d.directory != "" {
		var files []output.File
		for _, name := range names {
			if name == viewOutput {
				drawn, err := d.report.files(ctx, c, job)
				if err != nil {
					return err
				}
				files = append(files, drawn...)
			} else if file := output.FileName(name); d.files[name] == "" {
				files = append(files, output.File{Name: file, Write: download(name, file)})
			}
		}
		if err := output.WriteDirectory(d.directory, append(files, output.File{Name: output.SummaryFile, Write: summary})); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.files)) {
		if err := writeTo(d.files[name], download(name, d.files[name])); err != nil {
			return err
		}
	}
	result := func(to io.Writer) error { return d.showSummary(to, job.GetSummary()) }
	if len(names) > 0 {
		result = download(names[0], d.file)
	} else if output.IsParquet(d.file) {
		return output.ErrNoTable
	}
	if d.file != "" || !d.json && d.directory == "" {
		if err := writeTo(d.file, result); err != nil {
			return err
		}
	}
	if d.json {
		return summary(os.Stdout)
	}
	if len(names) > 0 {
		describe(os.Stderr, job.GetSummary())
	}
	return nil
}

// noteGuarded says that some cells of an output differ from the user's own, which a join would otherwise hide.
func noteGuarded(encoder output.Encoder, name string) {
	if cells := encoder.Guarded(); cells > 0 {
		fmt.Fprintf(os.Stderr, "put an apostrophe before %s in the %s, which a spreadsheet could run as a formula\n", fault.Counted(cells, "name"), name)
	}
}

func (d *delivery) showSummary(to io.Writer, summary *concordv1.Summary) error {
	if d.show != nil {
		return d.show(to, summary)
	}
	return writeJSON(to, wire.KindOf(summary))
}

// writeTo writes to a file, or to standard output if path is empty or "-".
func writeTo(path string, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return write(os.Stdout)
	}
	return output.WriteFile(path, 0o666, write)
}
