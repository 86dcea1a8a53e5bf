package tree

import "strings"

// Cursor opens files in path order. It holds their directory open, so that the
// kernel does not resolve the whole path again for each. It serves one goroutine.
type Cursor struct {
	Root *Root

	name string
	dir  *Root
}

// Open is Root.Open.
func (c *Cursor) Open(name string) (*File, error) {
	slash := max(strings.LastIndexByte(name, '/'), 0)
	// Only a directory's second file opens it, so one with a single file costs nothing extra.
	if name[:slash] != c.name {
		c.Close()
		c.name = name[:slash]
	} else if c.dir == nil && slash > 0 {
		c.dir, _ = c.Root.sub(c.name)
	}
	if c.dir != nil {
		if file, err := c.dir.Open(name[slash+1:]); err == nil {
			return file, nil
		}
	}
	// From the root, an error names the whole path.
	return c.Root.Open(name)
}

// Close releases the directory that is held.
func (c *Cursor) Close() {
	if c.dir != nil {
		_ = c.dir.Close()
		c.dir = nil
	}
}
