package signed

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/concord/concord/internal/node/blob"
	concordv1 "github.com/concord/concord/proto/concord/v1"
)

func TestNoFailureQuotesTheURL(t *testing.T) {
	const secret = "the-signature"
	store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/refused":
			http.Error(w, r.RequestURI, http.StatusForbidden)
		case "/moved":
			http.Redirect(w, r, "/refused?"+secret, http.StatusTemporaryRedirect)
		case "/echoed":
			connection, _, _ := http.NewResponseController(w).Hijack()
			fmt.Fprintf(connection, "%s\r\n\r\n", r.RequestURI)
			_ = connection.Close()
		default:
			fmt.Fprint(w, "dat4")
		}
	}))
	defer store.Close()
	gone := httptest.NewServer(nil)
	gone.Close()
	for address, cause := range map[string]string{
		store.URL + "/refused": "403", store.URL + "/moved": "307", store.URL + "/echoed": "broke off", store.URL + "/changed": "checksum",
		store.URL + "/%zz": "broke off", gone.URL + "/": "refused",
	} {
		var log strings.Builder
		route := &Route{Logger: slog.New(slog.NewTextHandler(&log, nil))}
		_, err := route.Get(t.Context(), &concordv1.SignedUrl{Url: address + "?" + secret, Size: 4, Crc32C: blob.Checksum([]byte("data"))})
		if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(log.String(), cause) || strings.Contains(err.Error()+log.String(), secret) {
			t.Errorf("%s: got %v, and logged %s", address, err, &log)
		}
		if route.Open() {
			t.Errorf("%s: the route stays open", address)
		}
		route.Close()
	}
}

func TestAfterARestOneCallerTriesForAll(t *testing.T) {
	route := &Route{closedUntil: time.Now().Add(-time.Second)}
	if !route.Open() || route.Open() {
		t.Error("not exactly one caller may try")
	}
	if route.note(nil); !route.Open() {
		t.Error("a success did not open the route")
	}
}
