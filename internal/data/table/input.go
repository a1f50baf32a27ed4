package table

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/concord/concord/internal/core/fault"
)

// input is the bytes of one file, unpacked.
type input struct {
	*bufio.Reader
	path string
	file *os.File // nil unless the bytes are those of a regular file
	size int64    // of file
}

const peekBytes = 4096

// openInput opens a path, or standard input for "-". The table closes it.
func (t *Table) openInput(path string, options Options) (*input, error) {
	in := &input{path: path}
	source := options.Stdin
	if source == nil {
		source = os.Stdin
	}
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, pathError(err)
		}
		t.closers = append(t.closers, file.Close)
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			in.file, in.size = file, info.Size()
		}
		source = file
	}
	packed := &countingReader{Reader: source}
	in.Reader = bufio.NewReaderSize(packed, peekBytes)
	unpacked, err := t.unpack(in.Reader, in.head(options.Live))
	if err != nil {
		return nil, damagedError(err)
	}
	if unpacked != nil {
		in.Reader, in.file = bufio.NewReaderSize(&guardedReader{Reader: unpacked, packed: packed}, peekBytes), nil
	}
	return in, nil
}

// unpack returns nil if the bytes are not compressed.
func (t *Table) unpack(r io.Reader, head string) (io.Reader, error) {
	switch {
	case strings.HasPrefix(head, "\x1f\x8b"):
		return gzip.NewReader(r)
	case strings.HasPrefix(head, "BZh") && strings.Index(head, "1AY&SY") == 4:
		return bzip2.NewReader(r), nil
	case strings.HasPrefix(head, "\x28\xb5\x2f\xfd"):
		return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
	}
	return nil, nil
}

// head returns the first bytes without consuming them; if live, only those that have arrived.
func (in *input) head(live bool) string {
	n := peekBytes
	if live {
		_, _ = in.Peek(1) // an error comes again with the first read
		n = in.Buffered()
	}
	head, _ := in.Peek(n)
	return string(head)
}

// decodeText removes a byte-order mark and decodes as it says, and turns the
// lone carriage returns of old Macintosh files into line feeds.
func (in *input) decodeText(live bool) {
	if head := in.head(live); strings.HasPrefix(head, "\xef\xbb\xbf") {
		_, _ = in.Discard(3) // they are buffered
	} else if strings.HasPrefix(head, "\xff\xfe") || strings.HasPrefix(head, "\xfe\xff") {
		in.Reader = bufio.NewReaderSize(transform.NewReader(in.Reader, unicode.BOMOverride(encoding.Nop.NewDecoder())), peekBytes)
	}
	if head := strings.TrimRight(in.head(live), "\r"); strings.Contains(head, "\r") && !strings.Contains(head, "\n") {
		in.Reader = bufio.NewReaderSize(returnsAsFeeds{in.Reader}, peekBytes)
	}
}

func ownText(cell string) string { return strings.Clone(cleanText(cell)) }

// cleanText returns a cell as valid UTF-8, which a message requires, and
// without the apostrophe that keeps a spreadsheet from running it as a formula.
func cleanText(cell string) string {
	if len(cell) > 2 && cell[0] == '\'' && strings.ContainsAny(cell[1:2], "=@+-") {
		cell = cell[1:]
	}
	if !utf8.ValidString(cell) {
		cell, _ = charmap.Windows1252.NewDecoder().String(cell) // every byte decodes
	}
	return cell
}

// whole returns the input for formats that are read out of order.
func (in *input) whole() (io.ReaderAt, int64, error) {
	if in.file != nil {
		return in.file, in.size, nil
	}
	data, err := io.ReadAll(in)
	return bytes.NewReader(data), int64(len(data)), err
}

// extension returns a path's suffix, in lower case and without that of its compression.
func extension(path string) string {
	path = strings.ToLower(path)
	for _, packing := range []string{".gz", ".zst", ".bz2"} {
		path = strings.TrimSuffix(path, packing)
	}
	return filepath.Ext(path)
}

// pathError marks a failure to open as the user's to mend, and leaves out the path.
func pathError(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fault.Invalidf("%w", err)
}

func damagedError(err error) error {
	if fault.IsInput(err) {
		return err
	}
	return fault.Invalidf("the file is damaged or cut short: %s", err.Error())
}

// recoverDamage turns the panics that a library raises at a damaged file into an error.
func recoverDamage(err *error) {
	if p := recover(); p != nil {
		*err = damagedError(fmt.Errorf("%v", p))
	}
}

type countingReader struct {
	io.Reader
	count int64
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.count += int64(n)
	return n, err
}

// guardedReader unpacks, and stops at a bomb.
type guardedReader struct {
	io.Reader
	packed *countingReader
	count  int64
}

func (r *guardedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.count += int64(n)
	if err != nil && !errors.Is(err, io.EOF) {
		return n, damagedError(err)
	}
	if bomb := checkExpansion(r.packed.count, r.count); bomb != nil {
		return 0, bomb
	}
	return n, err
}

type returnsAsFeeds struct{ io.Reader }

func (r returnsAsFeeds) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for i, b := range p[:n] {
		if b == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}

// generatedReader reads what generate appends to an empty buffer, call after call.
type generatedReader struct {
	generate func(dst []byte) ([]byte, error)
	buffer   []byte
	read     int
}

func (r *generatedReader) Read(p []byte) (int, error) {
	for r.read == len(r.buffer) {
		next, err := r.generate(r.buffer[:0])
		if err != nil {
			return 0, err
		}
		r.buffer, r.read = next, 0
	}
	n := copy(p, r.buffer[r.read:])
	r.read += n
	return n, nil
}
