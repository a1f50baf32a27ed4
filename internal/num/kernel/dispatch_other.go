//go:build !amd64 && !arm64

package kernel

func supported() []instructionSet { return []instructionSet{portable} }

var (
	nearest     = nearestGo
	distances   = distancesGo
	products    = productsGo
	within      = withinGo
	matches     = matchesGo
	sumRows     = sumRowsGo
	fold        = foldGo
	least       = leastGo
	below       = belowGo
	elementwise = elementwiseGo[float64]
)
