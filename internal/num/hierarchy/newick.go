package hierarchy

import (
	"strconv"
	"strings"
	"unicode"
)

// Newick returns the tree in Newick's format. A branch's length is the difference
// between the heights of its ends.
func (t Tree) Newick(name func(leaf int) string) []byte {
	type step struct {
		node   int
		above  float64 // the parent's height
		closes bool    // whether the node's children are written
		then   byte
	}
	var text []byte
	n := t.Leaves()
	for stack := []step{{node: t.Root(), then: ';'}}; len(stack) > 0; {
		s := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if s.node < n {
			text = append(text, newickName(name(s.node))...)
		} else if merge := t[s.node-n]; !s.closes {
			text, s.closes = append(text, '('), true
			stack = append(stack, s, step{merge.Right, merge.Height, false, ')'}, step{merge.Left, merge.Height, false, ','})
			continue
		}
		if s.node != t.Root() {
			text = strconv.AppendFloat(append(text, ':'), s.above-t.Height(s.node), 'g', -1, 64)
		}
		text = append(text, s.then)
	}
	return append(text, '\n')
}

// newickName quotes a name that would otherwise be misread; a bare _ stands for a space.
func newickName(name string) string {
	special := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`()[]{}'":;,_=\`, r) }
	if name != "" && !strings.ContainsFunc(name, special) {
		return name
	}
	return "'" + strings.NewReplacer("'", "''", "\n", " ", "\r", " ").Replace(name) + "'"
}
