package client_test

import (
	"context"
	"fmt"
	"log"

	"github.com/concord/concord/client"
	"github.com/concord/concord/client/embedded"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func Example() {
	c, err := embedded.Start() // or client.Connect, for a server
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()

	points := [][]float64{{1, 1}, {1, 2}, {2, 1}, {2, 2}, {9, 9}, {9, 8}, {8, 9}}
	result, err := c.Cluster(context.Background(), client.Rows(points), 2)
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(result.Labels.GetClusters())
	// Output: [1 1 1 1 2 2 2]
}

// Any kind of job is a spec and a table.
func ExampleClient_Compute() {
	c, err := embedded.Start()
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()

	result, err := c.Compute(context.Background(), client.Request{
		Spec: &concordv1.JobSpec{Kind: &concordv1.JobSpec_Pdist{Pdist: &concordv1.PdistOptions{Metric: "cityblock"}}},
		Data: client.Matrix([]float32{0, 0, 3, 4, 10, 0}, 2),
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(result.Values)
	// Output: [7 10 11]
}
