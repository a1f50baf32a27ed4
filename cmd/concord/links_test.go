package main

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/concord/concord/internal/testenv"
)

var (
	fencedCode       = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	inlineCode       = regexp.MustCompile("`[^`\n]*`")
	markdownLink     = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	markdownHeading  = regexp.MustCompile(`(?m)^#+ +(.+)`)
	droppedInAnchors = regexp.MustCompile(`[^\pL\pN _-]`)
)

// TestRelativeLinksResolve checks that each link in a tracked page leads to a file, and to a heading if it names one.
func TestRelativeLinksResolve(t *testing.T) {
	list := exec.CommandContext(t.Context(), testenv.Program(t, "git"), "-C", testenv.Root(), "ls-files", "*.md")
	tracked, err := list.Output()
	if err != nil {
		testenv.Missing(t, "a git checkout")
	}
	for page := range strings.FieldsSeq(string(tracked)) {
		prose := inlineCode.ReplaceAllString(readProse(t, page), "")
		for _, link := range markdownLink.FindAllStringSubmatch(prose, -1) {
			if strings.Contains(link[1], "://") {
				continue
			}
			file, anchor, _ := strings.Cut(link[1], "#")
			target := page
			if file != "" {
				target = path.Join(path.Dir(page), file)
			}
			if _, err := os.Stat(testenv.Root(target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, target)
			} else if anchor != "" && !anchorsOf(readProse(t, target))[anchor] {
				t.Errorf("%s links to #%s, which is no heading of %s", page, anchor, target)
			}
		}
	}
}

// readProse returns a page without its blocks of code.
func readProse(t *testing.T, page string) string {
	t.Helper()
	text, err := os.ReadFile(testenv.Root(page))
	if err != nil {
		t.Fatal(err)
	}
	return fencedCode.ReplaceAllString(string(text), "")
}

// anchorsOf names the headings as GitHub does: in lower case, without punctuation, with hyphens for spaces, and numbered if they repeat.
func anchorsOf(prose string) map[string]bool {
	anchors := map[string]bool{}
	for _, heading := range markdownHeading.FindAllStringSubmatch(prose, -1) {
		name := strings.ReplaceAll(droppedInAnchors.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-")
		anchor := name
		for repeat := 1; anchors[anchor]; repeat++ {
			anchor = fmt.Sprint(name, "-", repeat)
		}
		anchors[anchor] = true
	}
	return anchors
}
