package main

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/concord/concord/client"
)

func init() {
	register("client/tiny", func(b *bench) {
		rng, values := rand.New(rand.NewPCG(1, 1)), make([]float64, 60*4)
		for i := range values {
			values[i] = float64(i/4%3*8) + rng.NormFloat64()
		}
		b.serve(func(c *client.Client) {
			seconds := make([]float64, 21)
			for i := range seconds {
				start := time.Now()
				_, err := c.Cluster(b.ctx, client.Matrix(values, 4), 3)
				seconds[i] = time.Since(start).Seconds()
				b.check(err)
			}
			slices.Sort(seconds)
			median := seconds[len(seconds)/2]
			b.report(cost{seconds: median}, "", cost{}, "60 items, from Go to a server on loopback")
			b.expect(median <= 0.01, "%.1f ms is over 10", 1000*median)
		})
	})
}
