//go:build unix

package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/concord/concord/internal/testenv"
)

// givenToBlocks is what a page's Go blocks may use without declaring it.
const givenToBlocks = `
import (
	"context"
	"crypto/tls"
	"fmt"
	"math"

	"github.com/concord/concord/client"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

var (
	ctx    context.Context
	c      *client.Client
	token  string
	config *tls.Config
	points [][]float64
	values []float32
)
`

// TestGoBlocksCompile checks the types of each go block of the docs, as the body of a function.
func TestGoBlocksCompile(t *testing.T) {
	if testing.Short() {
		t.Skip("only drives other processes")
	}
	t.Parallel()
	files, checked := token.NewFileSet(), 0
	packages := compiledPackages(t, files)
	for _, page := range pages() {
		for _, block := range blocks(t, page, "go") {
			checked++
			if err := checkBlock(files, packages, block); err != nil {
				t.Errorf("%s: %v\n%s", filepath.Base(page), err, block)
			}
		}
	}
	if checked == 0 {
		t.Error("found no block")
	}
}

// checkBlock allows what is declared and not used, for a block is only a part of a program.
func checkBlock(files *token.FileSet, packages types.Importer, block string) error {
	imports := regexp.MustCompile(`(?s)^import \(.*?\)`).FindString(block)
	own := strings.Replace(imports, `"github.com/concord/concord/client"`, "", 1)
	source := fmt.Sprintf("package docs\n%s\n%s\nfunc _() error {\n%s\nreturn nil\n}", own, givenToBlocks, block[len(imports):])
	file, err := parser.ParseFile(files, "", source, 0)
	if err != nil {
		return err
	}
	config := types.Config{Importer: packages, Error: func(found error) {
		if text := found.Error(); !strings.Contains(text, "and not used") {
			err = errors.Join(err, found)
		}
	}}
	_, _ = config.Check("docs", files, []*ast.File{file}, nil) // its error is the first of those above
	return err
}

// compiledPackages finds the client, and all that it imports, in Go's build cache.
func compiledPackages(t *testing.T, files *token.FileSet) types.Importer {
	list := exec.CommandContext(t.Context(), "go", "list", "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}", "./client/embedded")
	list.Dir, list.Stderr = testenv.Root(), t.Output()
	text, err := list.Output()
	noError(t, err)
	exports := map[string]string{}
	for line := range strings.Lines(string(text)) {
		path, export, _ := strings.Cut(strings.TrimSpace(line), " ")
		exports[path] = export
	}
	return importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
}
