package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/concord/concord/client"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func init() {
	register("share/behind-eight", benchBehindEight)
	register("share/upgrade", benchUpgrade)
}

// benchBehindEight times one owner's small work on an idle server, and then while another owner has eight large jobs.
func benchBehindEight(b *bench) {
	small, large := b.workload("blobs20k.npy"), b.workload("blobs1m.npy")
	b.serveOn(1, func(admin *client.Client, nodes []served) {
		as := func(owner string, args ...string) []string {
			file := filepath.Join(b.scratch, owner+".token")
			return append(args, "--server", nodes[0].client.Servers[0], "--token-file", file)
		}
		options := nodes[0].client
		for _, owner := range []string{"batch", "quick"} {
			created, err := admin.Admin.CreateToken(b.ctx, &concordv1.CreateTokenRequest{Name: owner})
			b.check(err)
			b.check(os.WriteFile(filepath.Join(b.scratch, owner+".token"), []byte(created.GetSecret()), 0o600))
			options.Token = created.GetSecret()
		}
		quick, err := client.Connect(options)
		b.check(err)
		defer quick.Close()
		id := func(args []string) string { return strings.TrimSpace(b.execute(b.binary, args...).text(b)) }
		model := id(as("quick", "cluster", small, "-k", "10", "--detach"))
		_, err = quick.Wait(b.ctx, model, nil)
		b.check(err)
		values, file := b.fewItems()

		work := []struct {
			name  string
			times int
			bound float64
			do    func()
		}{
			{"a job", b.times, 3, func() { b.execute(b.binary, as("quick", "cluster", small, "-k", "10")...) }},
			{"concord predict", 21, 5, func() { b.execute(b.binary, as("quick", "predict", model, file)...) }},
			{"Predict", 51, 5, func() {
				b.check(quick.Predict(b.ctx, model, client.Rows(values), func(*concordv1.PredictResponse) error { return nil }))
			}},
		}
		var idle []float64
		for _, w := range work {
			idle = append(idle, medianSeconds(w.times, w.do))
		}
		dataset := id(as("batch", "datasets", "upload", large))
		for i, w := range work {
			var jobs []string
			for seed := range 8 {
				jobs = append(jobs, id(as("batch", "cluster", "--dataset", dataset, "--seed", strconv.Itoa(seed), "--detach")))
			}
			busy := medianSeconds(w.times, w.do)
			usage, err := admin.Admin.ListUsage(b.ctx, &concordv1.ListUsageRequest{})
			b.check(err)
			unfinished := usage.GetOwners()[0].GetRunningJobs()
			b.report(cost{seconds: busy}, "", cost{}, "%s: %.1f× its idle %.3g s; %d of the large jobs were still running", w.name, busy/idle[i], idle[i], unfinished)
			b.expect(unfinished > 0, "the large jobs ended before %s was timed", w.name)
			b.expect(busy <= w.bound*idle[i], "%s takes over %g× its idle time", w.name, w.bound)
			b.execute(b.binary, as("batch", append([]string{"jobs", "delete"}, jobs...)...)...)
		}
	})
}

// fewItems returns 100 items with the 16 features of blobs20k, and a file that holds them.
func (b *bench) fewItems() (rows [][]float64, file string) {
	var text strings.Builder
	for i := range 100 {
		var cells []string
		rows = append(rows, nil)
		for j := range 16 {
			rows[i] = append(rows[i], float64((i+1)*(j+1)%17)+0.5)
			cells = append(cells, strconv.FormatFloat(rows[i][j], 'f', 1, 64))
		}
		text.WriteString(strings.Join(cells, ",") + "\n")
	}
	file = filepath.Join(b.scratch, "few.csv")
	b.check(os.WriteFile(file, []byte(text.String()), 0o600))
	return rows, file
}

// medianSeconds times a call, with a pause before each so that they meet the other work at different moments.
func medianSeconds(times int, call func()) float64 {
	seconds := make([]float64, max(1, times))
	for i := range seconds {
		time.Sleep(23 * time.Millisecond)
		start := time.Now()
		call()
		seconds[i] = time.Since(start).Seconds()
	}
	slices.Sort(seconds)
	return seconds[len(seconds)/2]
}

// benchUpgrade runs the rolling upgrade of the integration tests, which builds the command from this tree.
func benchUpgrade(b *bench) {
	printed := b.execute("go", "test", "./integration", "-run", "^$", "-bench", "RollingUpgrade", "-benchtime", strconv.Itoa(max(1, b.times))+"x").text(b)
	figures := regexp.MustCompile(`([\d.]+) (\w+)-s\b`).FindAllStringSubmatch(printed, -1)
	b.expect(len(figures) > 0, "the benchmark printed no times")
	for _, figure := range figures {
		seconds, err := strconv.ParseFloat(figure[1], 64)
		b.check(err)
		b.report(cost{seconds: seconds}, "", cost{}, "the longest %s; no call failed", figure[2])
		b.expect(seconds <= 5, "a %s took over 5 s", figure[2])
	}
}
