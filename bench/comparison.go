package main

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// comparison is one job, done through each of Concord's interfaces and by its peers.
// Its inputs come from the workload in its name: the items x, their labels, a
// noisy guess of those, their condensed distances d, and a random tree z over them.
// Each side's time is the better of two runs, or its first if that takes over 2.5 s: the first
// often pays for memory that the machine has not touched for a while.
type comparison struct {
	name    string // COMMAND/WORKLOAD/…
	command string // arguments, with {x} for the path of x
	request string // what bench/caller takes
	python  string // an expression that peers/evaluate.py takes
	peers   []string
	fields  string // of the summary, if they are the result

	commandOnly bool
	tolerance   float64 // default 10⁻⁹
	lead        float64 // the least, over a peer that takes a second; default 2
	note        string
	copying     bool // whether a call does little but copy its data or result, and so needs no lead
	lean        bool // whether the command must also take no more memory
}

// called adds the calls from Go and Python.
func (c comparison) called() comparison { c.commandOnly = false; return c }

// copied adds calls that are little but copying.
func (c comparison) copied() comparison { c.copying = true; return c.called() }

func (c comparison) with(flags string) comparison { c.command += " " + flags; return c }

func (c comparison) withoutPeers() comparison { c.peers = nil; return c }

// boundBy is for a job in which both sides wait for the same part of the machine. Its row says so, and it need only keep up.
func (c comparison) boundBy(limit string) comparison {
	c.lead, c.note = 0.8, "; both are bound by "+limit
	return c
}

// frugal asks for a lead of 3×, in no more memory than the peer's.
func (c comparison) frugal() comparison { c.lead, c.lean = 3, true; return c }

func (c comparison) replace(word, by string) comparison {
	for _, text := range []*string{&c.name, &c.command, &c.request, &c.python} {
		*text = strings.ReplaceAll(*text, word, by)
	}
	for i, peer := range c.peers {
		c.peers[i] = strings.ReplaceAll(peer, word, by)
	}
	return c
}

// outcome is what one side spent and found.
type outcome struct {
	Seconds   float64   // with the data and the result in memory
	WithFiles float64   `json:"with_files"`
	Sample    []float64 // every Step-th value of the result
	Step      int
	peakMiB   float64
}

func (c comparison) run(b *bench) {
	workload := strings.Split(c.name, "/")[1]
	tiny, times := workload == "tall-60", min(max(1, b.times), 2)
	if tiny {
		times = 21 // of which the median counts
	}
	peer, best := "", outcome{}
	for i := 0; i < len(c.peers) && !b.alone; i++ {
		if theirs := b.evaluate(b.python, workload, c.peers[i], times, filepath.Join(b.scratch, "peer.npy")); peer == "" || theirs.Seconds < best.Seconds {
			peer, best = peerName(c.peers[i]), theirs
		}
	}
	judge := func(how string, ours outcome, theirs, tinyLimit float64) {
		b.report(cost{ours.Seconds, ours.peakMiB}, peer, cost{theirs, best.peakMiB}, "%s%s", how, c.note)
		lead := cmp.Or(c.lead, 2)
		excused := c.copying && how != "command"
		b.expect(excused || theirs < 1 || theirs >= lead*ours.Seconds, "%s: the lead is under %v×", how, lead)
		b.expect(!tiny || ours.Seconds <= tinyLimit, "%s: %.1f ms is over %.0f", how, 1000*ours.Seconds, 1000*tinyLimit)
		b.expect(peer == "" || c.agree(ours, best), "%s: the result is not the peer's", how)
	}
	if c.command != "" {
		ours := c.runCommand(b, workload, times)
		judge("command", ours, best.WithFiles, 0.05)
		b.expect(!c.lean || peer == "" || ours.peakMiB <= best.peakMiB, "the command takes more memory")
	}
	if c.request != "" && !c.commandOnly {
		args := append([]string{strconv.Itoa(times), c.fields}, b.withInputs(workload, c.request)...)
		judge("Go", b.outcome(b.program("caller"), args...), best.Seconds, 0.01)
	}
	if c.python != "" && !c.commandOnly {
		judge("Python", b.evaluate(cmp.Or(os.Getenv("CONCORD_CLIENT_PYTHON"), b.python), workload, c.python, times, ""), best.Seconds, 0.01)
	}
}

