package adapter

// Packet is what suite packet certifies.
type Packet struct{}
