// Package kernel holds the hot loops.
package kernel
