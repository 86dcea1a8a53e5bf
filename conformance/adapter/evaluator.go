package adapter

// Evaluator is what suite publish certifies.
type Evaluator interface{}
