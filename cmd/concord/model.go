package main

import (
	"os"
	"path/filepath"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/fault"
	"github.com/concord/concord/internal/output"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// openModel returns the bytes of a model.pb, which a result's directory may stand for, or else
// the id of a server's job or model. The data's ids are then sought where the model's items had them.
func (r *readingFlags) openModel(name string) (file []byte, id string, err error) {
	switch info, err := os.Stat(name); {
	case name == "":
		return nil, "", nil
	case err != nil && filepath.Ext(name) == "" && (strings.HasPrefix(name, "job-") || strings.HasPrefix(name, "model-")):
		return nil, name, nil
	case err == nil && info.IsDir():
		name = filepath.Join(name, output.FileName("model"))
	}
	if file, err = os.ReadFile(name); err != nil {
		return nil, "", fault.Invalidf("the model: %w", err)
	}
	var model nodev1.Model
	if proto.Unmarshal(file, &model) == nil { // a bad file is the job's to refuse
		r.UsualID = model.GetRecipe().GetIdName()
	}
	return file, "", nil
}
