package kernel

// These take the arguments of their amd64 twins. Every count must be at least 1.

//go:noescape
func belowNEON(values *float64, limits *float64, runs int, scale float64, offset float64) int

//go:noescape
func blendNEON(dst *float64, src *float64, runs int, scalar float64)

//go:noescape
func distancesNEON(dst *float32, stride int, tile *float32, features int, rows *float32, count int)

//go:noescape
func foldAbsoluteNEON(dst *float64, stride int, queries *float64, count int, features int, items *float64, groups int)

//go:noescape
func foldCappedNEON(dst *float64, stride int, queries *float64, count int, features int, items *float64, groups int)

//go:noescape
func foldLargestNEON(dst *float64, stride int, queries *float64, count int, features int, items *float64, groups int)

//go:noescape
func foldProductNEON(dst *float64, stride int, queries *float64, count int, features int, items *float64, groups int)

//go:noescape
func foldRelativeNEON(dst *float64, stride int, queries *float64, count int, features int, items *float64, groups int)

//go:noescape
func foldSquaredNEON(dst *float64, stride int, queries *float64, count int, features int, items *float64, groups int)

//go:noescape
func leastNEON(values *float64, runs int) float64

//go:noescape
func matchesNEON(counts *uint16, tile *uint16, labels *uint16, runs int)

//go:noescape
func nearestNEON(best *float32, labels *int32, closest *float32, tile *float32, features int, centroids *float32, candidates *int32, count int)

//go:noescape
func productsNEON(dst *float32, stride int, tile *float32, features int, rows *float32, count int)

//go:noescape
func raiseNEON(dst *float64, src *float64, runs int, scalar float64)

//go:noescape
func relaxNEON(dst *float64, src *float64, runs int, scalar float64)

//go:noescape
func rootsNEON(dst *float64, src *float64, runs int, scalar float64)

//go:noescape
func sumRowsNEON(dst *float32, table *float32, rows *int32, count int, scale *float32)

//go:noescape
func withinNEON(masks *uint32, values *float32, allowances *float32, limit *float32, words int)
