package client

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/core/memory"
	"github.com/concord/concord/internal/core/packed"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// Result is all that a job made, in memory.
type Result struct {
	Summary *concordv1.Summary
	// Output is the main result, such as the labels.
	*Output
	// Outputs holds every result by name: "labels", "tree", "matrix", "model", …
	Outputs map[string]*Output
}

// Output is one result of a job. Only the fields of its sort are set.
type Output struct {
	Labels *concordv1.Labels
	Levels *concordv1.Levels
	Merges *concordv1.Merges
	// Records is a table, such as "markers" or "exemplars". Column finds one of its columns.
	Records *concordv1.Records
	Values  []float64 // a vector or, row by row, a matrix
	Shape   []int64   // of Values
	IDs     []string  // of its rows, where they are items that have ids
	File    []byte
}

// Cluster finds k clusters in a table with the default options. With k = 0 it chooses k.
func (c *Client) Cluster(ctx context.Context, table Table, k int) (*Result, error) {
	kind := &concordv1.JobSpec_Cluster{Cluster: &concordv1.ClusterOptions{K: int32(k)}}
	return c.Compute(ctx, Request{Spec: &concordv1.JobSpec{Kind: kind}, Data: table})
}

// Compute runs a job of any kind and returns all its outputs.
func (c *Client) Compute(ctx context.Context, request Request) (*Result, error) {
	if result, err := c.ComputeSmall(ctx, &request); result != nil || err != nil {
		return result, err
	}
	result := newResult()
	err := c.Run(ctx, request, func(job *concordv1.Job) error {
		result.Summary = job.GetSummary()
		for _, info := range job.GetOutputs() {
			if err := c.Read(ctx, job.GetId(), info.GetName(), result.output(info.GetName()).add); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

func newResult() *Result { return &Result{Output: &Output{}, Outputs: map[string]*Output{}} }

// output returns the output of a name. The first to be named is the main one.
func (r *Result) output(name string) *Output {
	if len(r.Outputs) == 0 {
		r.Outputs[name] = r.Output
	} else if r.Outputs[name] == nil {
		r.Outputs[name] = &Output{}
	}
	return r.Outputs[name]
}

func (o *Output) add(chunk *concordv1.ResultChunk) error {
	switch content := chunk.GetContent().(type) {
	case *concordv1.ResultChunk_Labels:
		o.Labels = extend(o.Labels, content.Labels)
	case *concordv1.ResultChunk_Levels:
		o.Levels = extend(o.Levels, content.Levels)
		o.Levels.Ks = content.Levels.GetKs() // each chunk repeats them
	case *concordv1.ResultChunk_Merges:
		o.Merges = extend(o.Merges, content.Merges)
	case *concordv1.ResultChunk_Numbers:
		o.addNumbers(content.Numbers)
	case *concordv1.ResultChunk_Records:
		o.addRecords(content.Records)
	case *concordv1.ResultChunk_Data:
		o.File = append(o.File, content.Data...)
	}
	return nil
}

// Column returns the column of Records that has a name, or nil.
func (o *Output) Column(name string) *concordv1.RecordColumn {
	for _, column := range o.Records.GetColumns() {
		if column.GetName() == name {
			return column
		}
	}
	return nil
}

func (o *Output) addRecords(records *concordv1.Records) {
	if o.Records == nil {
		o.Records = records
		return
	}
	for i, column := range records.GetColumns() {
		proto.Merge(o.Records.GetColumns()[i], column)
	}
}

func (o *Output) addNumbers(numbers *concordv1.Numbers) {
	if o.Values == nil {
		o.Shape = numbers.GetShape()
		cells := int64(1)
		for _, length := range o.Shape {
			cells *= length
		}
		o.Values = memory.Make[float64](int(cells))[:0]
	}
	o.IDs = append(o.IDs, numbers.GetIds()...)
	o.Values = append(o.Values, packed.Values[float64](numbers.GetFloat64S())...)
	for _, value := range packed.Values[float32](numbers.GetFloat32S()) {
		o.Values = append(o.Values, float64(value))
	}
}

// extend appends the columns of more to those of whole, which may be nil.
func extend[M proto.Message](whole, more M) M {
	if !whole.ProtoReflect().IsValid() {
		return more
	}
	proto.Merge(whole, more)
	return whole
}
