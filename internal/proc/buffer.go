package proc

// Buffer keeps the first Limit bytes written to it and drops the rest.
type Buffer struct {
	Limit int
	// Full, if set, is called when the first byte is dropped.
	Full func()

	Bytes     []byte
	Truncated bool
}

func (b *Buffer) Write(p []byte) (int, error) {
	kept := min(len(p), b.Limit-len(b.Bytes))
	b.Bytes = append(b.Bytes, p[:kept]...)
	if kept < len(p) && !b.Truncated {
		b.Truncated = true
		if b.Full != nil {
			b.Full()
		}
	}
	return len(p), nil
}
