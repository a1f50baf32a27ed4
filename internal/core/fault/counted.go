package fault

import "fmt"

// Counted returns "1 row" or "3 rows", for messages.
func Counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
