package scan

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"unsafe"

	"github.com/concord/concord/internal/core/fault"
)

// LineEnd returns where the line after that of s[i] starts.
func LineEnd(s string, i int) int {
	if feed := strings.IndexByte(s[i:], '\n'); feed >= 0 {
		return i + feed + 1
	}
	return len(s)
}

// Lines is a window on text that knows the number of its first line.
type Lines struct {
	source io.Reader
	Live   bool // never wait for more than one read
	Buffer []byte
	Number int // of the first line in buffer, from 1
	Ended  bool
}

func NewLines(source io.Reader, live bool) *Lines {
	return &Lines{source: source, Live: live, Number: 1}
}

// Text is the window, without a copy.
func (l *Lines) Text() string { return AsString(l.Buffer) }

// AsString returns b without a copy, so b must not change while the string is in use.
func AsString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Fill reads until the window holds size bytes or the text has ended.
func (l *Lines) Fill(size int) error {
	for !l.Ended && len(l.Buffer) < size {
		l.Buffer = slices.Grow(l.Buffer, min(size-len(l.Buffer), max(len(l.Buffer), 32<<10)))
		n, err := l.source.Read(l.Buffer[len(l.Buffer):min(size, cap(l.Buffer))])
		l.Buffer = l.Buffer[:len(l.Buffer)+n]
		if l.Ended = errors.Is(err, io.EOF); err != nil && !l.Ended {
			return err
		}
		if l.Live && n > 0 {
			break
		}
	}
	return nil
}

// Grow widens a window that holds too few lines.
func (l *Lines) Grow() error {
	if len(l.Buffer) >= maxLineBytes {
		return fault.TooLargef("the lines from row %d on are too long: the limit is %d MiB", l.Number, maxLineBytes>>20)
	}
	return l.Fill(min(max(2*len(l.Buffer), 32<<10), maxLineBytes))
}

// Drop moves the window's start past n bytes.
func (l *Lines) Drop(n int) {
	l.Number += bytes.Count(l.Buffer[:n], []byte{'\n'})
	l.Buffer = l.Buffer[n:]
}

// Line returns the next line, without blanks at its end, or io.EOF.
func (l *Lines) Line() (string, error) {
	for !l.Ended && bytes.IndexByte(l.Buffer, '\n') < 0 {
		if err := l.Grow(); err != nil {
			return "", err
		}
	}
	if len(l.Buffer) == 0 {
		return "", io.EOF
	}
	line := l.Text()[:LineEnd(l.Text(), 0)]
	l.Drop(len(line))
	return strings.TrimRight(line, " \r\n"), nil
}

// NonBlankLine is line for the next line that is neither blank nor starts with comment.
func (l *Lines) NonBlankLine(comment string) (string, error) {
	for {
		line, err := l.Line()
		if line = strings.TrimSpace(line); err != nil || line != "" && (comment == "" || !strings.HasPrefix(line, comment)) {
			return line, err
		}
	}
}

// block hands over about size bytes of text, up to where cut says that it may
// be cut, with the number of its first line. The window moves into spare.
func (l *Lines) block(size int, spare []byte, cut func(text string) int) (block []byte, number int, err error) {
	if !l.Live {
		err = l.Fill(size)
	}
	n := cut(l.Text())
	for ; err == nil && n == 0 && !l.Ended; n = cut(l.Text()) {
		err = l.Grow()
	}
	if err != nil {
		return nil, 0, err
	}
	if l.Ended {
		n = len(l.Buffer)
	}
	if n == 0 {
		return nil, 0, io.EOF
	}
	block, number = l.Buffer[:n], l.Number
	l.Drop(n)
	l.Buffer = append(spare[:0], l.Buffer...)
	return block, number, nil
}