// agree compares two samples. Of trees it compares the heights, as ties leave the rest open.
func (c comparison) agree(ours, theirs outcome) bool {
	if len(ours.Sample) != len(theirs.Sample) || ours.Step != theirs.Step {
		return false
	}
	for i, value := range ours.Sample {
		counts := !strings.HasPrefix(c.name, "linkage/") || i*ours.Step%4 == 2
		if counts && !(math.Abs(value-theirs.Sample[i]) <= cmp.Or(c.tolerance, 1e-9)*max(1, math.Abs(value))) {
			return false
		}
	}
	return true
}

func peerName(expression string) string {
	switch {
	case strings.Contains(expression, "fastcluster"):
		return "fastcluster"
	case strings.HasPrefix(expression, "pdist") || strings.HasPrefix(expression, "hierarchy"):
		return "SciPy"
	default:
		return "scikit-learn"
	}
}

// runCommand has each run write a new file, as the peer does: replacing one makes the system flush it.
func (c comparison) runCommand(b *bench, workload string, times int) (ours outcome) {
	args, out := b.withInputs(workload, c.command), filepath.Join(b.scratch, "result.npy")
	if c.fields == "" {
		args = append(args, "-o", out)
	}
	var runs []process
	for spent := 0.0; len(runs) < times && spent < 2.5; spent += runs[len(runs)-1].seconds {
		b.check(os.RemoveAll(out))
		runs = append(runs, b.execute(b.binary, args...))
	}
	if c.fields == "" {
		ours = b.evaluate(b.python, workload, "np.load("+strconv.Quote(out)+", 'r')", 1, "")
		b.check(os.Remove(out))
	} else {
		var summary map[string]any
		runs[0].decode(b, &summary)
		for _, field := range strings.Fields(c.fields) {
			value, _ := summary[field].(float64)
			ours.Sample, ours.Step = append(ours.Sample, value), 1
		}
	}
	slices.SortFunc(runs, func(x, y process) int { return cmp.Compare(x.seconds, y.seconds) })
	ours.Seconds, ours.peakMiB = runs[(len(runs)-1)/2].seconds, runs[(len(runs)-1)/2].peakMiB
	return ours
}

func (b *bench) outcome(program string, args ...string) (o outcome) {
	run := b.execute(program, args...)
	run.decode(b, &o)
	o.peakMiB = run.peakMiB
	return o
}

// evaluate times a Python expression. If out is given, it also times saving the result there.
func (b *bench) evaluate(python, workload, expression string, times int, out string) outcome {
	args := []string{peerScript("evaluate.py"), b.binary, strconv.Itoa(times), expression, out}
	for _, match := range regexp.MustCompile(`[( =](x|labels|guess|d|z)\b`).FindAllStringSubmatch(expression, -1) {
		args = append(args, match[1]+"="+b.input(workload, match[1]))
	}
	defer os.RemoveAll(filepath.Join(b.scratch, "peer.npy"))
	return b.outcome(python, args...)
}

// withInputs splits words, and puts paths in place of {x} and the like.
func (b *bench) withInputs(workload, text string) []string {
	words := strings.Fields(text)
	for i := range words {
		words[i] = regexp.MustCompile(`\{\w+\}`).ReplaceAllStringFunc(words[i], func(name string) string { return b.input(workload, strings.Trim(name, "{}")) })
	}
	return words
}

// input returns the path of one of a workload's inputs, which it makes if need be.
func (b *bench) input(workload, name string) string {
	switch name {
	case "x":
		return b.data(workload)
	case "labels":
		return b.workload(workload + ".labels")
	}
	path := filepath.Join(b.scratch, workload+"-"+name+".npy")
	if _, err := os.Stat(path); err != nil {
		b.evaluate(b.python, workload, map[string]string{"d": "pdist(x)", "z": "random_tree(x)", "guess": "noisy(labels)"}[name], 1, path)
	}
	return path
}
