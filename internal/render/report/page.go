package report

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"html/template"
	"io"
	"regexp"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"
)

//go:embed page script
var files embed.FS

// modules are the files of the script, each after those that it imports.
var modules = strings.Fields("dom data state colours legend viewport map labels items pointing search levels main")

// script joins the modules into one, which needs no imports.
var script = sync.OnceValue(func() string {
	imports := regexp.MustCompile(`(?m)^import [^;]*;\n`)
	var joined strings.Builder
	for _, module := range modules {
		joined.WriteString(imports.ReplaceAllString(embedded("script/"+module+".js"), ""))
	}
	return joined.String()
})

// embedded returns one of files with Unix line ends, as a browser hashes it.
func embedded(name string) string {
	source, err := files.ReadFile(name)
	if err != nil {
		panic(err) // it is compiled in
	}
	return strings.ReplaceAll(string(source), "\r\n", "\n")
}

// policy lets the page run its own script and no other, and load nothing.
func policy() string {
	hash := sha256.Sum256([]byte(script()))
	return "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'; " +
		"script-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'"
}

var page = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page.html").Funcs(template.FuncMap{
		"svg": inline, "count": count[int32], "percent": percent, "policy": policy,
		"script": func() template.JS { return template.JS(script()) },
		"style":  func() template.CSS { return template.CSS(embedded("page/page.css")) },
		"narrow": func() float64 { return narrow }, "wide": func() float64 { return wide },
	}).ParseFS(files, "page/*.html"))
})

// WriteHTML writes the page. It loads nothing, and reads well without its script. To stay under
// maxBytes, it gives up some of the features that colour the map and, if it holds a sample, the furthest levels.
func (r *Report) WriteHTML(to io.Writer) error {
	const maxBytes, roomForFeatures = 4_900_000, 300_000
	var text bytes.Buffer
	if err := page().Execute(&text, r); err != nil {
		return err
	}
	data := r.data()
	encoded, err := json.Marshal(data)
	if err != nil {
		return err
	}
	room := maxBytes - text.Len() - len(script()) - len(encoded)
	if sampled := len(r.View.GetMap().GetX()) < int(r.View.GetItems()); room < roomForFeatures && sampled && len(r.Levels) > 1 {
		return r.withoutFurthestLevel().WriteHTML(to)
	}
	if data != nil {
		data.addFeatures(r.View.GetFeatures(), room)
	}
	if err := page().ExecuteTemplate(&text, "end", data); err != nil {
		return err
	}
	_, err = text.WriteTo(to)
	return err
}

func (r *Report) withoutFurthestLevel() *Report {
	job, others := r.Job, r.View.GetLevels()
	job.View = proto.CloneOf(r.View)
	if finer := len(r.Levels) - 1 - r.Result.Place(); finer >= r.Result.Place() {
		job.View.Levels = others[:len(others)-1]
	} else {
		job.View.Levels = others[1:]
	}
	return New(job)
}

func inline(f *Figure) (template.HTML, error) {
	var svg bytes.Buffer
	err := f.Write(&svg, "svg")
	return template.HTML(svg.String()), err // a figure escapes its text
}
