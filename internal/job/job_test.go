package job

import (
	"testing"

	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func TestEveryKindOfSpecIsDeclared(t *testing.T) {
	fields := (&concordv1.JobSpec{}).ProtoReflect().Descriptor().Oneofs().ByName("kind").Fields()
	for i := range fields.Len() {
		name := string(fields.Get(i).Name())
		if kind := kinds[name]; kind.Check == nil || kind.Plan == nil {
			t.Errorf("the kind %s lacks a check or a plan", name)
		}
	}
	if len(kinds) != fields.Len() {
		t.Errorf("there are %d kinds for %d fields", len(kinds), fields.Len())
	}
}
