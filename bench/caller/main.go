// Command caller times a call of the Go client, with its embedded server up and its data in memory.
//
//	caller TIMES FIELDS SPEC ROLE=FILE...
//
// SPEC is a JobSpec in JSON. It prints the lower median of its times, with the FIELDS of the
// summary or, if there are none, a sample of the main output.
package main

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/concord/concord/client"
	"github.com/concord/concord/client/embedded"
	"github.com/concord/concord/internal/data/table"
	"github.com/concord/concord/internal/data/table/scan"
	"github.com/concord/concord/internal/num/matrix"
	"github.com/concord/concord/internal/testenv/must"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func main() {
	times, fields, spec := must.Get(strconv.Atoi(os.Args[1])), strings.Fields(os.Args[2]), new(concordv1.JobSpec)
	must.Do(protojson.Unmarshal([]byte(os.Args[3]), spec))
	tables := map[string]loaded{}
	for _, argument := range os.Args[4:] {
		role, path, _ := strings.Cut(argument, "=")
		tables[role] = load(path)
	}
	c, seconds := must.Get(embedded.Start()), []float64(nil)
	var report struct {
		Seconds float64
		Sample  []float64
		Step    int
	}
	for len(seconds) < times && matrix.Sum(seconds) < 2.5 {
		request := client.Request{Spec: spec, Others: map[string]client.Table{}}
		for role, data := range tables {
			if role == "data" {
				request.Data = &data
			} else {
				request.Others[role] = &data
			}
		}
		start := time.Now()
		result := must.Get(c.Compute(context.Background(), request))
		seconds = append(seconds, time.Since(start).Seconds())
		values := valuesOf(result, fields)
		report.Sample, report.Step = nil, len(values)/1000|1
		for at := 0; at < len(values); at += report.Step {
			report.Sample = append(report.Sample, values[at])
		}
		runtime.GC() // as Python frees a result before the next call
	}
	slices.Sort(seconds)
	report.Seconds = seconds[(len(seconds)-1)/2]
	must.Do(json.NewEncoder(os.Stdout).Encode(report))
}

// valuesOf returns the fields of the summary, or else the main output as the command's .npy holds it.
func valuesOf(result *client.Result, fields []string) (values []float64) {
	summary := result.Summary.ProtoReflect()
	summary = summary.Get(summary.WhichOneof(summary.Descriptor().Oneofs().ByName("kind"))).Message()
	for _, field := range fields {
		values = append(values, must.Get(strconv.ParseFloat(summary.Get(summary.Descriptor().Fields().ByName(protoreflect.Name(field))).String(), 64)))
	}
	switch m := result.Merges; {
	case len(fields) > 0:
	case m != nil:
		for i, height := range m.GetHeights() {
			values = append(values, float64(m.GetLeft()[i]), float64(m.GetRight()[i]), height, float64(m.GetSizes()[i]))
		}
	case result.Labels != nil:
		for _, cluster := range result.Labels.GetClusters() {
			values = append(values, float64(cluster))
		}
	default:
		values = result.Values
	}
	return values
}

// loaded is a table in memory.
type loaded struct {
	schema *client.Schema
	chunks []*client.Chunk
}

func load(path string) loaded {
	file := must.Get(table.Open([]string{path}, table.Options{}))
	defer file.Close()
	l := loaded{schema: file.Schema()}
	must.Do(scan.Each(file.Next, func(chunk *client.Chunk) error {
		l.chunks = append(l.chunks, chunk)
		return nil
	}))
	return l
}

func (l *loaded) Schema() *client.Schema { return l.schema }

func (l *loaded) Next() (chunk *client.Chunk, err error) {
	if len(l.chunks) == 0 {
		return nil, io.EOF
	}
	chunk, l.chunks = l.chunks[0], l.chunks[1:]
	return chunk, nil
}
