package adapter

// API is what suite api certifies.
type API struct{}
