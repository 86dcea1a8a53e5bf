package adapter

// Chain is what suite chain certifies.
type Chain struct{}
