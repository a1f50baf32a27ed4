//go:build !amd64

package kernel

var sumRows = sumRowsGo
