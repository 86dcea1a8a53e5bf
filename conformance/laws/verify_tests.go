package laws

// testsLaws are the laws of suite verify that need the tests verifier.
func testsLaws() []Law { return nil }
