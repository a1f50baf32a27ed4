//go:build !amd64

package kernel

var (
	nearest   = nearestGo
	distances = distancesGo
	products  = productsGo
	within    = withinGo
	matches   = matchesGo
)
