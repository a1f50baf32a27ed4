package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/concord/concord/internal/core/fault"
	"github.com/concord/concord/internal/render/output"
	nodev1 "github.com/concord/concord/proto/concord/node/v1"
)

// modelPath lets a result's directory stand for its model.
func modelPath(name string) string {
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return filepath.Join(name, output.FileName("model"))
	}
	return name
}

func isModelID(name string) bool {
	return filepath.Ext(name) == "" && (strings.HasPrefix(name, "job-") || strings.HasPrefix(name, "model-"))
}

// checkModel refuses the id of a job or model if there is no server to have it.
func (c *connectionFlags) checkModel(name string) error {
	if _, err := os.Stat(name); err != nil && isModelID(name) && c.server == "" {
		return fault.Invalidf("the model %q is no file; if it is on a server, give --server HOST:PORT or set CONCORD_SERVER", name)
	}
	return nil
}

// openModel returns the bytes of a model file, or else the id of a server's job or
// model. The data's ids are then sought where the model's items had them.
func (r *readingFlags) openModel(name string) (file []byte, id string, err error) {
	switch _, err := os.Stat(name); {
	case name == "":
		return nil, "", nil
	case err != nil && isModelID(name):
		return nil, name, nil
	case err != nil && strings.Contains(name, "://"):
		return nil, "", fault.Invalidf("the model %s must be on this machine's disk: download it first", name)
	}
	file, err = os.ReadFile(modelPath(name))
	if _, absent := os.Stat(filepath.Join(filepath.Dir(modelPath(name)), "summary.json")); errors.Is(err, fs.ErrNotExist) && absent == nil && filepath.Base(modelPath(name)) == "model.pb" {
		return nil, "", fault.Invalidf("the model: %w; a job writes none with --with, or with a --base other than kmeans", err)
	}
	if err != nil {
		return nil, "", fault.Invalidf("the model: %w", err)
	}
	var model nodev1.Model
	if proto.Unmarshal(file, &model) == nil { // a bad file is the job's to refuse
		r.UsualID = model.GetRecipe().GetIdName()
		for _, column := range slices.Concat(model.GetRecipe().GetNumbers(), model.GetRecipe().GetCategories()) {
			r.Needed = append(r.Needed, column.GetName())
		}
		r.Needed = append(r.Needed, model.GetRecipe().GetBatches().GetColumn().GetName())
	}
	return file, "", nil
}
