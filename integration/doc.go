// Package integration tests clusters of real processes on loopback, with faults.
package integration
