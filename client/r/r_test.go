// Package r_test checks, installs and runs the R package against the command of this tree.
package r_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/concord/concord/internal/testenv"
)

// session runs programs in a directory outside the checkout, with a library of its own and no repository.
type session struct {
	*testing.T
	dir, library string
}

func newSession(t *testing.T, packages ...string) session {
	t.Helper()
	if testing.Short() {
		t.Skip("only drives other processes")
	}
	t.Parallel()
	for _, name := range append(packages, "jsonlite") {
		probe := exec.CommandContext(t.Context(), testenv.Program(t, "Rscript"), "-e", "find.package(commandArgs(TRUE))", name)
		if probe.Run() != nil {
			testenv.Missing(t, "the R package "+name)
		}
	}
	s := session{t, t.TempDir(), t.TempDir()}
	s.write("repository/src/contrib/PACKAGES", "")
	s.write("profile.R", `options(repos = c(CRAN = paste0("file://", dirname(Sys.getenv("R_PROFILE_USER")), "/repository")))`+"\n")
	s.copy("r", "client/r")
	return s
}

func (s session) write(name, content string) {
	s.Helper()
	path := filepath.Join(s.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		s.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		s.Fatal(err)
	}
}

// copy also tells Go's cache of results which files the test depends on.
func (s session) copy(name, folder string) {
	s.Helper()
	if err := os.CopyFS(filepath.Join(s.dir, name), os.DirFS(testenv.Root(folder))); err != nil {
		s.Fatal(err)
	}
}

func (s session) run(program string, args ...string) string {
	s.Helper()
	command := exec.CommandContext(s.Context(), testenv.Program(s, program), args...)
	command.Dir = s.dir
	command.Env = append(command.Environ(), "CONCORD_SERVER=", "CONCORD_BINARY="+testenv.Concord(s), "LANGUAGE=en",
		"R_LIBS="+s.library, "R_PROFILE_USER="+filepath.Join(s.dir, "profile.R"), "_R_CHECK_TESTS_NLINES_=0")
	output, err := command.CombinedOutput()
	if err != nil {
		s.Fatalf("%s: %v\n%s", command, err, output)
	}
	return string(output)
}

// build returns the path of the package's archive.
func (s session) build() string {
	s.Helper()
	s.run("R", "CMD", "build", "r")
	archives, _ := filepath.Glob(filepath.Join(s.dir, "concord_*.tar.gz"))
	if len(archives) != 1 {
		s.Fatalf("R CMD build made %v", archives)
	}
	return archives[0]
}

// runPage runs a page's blocks of R, and looks in the output, in order, for the lines that start with #>.
func (s session) runPage(page string) {
	s.Helper()
	text, err := os.ReadFile(testenv.Root(page))
	if err != nil {
		s.Fatal(err)
	}
	var script string
	for _, block := range regexp.MustCompile("(?ms)^```r\n(.*?)^```").FindAllSubmatch(text, -1) {
		script += string(block[1])
	}
	s.write("page.R", script)
	output := s.run("Rscript", "page.R")
	rest, shown := output, regexp.MustCompile(`(?m)^#> (.*)`).FindAllStringSubmatch(script, -1)
	if len(shown) == 0 {
		s.Fatalf("%s shows no output", page)
	}
	for _, line := range shown {
		found := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(line[1]) + ` *$`).FindStringIndex(rest)
		if found == nil {
			s.Fatalf("%s shows %q, but prints\n%s", page, line[1], output)
		}
		rest = rest[found[1]:]
	}
}

// TestCheck runs the package's own tests and examples too. The project has no licence yet, which is the one warning.
func TestCheck(t *testing.T) {
	s := newSession(t, "tinytest", "Matrix", "Biobase", "SummarizedExperiment")
	log := s.run("R", "CMD", "check", "--no-manual", s.build())
	const licence = "WARNING\nNon-standard license specification:\n  Not yet chosen\nStandardizable: FALSE\n* "
	if !strings.Contains(log, licence) || !strings.Contains(log, "\nStatus: 1 WARNING\n") {
		t.Error(log)
	}
}

func TestTheGuideRunsFromAnArchive(t *testing.T) {
	s := newSession(t)
	s.run("R", "CMD", "INSTALL", s.build())
	s.copy("examples", "examples")
	s.run("Rscript", "examples/r/make_tumours.R")
	s.runPage("docs/guides/tumour-subtypes.md")
}

func TestTheManualRunsFromAGitURL(t *testing.T) {
	s := newSession(t, "remotes")
	s.copy("origin/client/r", "client/r")
	s.run("git", "-C", "origin", "init")
	s.run("git", "-C", "origin", "add", ".")
	s.run("git", "-C", "origin", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-m", "Add the package")
	s.run("Rscript", "-e", `remotes::install_git(paste0("file://", getwd(), "/origin"), subdir = "client/r", upgrade = "never")`)
	s.copy("examples", "examples")
	s.runPage("docs/r.md")
}
