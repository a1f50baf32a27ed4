package server

import (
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
	term, _ := node.node.coordinator.Term()
	takeAll := func() (_ func(), granted bool) {
		var release func()
		term.Peek(func(v coordinator.View) { release = v.Scheduler().Reserve(1<<60, func() { granted = true }) })
		return func() { term.Peek(func(coordinator.View) { release() }) }, granted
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
