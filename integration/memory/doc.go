// Package memory tests, with drawn jobs of awkward shapes, that tasks keep to their
// estimates of memory, and that a server keeps to its own.
package memory
