package server

import (
	"errors"
	"io"
	"net"
	"testing"

	"github.com/concord/concord/internal/core/packed"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func TestAPlainCallNeedsTheTokenAndEndsWithItsSocket(t *testing.T) {
	t.Parallel()
	embedded := must(embed(Config{Engine: hashEngine, Token: "right"}, 0))(t)
	defer embedded.Close()
	n, listener := embedded.node, must(listenOnLoopback(t.Context()))(t)
	defer listener.Close()
	go n.servePlain(t.Context(), listener)
	dial := func(token string) *plainCall {
		conn := must(new(net.Dialer).DialContext(t.Context(), "tcp", listener.Addr().String()))(t)
		t.Cleanup(func() { _ = conn.Close() })
		must(io.WriteString(conn, token))(t)
		return newPlainCall(conn)
	}
	response := new(concordv1.RunResponse)
	if _, err := dial("wrong").receive(response); !errors.Is(err, io.EOF) {
		t.Errorf("a wrong token got %v", err)
	}

	p, table := dial("right"), &concordv1.Table{Schema: &concordv1.Schema{Columns: []*concordv1.Column{{}}}}
	check(t, p.send(&concordv1.RunRequest{Spec: endless.Spec(), Table: table}, nil, 0))
	check(t, p.send(&concordv1.Rows{Count: 1}, packed.Bytes([]float64{1}), 8))
	check(t, p.send(nil, nil, 0))
	if must(p.receive(response))(t); response.GetProgress() == nil {
		t.Fatalf("the first response is %v", response)
	}
	check(t, p.conn.Close())
	eventually(t, "the call ends", func() bool { return n.runs.enter(administrator.name, 1) })
}
