package verifiers

// testsMutants are the flaws of the tests verifier.
func testsMutants() []Mutant { return nil }
