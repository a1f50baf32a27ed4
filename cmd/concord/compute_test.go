package main

import (
	"reflect"
	"strings"
	"testing"

	"github.com/concord/concord/internal/data/dataset"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func TestOnlyTheNamedColumnsAreSent(t *testing.T) {
	j := &jobCommand{}
	j.reading.Stdin = strings.NewReader("id,secret,salary,x\na,p,100,1\nb,q,200,2\n")
	j.reading.prepare.Columns = []string{"x"}
	j.spec = &concordv1.JobSpec{Preparation: j.reading.preparation()}
	j.data = input{paths: []string{"-"}, reading: &j.reading}
	request, err := j.request(t.Context(), new(progressBar))
	if err != nil {
		t.Fatal(err)
	}
	if got := request.Data.Schema().Columns; !reflect.DeepEqual(got, []dataset.Column{{Name: "x", Number: 4}}) {
		t.Errorf("the columns are %+v", got)
	}
	if got, err := request.Data.Next(); !reflect.DeepEqual(got, &dataset.Chunk{Rows: 2, IDs: []string{"a", "b"}, Float64: []float64{1, 2}}) {
		t.Errorf("the rows are %+v (%v)", got, err)
	}
}
