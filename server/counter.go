package server

import "sync"

// counter counts what each caller has open. Its zero value is empty.
type counter struct {
	mutex sync.Mutex
	open  map[string]int32
}

func (c *counter) enter(name string, limit int32) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.open[name] >= limit {
		return false
	}
	if c.open == nil {
		c.open = map[string]int32{}
	}
	c.open[name]++
	return true
}

func (c *counter) leave(name string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.open[name]--; c.open[name] == 0 {
		delete(c.open, name)
	}
}
