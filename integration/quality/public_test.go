package quality

import (
	"encoding/json"
	"os/exec"
	"strconv"
	"testing"

	"github.com/concord/concord/internal/testenv"
)

type verdict struct {
	K         int
	Agreement float64
}

func command(t *testing.T, arguments ...string) (v verdict) {
	t.Helper()
	printed, err := exec.CommandContext(t.Context(), testenv.Concord(t), append(arguments, "--json")...).Output()
	if err == nil {
		err = json.Unmarshal(printed, &v)
	}
	if err != nil {
		t.Fatalf("%v: %v", arguments, err)
	}
	return v
}

func TestWineHasThreeCultivarsWhateverTheSeed(t *testing.T) {
	wine := testenv.Data(t, "field", "tables", "wine.csv.gz")
	for seed := range 10 {
		if v := command(t, "cluster", wine, "--seed", strconv.Itoa(seed)); v.K != 3 || v.Agreement < 0.8 {
			t.Errorf("seed %d: %+v", seed, v)
		}
	}
}

func TestGolubHasFewSubtypesWhateverTheRange(t *testing.T) {
	golub := testenv.Data(t, "real", "golub.csv.gz")
	for _, ks := range []string{"2:6", "2:10", "2:15"} {
		if v := command(t, "stability", golub, "-k", ks); v.K < 2 || v.K > 4 {
			t.Errorf("-k %s: k = %d", ks, v.K)
		}
	}
}
