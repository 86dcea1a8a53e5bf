package scratch

// Windows cannot remove a directory that is held open.
func removeQuickly(string) bool { return false }
