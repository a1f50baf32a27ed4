package server

import (
	"bytes"
	"sync"
	"testing"

	"github.com/concord/concord/client"
	"github.com/concord/concord/coordinator"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func TestADerivedOutputWaitsForMemoryAndFreesIt(t *testing.T) {
	t.Parallel()
	ctx, node := t.Context(), must(Embed(0))(t)
	c := client.New(node)
	defer c.Close()
	spec := &concordv1.JobSpec{Kind: &concordv1.JobSpec_Pdist{Pdist: &concordv1.PdistOptions{}}}
	id := must(c.Start(ctx, client.Request{Spec: spec, Data: smallTable()}))(t).GetId()
	must(c.Wait(ctx, id, nil))(t)
	leader, _ := node.node.coordinator.Leader()
	takeAll := func() (_ func(), granted bool) {
		var release func()
		leader.Peek(func(v coordinator.View) { release = v.Scheduler().Reserve(1<<60, func() { granted = true }) })
		return func() { leader.Peek(func(coordinator.View) { release() }) }, granted
	}

	release, _ := takeAll()
	read, err := c.Jobs.ReadResult(ctx, &concordv1.ReadResultRequest{Job: id})
	check(t, err)
	if response := must(read.Recv())(t); response.GetChunk() != nil {
		t.Fatal("the distances were computed with no memory to spare")
	}
	release()
	if rest := must(drain(read, nil))(t); len(rest[len(rest)-1].GetChunk().GetNumbers().GetFloat64S()) != 3*8 {
		t.Errorf("got %v, want three distances", rest)
	}
	if _, granted := takeAll(); !granted {
		t.Error("the read has kept its memory")
	}
}

func TestUnreadResultsHoldUpNoJob(t *testing.T) {
	t.Parallel()
	const items = 1500 // whose distances make several chunks
	ctx, n := t.Context(), start(t, Config{Engine: realEngine, Memory: 256 << 20})
	c := n.client(t)
	pdist := &concordv1.JobSpec{Kind: &concordv1.JobSpec_Pdist{Pdist: &concordv1.PdistOptions{}}}
	id := must(c.Start(ctx, client.Request{Spec: pdist, Data: client.Matrix(noise(2*items), 2)}))(t).GetId()
	must(c.Wait(ctx, id, nil))(t)

	stalled, results := newGate(), make([][]byte, 1+8)
	var begun, ended sync.WaitGroup
	read := func(i int, pause func()) {
		err := c.Read(ctx, id, "", func(chunk *concordv1.ResultChunk) error {
			if results[i] == nil {
				pause()
			}
			results[i] = append(results[i], chunk.GetNumbers().GetFloat64S()...)
			return nil
		})
		if err != nil {
			t.Error(err)
		}
	}
	read(0, func() {})
	for i := 1; i < len(results); i++ {
		begun.Add(1)
		ended.Go(func() { read(i, func() { begun.Done(); stalled.pass(ctx) }) })
	}
	begun.Wait()
	other, _ := n.clientAs(t, "other", roleClient)
	small := must(other.Start(ctx, client.Request{Spec: pdist, Data: client.Matrix(noise(2*60), 2)}))(t).GetId()
	must(other.Wait(ctx, small, nil))(t)

	stalled.open()
	ended.Wait()
	for i, result := range results {
		if len(result) != 8*items*(items-1)/2 || !bytes.Equal(result, results[0]) {
			t.Errorf("reader %d got other distances, of %d bytes", i, len(result))
		}
	}
}
