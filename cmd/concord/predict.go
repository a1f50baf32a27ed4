package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/client"
	"github.com/concord/concord/internal/core/fault"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func predictCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "predict MODEL DATA...",
		Short: "Label new items with the model of an earlier cluster or stability job",
		Long: `Prepares the items as the model's own were prepared, matching columns by name, and
prints id,cluster,confidence,novelty for each. An item with a novelty above 1 is an outlier.
MODEL is a model.pb, the directory of a result or, on a server, the id of the job that made it,
the id of an uploaded model, or a stream, whose current model then labels the items without taking them.`,
		Example: `  concord cluster examples/plants.csv -k 3 --out result
  concord predict result/model.pb examples/plants.csv`,
		Args: cobra.MinimumNArgs(1),
	}
	spec := &concordv1.JobSpec{Kind: &concordv1.JobSpec_Predict{Predict: &concordv1.PredictOptions{}}}
	newJobCommand(command, spec, func(j *jobCommand) {
		j.Flags().BoolVar(&spec.GetPredict().Center, "center", false, "centre the items on their own mean, for a cohort from another platform that has the usual mix of clusters")
		j.before = func(args []string) error {
			j.model, j.data.paths = args[0], args[1:]
			if len(args) == 2 && filepath.Ext(args[1]) == ".pb" && filepath.Ext(j.model) != ".pb" {
				return fault.Invalidf("the model comes first: concord predict %s %s", args[1], args[0])
			}
			return nil
		}
		j.onServer = j.predictOnServer
	})
	hidePreparation(command) // the model brings its own
	return command
}

// predictOnServer labels a small file in one call, and takes a model that is no file for the server's.
func (j *jobCommand) predictOnServer(ctx context.Context, c *client.Client, bar *progressBar) error {
	if _, err := os.Stat(j.model); err != nil && filepath.Ext(j.model) != ".pb" && filepath.Base(j.model) == j.model {
		model, err := c.Models.GetModel(ctx, &concordv1.GetModelRequest{Model: j.model})
		switch {
		case status.Code(err) == codes.Unimplemented: // an older server
		case status.Code(err) == codes.NotFound && !isModelID(j.model):
			return fault.Invalidf("the model %q is neither a file nor one of your streams", j.model)
		case err != nil:
			return err
		}
		j.reading.UsualID, j.reading.Needed = model.GetIdColumn(), model.GetColumns()
		if strings.HasPrefix(model.GetModel().GetId(), "stream-") {
			return j.predictByStream(ctx, c, model, bar)
		}
	}
	request, err := j.request(ctx, bar)
	if err != nil {
		return err
	}
	result, err := c.ComputeSmall(ctx, &request)
	if err != nil {
		return err
	}
	if result == nil {
		return j.submit(ctx, c, request, bar)
	}
	bar.clear()
	return j.deliverLabels(ctx, result.Summary, heldLabels{result.Labels}, request.Data)
}

func (j *jobCommand) predictByStream(ctx context.Context, c *client.Client, model *concordv1.GetModelResponse, bar *progressBar) error {
	if proto.Size(j.spec.GetPreparation()) > 0 {
		return fault.Invalidf("predict takes no options that choose or prepare columns: the stream prepares new data as it does its own")
	}
	if j.spec.GetPredict().GetCenter() {
		return fault.Invalidf("--center needs the model of a job, and %s is a stream", j.model)
	}
	table, err := j.open(ctx, j.data, bar)
	if err != nil {
		return err
	}
	var all heldLabels
	summary := &concordv1.PredictSummary{K: model.GetK()}
	err = c.Predict(ctx, model.GetModel().GetId(), table, func(response *concordv1.PredictResponse) error {
		all = append(all, response.GetLabels())
		countLabels(summary, response.GetLabels())
		return nil
	})
	if err != nil {
		return err
	}
	bar.clear()
	return j.deliverLabels(ctx, &concordv1.Summary{Kind: &concordv1.Summary_Predict{Predict: summary}}, all, table)
}

func countLabels(summary *concordv1.PredictSummary, labels *concordv1.Labels) {
	for i, cluster := range labels.GetClusters() {
		summary.Items++
		if cluster == 0 {
			summary.Unlabelled++
			continue
		}
		for len(summary.GetSizes()) < int(cluster) {
			summary.Sizes = append(summary.Sizes, 0)
		}
		summary.Sizes[cluster-1]++
		if labels.GetNovelties()[i] > 1 {
			summary.Outliers++
		}
	}
}

func (j *jobCommand) deliverLabels(ctx context.Context, summary *concordv1.Summary, labels heldLabels, data client.Table) error {
	return j.delivery.deliver(ctx, labels, &concordv1.Job{Summary: summary, TextIds: data.Schema().TextIDs, Outputs: []*concordv1.OutputInfo{{Name: "labels"}}})
}

// heldLabels is the one output of a prediction, in memory.
type heldLabels []*concordv1.Labels

// Read implements outputReader.
func (h heldLabels) Read(_ context.Context, _, _ string, handle func(*concordv1.ResultChunk) error) error {
	for _, labels := range h {
		if err := handle(&concordv1.ResultChunk{Content: &concordv1.ResultChunk_Labels{Labels: labels}}); err != nil {
			return err
		}
	}
	return nil
}
