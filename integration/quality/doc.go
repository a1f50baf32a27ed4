// Package quality tests what the cluster job finds, on data whose answer is known.
package quality
