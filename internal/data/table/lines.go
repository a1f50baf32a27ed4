package table

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"unsafe"

	"github.com/concord/concord/internal/core/fault"
)

// lines is a window on text that knows the number of its first line.
type lines struct {
	source io.Reader
	live   bool // never wait for more than one read
	buffer []byte
	number int // of the first line in buffer, from 1
	ended  bool
}

func newLines(source io.Reader, live bool) *lines {
	return &lines{source: source, live: live, number: 1}
}

// text is the window, without a copy.
func (l *lines) text() string { return view(l.buffer) }

func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// fill reads until the window holds size bytes or the text has ended.
func (l *lines) fill(size int) error {
	for !l.ended && len(l.buffer) < size {
		l.buffer = slices.Grow(l.buffer, min(size-len(l.buffer), max(len(l.buffer), 32<<10)))
		n, err := l.source.Read(l.buffer[len(l.buffer):min(size, cap(l.buffer))])
		l.buffer = l.buffer[:len(l.buffer)+n]
		if l.ended = errors.Is(err, io.EOF); err != nil && !l.ended {
			return err
		}
		if l.live && n > 0 {
			break
		}
	}
	return nil
}

// grow widens a window that holds too few lines.
func (l *lines) grow() error {
	if len(l.buffer) >= maxLineBytes {
		return fault.TooLargef("the lines from row %d on are too long: the limit is %d MiB", l.number, maxLineBytes>>20)
	}
	return l.fill(min(max(2*len(l.buffer), 32<<10), maxLineBytes))
}

// drop moves the window's start past n bytes.
func (l *lines) drop(n int) {
	l.number += bytes.Count(l.buffer[:n], []byte{'\n'})
	l.buffer = l.buffer[n:]
}

// line returns the next line, without blanks at its end, or io.EOF.
func (l *lines) line() (string, error) {
	for !l.ended && bytes.IndexByte(l.buffer, '\n') < 0 {
		if err := l.grow(); err != nil {
			return "", err
		}
	}
	if len(l.buffer) == 0 {
		return "", io.EOF
	}
	line := l.text()[:lineEnd(l.text(), 0)]
	l.drop(len(line))
	return strings.TrimRight(line, " \r\n"), nil
}

// filledLine is line for the next line that is neither blank nor starts with comment.
func (l *lines) filledLine(comment string) (string, error) {
	for {
		line, err := l.line()
		if line = strings.TrimSpace(line); err != nil || line != "" && (comment == "" || !strings.HasPrefix(line, comment)) {
			return line, err
		}
	}
}

// block hands over about size bytes of text, up to where cut says that it may
// be cut, with the number of its first line. The window moves into spare.
func (l *lines) block(size int, spare []byte, cut func(text string) int) (block []byte, number int, err error) {
	if !l.live {
		err = l.fill(size)
	}
	n := cut(l.text())
	for ; err == nil && n == 0 && !l.ended; n = cut(l.text()) {
		err = l.grow()
	}
	if err != nil {
		return nil, 0, err
	}
	if l.ended {
		n = len(l.buffer)
	}
	if n == 0 {
		return nil, 0, io.EOF
	}
	block, number = l.buffer[:n], l.number
	l.drop(n)
	l.buffer = append(spare[:0], l.buffer...)
	return block, number, nil
}
