package scan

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

// Input is the bytes of one file, unpacked.
type Input struct {
	*bufio.Reader
	Path string
	File *os.File // nil unless the bytes are those of a regular file
	Size int64    // of file

	table *Table
}

const PeekBytes = 4096

// OpenInput opens a path, or standard input for "-". The table closes it.
func (t *Table) OpenInput(path string, options Options) (*Input, error) {
	in := &Input{Path: path, table: t}
	source := options.Stdin
	if source == nil {
		source = os.Stdin
	}
	if path != "-" {
		opened, err := options.StorageOf(path).Open(path)
		if err != nil {
			return nil, err
		}
		t.Closers = append(t.Closers, opened.Close)
		if file, ok := opened.(*os.File); ok {
			if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
				in.File, in.Size = file, info.Size()
			}
		}
		source = opened
	}
	packed := &CountingReader{Reader: source}
	in.Reader = bufio.NewReaderSize(packed, PeekBytes)
	unpacked, err := t.unpack(in.Reader, in.Head(options.Live))
	if err != nil {
		return nil, DamagedError(err)
	}
	if unpacked != nil {
		in.Reader, in.File = bufio.NewReaderSize(&GuardedReader{Reader: unpacked, Packed: packed}, PeekBytes), nil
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

// Head returns the first bytes without consuming them; if live, only those that have arrived.
func (in *Input) Head(live bool) string {
	n := PeekBytes
	if live {
		_, _ = in.Peek(1) // an error comes again with the first read
		n = in.Buffered()
	}
	head, _ := in.Peek(n)
	return string(head)
}

// DecodeText removes a byte-order mark and decodes as it says, and turns the
// lone carriage returns of old Macintosh files into line feeds.
func (in *Input) DecodeText(live bool) {
	if head := in.Head(live); strings.HasPrefix(head, "\xef\xbb\xbf") {
		_, _ = in.Discard(3) // they are buffered
	} else if strings.HasPrefix(head, "\xff\xfe") || strings.HasPrefix(head, "\xfe\xff") {
		in.Reader = bufio.NewReaderSize(transform.NewReader(in.Reader, unicode.BOMOverride(encoding.Nop.NewDecoder())), PeekBytes)
	}
	if head := strings.TrimRight(in.Head(live), "\r"); strings.Contains(head, "\r") && !strings.Contains(head, "\n") {
		in.Reader = bufio.NewReaderSize(returnsAsFeeds{in.Reader}, PeekBytes)
	}
}

// CloneText returns a cleaned copy of a cell, which outlives the buffer that it was read from.
func CloneText(cell string) string { return strings.Clone(CleanText(cell)) }

// CleanText returns a cell as valid UTF-8, which a message requires, and
// without the apostrophe that keeps a spreadsheet from running it as a formula.
func CleanText(cell string) string {
	if len(cell) > 2 && cell[0] == '\'' && strings.ContainsAny(cell[1:2], "=@+-") {
		cell = cell[1:]
	}
	if !utf8.ValidString(cell) {
		cell, _ = charmap.Windows1252.NewDecoder().String(cell) // every byte decodes
	}
	return cell
}

// Whole returns the input for formats that are read out of order.
func (in *Input) Whole() (io.ReaderAt, int64, error) {
	if in.File != nil {
		return in.File, in.Size, nil
	}
	if InS3(in.Path) {
		return in.spool()
	}
	data, err := io.ReadAll(in)
	return bytes.NewReader(data), int64(len(data)), err
}

// spool copies the input, which may be larger than memory, into a temporary file.
func (in *Input) spool() (io.ReaderAt, int64, error) {
	file, err := os.CreateTemp("", "concord-")
	if err != nil {
		return nil, 0, err
	}
	if os.Remove(file.Name()) != nil { // Windows keeps a file while it is open
		in.table.Closers = append(in.table.Closers, func() error { return os.Remove(file.Name()) })
	}
	in.table.Closers = append(in.table.Closers, file.Close)
	size, err := io.Copy(file, in)
	return file, size, err
}

// Extension returns a path's suffix, in lower case and without that of its compression.
func Extension(path string) string {
	path = strings.ToLower(path)
	for _, packing := range []string{".gz", ".zst", ".bz2"} {
		path = strings.TrimSuffix(path, packing)
	}
	return filepath.Ext(path)
}

// PathError marks a failure to open as the user's to mend, and leaves out the path.
func PathError(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fault.Invalidf("%w", err)
}

// DamagedError reports a library's error as bad input.
func DamagedError(err error) error {
	if fault.IsInput(err) {
		return err
	}
	return fault.Invalidf("the file is damaged or cut short: %s", err.Error())
}

// RecoverDamage turns the panics that a library raises at a damaged file into an error.
func RecoverDamage(err *error) {
	if p := recover(); p != nil {
		*err = DamagedError(fmt.Errorf("%v", p))
	}
}

type CountingReader struct {
	io.Reader
	Count int64
}

func (r *CountingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.Count += int64(n)
	return n, err
}

// GuardedReader unpacks, and stops at a bomb.
type GuardedReader struct {
	io.Reader
	Packed *CountingReader
	count  int64
}

func (r *GuardedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.count += int64(n)
	if err != nil && !errors.Is(err, io.EOF) {
		return n, DamagedError(err)
	}
	if bomb := CheckExpansion(r.Packed.Count, r.count); bomb != nil {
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

// GeneratedReader reads what generate appends to an empty buffer, call after call.
type GeneratedReader struct {
	Generate func(dst []byte) ([]byte, error)
	Buffer   []byte
	read     int
}

func (r *GeneratedReader) Read(p []byte) (int, error) {
	for r.read == len(r.Buffer) {
		next, err := r.Generate(r.Buffer[:0])
		if err != nil {
			return 0, err
		}
		r.Buffer, r.read = next, 0
	}
	n := copy(p, r.Buffer[r.read:])
	r.read += n
	return n, nil
}
