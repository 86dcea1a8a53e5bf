// Package certify selects cases, runs them on a worker pool and derives the verdict.
package certify

// Settings are a run's choices, from the config file and the flags.
type Settings struct {
	// Command is the implementation's argv; empty for the built-in reference.
	Command []string `toml:"command"`
	// Dir is where the command runs and relative paths start.
	Dir string `toml:"-"`

	Chain  ChainSettings  `toml:"chain"`
	API    APISettings    `toml:"api"`
	Packet PacketSettings `toml:"packet"`
}
