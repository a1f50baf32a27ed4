// Command concord finds clusters that can be trusted.
package main

func main() {}
