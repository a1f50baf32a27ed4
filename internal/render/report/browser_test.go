package report_test

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/concord/concord/internal/testenv"
)

// markup is a name that would end an element and start another if it were not kept as text.
const markup = `</td></svg><b id=x>'&`

// probe opens the report at a desk's width and at a phone's, and writes what it finds as JSON.
const probe = `<iframe src="/result/report.html" width="1200"></iframe><iframe src="/result/report.html" width="380"></iframe><pre></pre>
<script>onload = async () => {
  const pages = [...document.querySelectorAll("iframe")].map(frame => frame.contentDocument), page = pages[0];
  const all = selector => [...page.querySelectorAll(selector)];
  const loads = image => new Promise(done => Object.assign(new Image(), {onload: () => done(true), onerror: () => done(false), src: image.href.baseVal}));
  const spills = text => {
    const inner = text.getBoundingClientRect(), outer = text.ownerSVGElement.getBoundingClientRect();
    return inner.left < outer.left - 2 || inner.right > outer.right + 2 || inner.top < outer.top - 2 || inner.bottom > outer.bottom + 2;
  };
  document.querySelector("pre").textContent = JSON.stringify({
    Headline: page.querySelector("h1").textContent,
    Figures: all("figure").filter(f => f.querySelector("svg").getBoundingClientRect().height > 40).map(f => f.id),
    Dots: all("#map circle").length,
    Pictures: await Promise.all(all("image").map(loads)),
    Spilled: all("svg text").filter(spills).map(text => text.textContent),
    Foreign: all("b, script, link, iframe").length,
    Fetched: page.defaultView.performance.getEntriesByType("resource").length,
    Scrolls: pages.map(p => p.documentElement.scrollWidth > p.documentElement.clientWidth),
    Clusters: page.querySelector("#clusters").innerText,
    Legend: all("#consensus text").map(text => text.textContent),
  });
}</script>`

func TestReportInABrowser(t *testing.T) {
	if testing.Short() {
		t.Skip("it drives other processes")
	}
	browser, dir := testenv.Program(t, "chromium"), t.TempDir()
	var table strings.Builder
	fmt.Fprintf(&table, "id,%s,width,depth,kind\n", markup)
	for i := range 60 {
		fmt.Fprintf(&table, "%s%d,%d.%d,%d.%d,0.%d,%s%d\n", markup, i, i%3*9, i*7%10, i%3/2*9, i*3%11, i*5%13, markup, i%3)
	}
	if err := os.WriteFile(filepath.Join(dir, "data.csv"), []byte(table.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	run := exec.CommandContext(t.Context(), testenv.Concord(t), "stability", "data.csv", "-k", "2:3", "--runs", "20", "--out", "result")
	run.Dir = dir
	if said, err := run.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	if err := os.WriteFile(filepath.Join(dir, "probe.html"), []byte(probe), 0o600); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()

	var page struct {
		Headline, Clusters       string
		Figures, Spilled, Legend []string
		Pictures, Scrolls        []bool
		Dots, Foreign, Fetched   int
	}
	if err := json.Unmarshal(visit(t, browser, server.URL+"/probe.html"), &page); err != nil {
		t.Fatal(err)
	}
	figures := strings.Fields("consensus map profiles annotation_1 annotation_2 pac cdf delta_area tracking confidence")
	for fault, found := range map[string]bool{
		"the headline is wrong":          page.Headline != "3 clusters among 60 items",
		"a figure is not drawn":          !slices.Equal(page.Figures, figures) || page.Dots < 60,
		"a picture does not load":        len(page.Pictures) == 0 || slices.Contains(page.Pictures, false),
		"text spills out of its figure":  len(page.Spilled) > 0,
		"the page scrolls sideways":      slices.Contains(page.Scrolls, true),
		"the page loads something":       page.Fetched > 0,
		"a name was not kept as written": page.Foreign > 0 || !strings.Contains(page.Clusters, markup+"0") || !slices.Contains(page.Legend, markup+"2"),
	} {
		if found {
			t.Errorf("%s: %+v", fault, page)
		}
	}
}

// visit returns the text that a page on this machine leaves in its pre element.
func visit(t *testing.T, browser, url string) []byte {
	t.Helper()
	flags := append(strings.Fields(`--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
		--disable-component-update --disable-sync --no-proxy-server --virtual-time-budget=10000 --dump-dom`),
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir="+t.TempDir())
	if os.Geteuid() == 0 { // Chromium has no sandbox for root
		flags = append(flags, "--no-sandbox")
	}
	dom, err := exec.CommandContext(t.Context(), browser, append(flags, url)...).Output()
	found := regexp.MustCompile(`<pre>(.+)</pre>`).FindSubmatch(dom)
	if found == nil {
		t.Fatalf("the browser gave %q, %v", dom, err)
	}
	return []byte(html.UnescapeString(string(found[1])))
}
