package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	concordv1 "github.com/concord/concord/proto/concord/v1"
)

// progressBar is one line on standard error, drawn only on a terminal.
type progressBar struct {
	columns int // 0 off a terminal
	started time.Time
	drawn   time.Time
	length  int    // of the line on the screen
	waiting string // the last reason to wait that was logged
}

func newProgressBar() *progressBar {
	bar := &progressBar{started: time.Now(), drawn: time.Now()}
	if fd := int(os.Stderr.Fd()); term.IsTerminal(fd) {
		if bar.columns, _, _ = term.GetSize(fd); bar.columns <= 0 {
			bar.columns = 80
		}
	}
	return bar
}

func (b *progressBar) reading(rows int) { b.draw(fmt.Sprintf("reading  %d rows", rows)) }

func (b *progressBar) job(progress *concordv1.Progress) {
	const cells = 24
	if reason := progress.GetWaiting(); reason != "" {
		b.draw("waiting: " + reason)
		// In a log, too, a job that stands still says why.
		if b.columns == 0 && reason != b.waiting && time.Since(b.started) > 2*time.Second {
			b.waiting = reason
			b.note("waiting: " + reason)
		}
		return
	}
	done, tasks := int(progress.GetTasksDone()), max(1, int(progress.GetTasks()))
	filled := min(cells, cells*done/tasks)
	b.draw(fmt.Sprintf("%-10s [%-*s] %3d%%", progress.GetStage(), cells, strings.Repeat("=", filled), 100*done/tasks))
}

// draw shows text, at most ten times a second: a quick job shows nothing.
func (b *progressBar) draw(text string) {
	if b.columns == 0 || time.Since(b.drawn) < 100*time.Millisecond {
		return
	}
	text = fmt.Sprintf("%s  %s", text, time.Since(b.started).Truncate(time.Second))
	text = text[:min(len(text), b.columns-1)]
	fmt.Fprintf(os.Stderr, "\r%-*s", b.length, text)
	b.drawn, b.length = time.Now(), len(text)
}

// note prints lines that stay.
func (b *progressBar) note(lines ...string) {
	b.clear()
	for _, line := range lines {
		fmt.Fprintln(os.Stderr, printable(line))
	}
}

func (b *progressBar) clear() {
	if b.length > 0 {
		fmt.Fprintf(os.Stderr, "\r%*s\r", b.length, "")
		b.length = 0
	}
}
